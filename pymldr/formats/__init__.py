"""Files <-> stored data, one module a format. Importing a format's module registers it."""

from pymldr.formats import arff, rds
from pymldr.formats.registry import read, write

__all__ = ["arff", "rds", "read", "write"]

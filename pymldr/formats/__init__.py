"""Files <-> stored data, one module a format. Importing a format's module registers it."""

from pymldr.formats import arff, keel, libsvm, rds, tables
from pymldr.formats.registry import holds_table, read, write

__all__ = ["arff", "holds_table", "keel", "libsvm", "rds", "read", "tables", "write"]

"""The data sets that ship with the package, and those that are downloaded by name."""

from pymldr.datasets.bundled import BUNDLED, load

__all__ = ["BUNDLED", "load"]

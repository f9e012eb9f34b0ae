"""Multi-label LibSVM, ``1,3 4:0.5 7:1``, and its variant for extreme classification, which starts with its sizes."""

from pymldr.formats.libsvm import reading, writing

__all__ = ["reading", "writing"]

"""Weka's ARFF, with the labels named as MULAN or MEKA name them."""

from pymldr.formats.arff.reading import read_arff
from pymldr.formats.arff.writing import write_meka, write_mulan

__all__ = ["read_arff", "write_meka", "write_mulan"]

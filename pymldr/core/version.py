"""The version, which model files record."""

__version__ = "0.1.0"

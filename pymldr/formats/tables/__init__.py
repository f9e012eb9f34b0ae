"""Tables: CSV, TSV, Excel and JSON Lines, which all become a grid of text, and Parquet, which has types."""

from pymldr.formats.tables import delimited, excel, json_lines, parquet

__all__ = ["delimited", "excel", "json_lines", "parquet"]

"""Tables: CSV, TSV, Excel, JSON and fastText, which all become a grid of text, and Parquet, which has types."""

from pymldr.formats.tables import delimited, excel, fasttext, json_records, parquet

__all__ = ["delimited", "excel", "fasttext", "json_records", "parquet"]

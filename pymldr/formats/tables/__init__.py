"""Tables: CSV, TSV, Excel, JSON and fastText, which all become a grid of text, and Parquet, which has types."""

from pymldr.formats.tables import delimited, excel, excel_writing, fasttext, json_records, parquet, plain_parquet

__all__ = ["delimited", "excel", "excel_writing", "fasttext", "json_records", "parquet", "plain_parquet"]

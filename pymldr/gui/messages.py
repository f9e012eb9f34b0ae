"""The controls that stand for the options of `read`, and how a page speaks of an option."""

from typing import Any

from pymldr.core.messages import Option, Wording

_FORMATS = {"arff": "ARFF", "csv": "CSV or TSV", "excel": "Excel", "jsonl": "JSON", "parquet": "Parquet"}
_FORMATS |= {"fasttext": "fastText", "libsvm": "LibSVM", "keel": "KEEL", "matlab": "MATLAB", "rds": "R"}
# By option: its label, and the choices or the type of what is typed.
CONTROLS: dict[str, tuple[str, Any]] = {
    "format": ("Format", {label: name for name, label in _FORMATS.items()}),
    "label_amount": ("The last n are labels", int),
    "tag_separator": (
        "Between tags",
        {
            "; semicolon": ";",
            ", comma": ",",
            "| bar": "|",
            "space": " ",
            "/ slash": "/",
            "any of ; , |": [";", ",", "|", "\n"],
        },
    ),
    "decimal": ("Decimals", {"1.5 with a point": ".", "1,5 with a comma": ","}),
    "dayfirst": ("Dates", {"day first": True, "month first": False}),
    "delimiter": ("Between cells", {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}),
    "header": ("Header's line, 0 for none", int),
    "sheet": ("Sheet", str),
    "object_name": ("R object", str),
    "encoding": ("Encoding", str),
    "missing_labels": ("A missing label", {"stays unknown": "keep", "drops the row": "drop", "is an error": "error"}),
    "missing_value": ("Also means missing", str),
}
_OTHERS = {
    "tags": "a column of tags",
    "label_names": "the labels' columns or names",
    "key": "a column that names the item",
    "xml_file": "an XML file",
}


def _control(option: Option) -> str:
    if option.name not in CONTROLS:
        return _OTHERS.get(option.name, option.name.replace("_", " "))
    label, choices = CONTROLS[option.name]
    if option.value is ...:
        return f"“{label}”"
    shown = [text for text, meant in choices.items() if meant == option.value] if isinstance(choices, dict) else []
    return f"“{label}: {next(iter(shown), option.value or 0)}”"


GUI = Wording("gui", _control)

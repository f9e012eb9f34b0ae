"""The library's messages, reworded for the command line."""

import re

_FLAGS = (
    "label_indices|label_names|label_amount|label_pattern|xml_file|object_name|missing_labels|encoding|format|labels|"
    "tags|tag_separator|sheet|header|delimiter|decimal|n_features"
)
_KEYWORD = re.compile(rf"""(?<=\s)({_FLAGS})=(?:"(\w+)"|('[^']*'|\d+)|\[('.*?')\])?(?=[\s.,]|$)""")
_SPECIAL = {
    "dayfirst=True": "--dayfirst",
    "dayfirst=False": "--monthfirst",
    "zero_based=True": "--zero-based",
    "zero_based=False": "--one-based",
    "header=False": "--header 0",
    r"limits=Limits\((\w+)=\.\.\.\)": r"--limit \1=NUMBER",
    r"types=\{'?([^{}]*?)'?: '(\w+)'\}": r"--type '\1=\2'",
    "types=": "--type",
    "or a list if both do": "twice if both do",
    r"(its format does not show .*|Pass )format=": r"\1--input-format",
    r"(pass|leave out) tags=(?=\.$| to put)": r"\1 --tag-column",
}
_PYTHON_ONLY = re.compile(r"; mld\.\w+\(.*$")


def in_shell_terms(message: str) -> str:
    """One line, in which ``label_amount=`` has become ``--label-amount``."""
    for pattern, replacement in _SPECIAL.items():
        message = re.sub(pattern, replacement, message)
    return _PYTHON_ONLY.sub(".", " ".join(_KEYWORD.sub(_as_flag, message).splitlines()))


def _as_flag(match: re.Match[str]) -> str:
    value = match[2] or match[3] or (match[4] or "").replace("', '", ",")
    return f"--{match[1].replace('_', '-')} {value}".strip()

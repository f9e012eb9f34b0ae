"""The advice in an error or a warning, as an R user would type it."""

import re

_TEXT = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""  # as Python quotes it, which R reads too
_IN_R = {
    r"(?<=\w=)True\b": "TRUE",
    r"(?<=\w=)False\b": "FALSE",
    rf"(?<=label_names=)\[((?:{_TEXT}(?:, )?)+)\]": r"c(\1)",
    rf"(?<=types=)\{{({_TEXT}|NAME): ({_TEXT})\}}": r"list(\1=\2)",
    r"(?<=such as )\[([\d., ]+)\]": r"c(\1)",
    r"^\w+\(\) got an unexpected keyword argument ('\w+').*": r"there is no argument \1; see the help page.",
    r"(?<=limits=)Limits\(": "list(",
    r"read rows to predict with read_rows": "read rows to predict into a data.frame",
    r"positions count from 0": "positions count from 1",
}


def in_r_terms(message: str) -> str:
    for pattern, replacement in _IN_R.items():
        message = re.sub(pattern, replacement, message)
    return re.sub(r"position (\d+) is outside", lambda match: f"position {int(match[1]) + 1} is outside", message)

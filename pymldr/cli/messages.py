"""The library's messages, reworded for the command line."""

import re

_FLAGS = "label_indices|label_names|label_amount|xml_file|object_name|missing_labels|encoding|format|labels"
_KEYWORD = re.compile(rf"""(?<=\s)({_FLAGS})=(?:"(\w+)")?(?=[\s.,]|$)""")
_PYTHON_ONLY = re.compile(r"; mld\.\w+\(.*$")


def in_shell_terms(message: str) -> str:
    """One line, in which ``label_amount=`` has become ``--label-amount``."""
    flagged = _KEYWORD.sub(lambda match: f"--{match[1].replace('_', '-')} {match[2] or ''}".strip(), message)
    return _PYTHON_ONLY.sub(".", " ".join(flagged.splitlines()))

"""How R spells an option, and words an error."""

import re
from typing import Any

from pymldr.core.errors import message_of
from pymldr.core.messages import Wording, worded


def _literal(value: Any) -> str:
    """Text is quoted as by Python, which R reads too."""
    if isinstance(value, dict):
        return f"list({', '.join(f'{key!r}={_literal(each)}' for key, each in value.items())})"
    if isinstance(value, list):
        return f"c({', '.join(map(_literal, value))})" if value else "character()"
    return "" if value is ... else str(value).upper() if isinstance(value, bool) else repr(value)


R = Wording("r", lambda option: f"{option.name}={_literal(option.value)}")


def error_in_r(problem: BaseException) -> str:
    text = worded(message_of(problem), R)
    if foreign := re.search(r"got an unexpected keyword argument ('.*?')", text):
        return f"there is no argument {foreign[1]}; see the help page."
    return text.replace(" must be None or ", " must be NULL or ")

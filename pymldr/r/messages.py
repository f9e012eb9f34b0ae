"""How R spells an option."""

from typing import Any

from pymldr.core.messages import Wording


def _literal(value: Any) -> str:
    """Text is quoted as by Python, which R reads too."""
    if isinstance(value, dict):
        return f"list({', '.join(f'{key!r}={_literal(each)}' for key, each in value.items())})"
    if isinstance(value, list):
        return f"c({', '.join(map(_literal, value))})" if value else "character()"
    return "" if value is ... else str(value).upper() if isinstance(value, bool) else repr(value)


R = Wording("r", lambda option: f"{option.name}={_literal(option.value)}")

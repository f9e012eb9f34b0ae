"""MLD <-> R's mldr objects, through rpy2. R starts on first use, and nothing global is activated.

``converter`` is an rpy2 converter under which an MLD passes straight into R calls, and comes back out of them.
"""

from typing import Any

from pymldr.r.embedded import from_r, make_converter, to_r

__all__ = ["converter", "from_r", "to_r"]

converter: Any


def __getattr__(name: str) -> Any:
    if name == "converter":
        return make_converter()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

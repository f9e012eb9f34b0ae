"""The error for an optional dependency that is not installed."""

import importlib.util


def require_extra(extra: str, user: str, *modules: str) -> None:
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        raise ImportError(f'{user} needs {" and ".join(missing)}; run pip install ".[{extra}]" in pymldr\'s folder.')

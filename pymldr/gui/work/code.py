"""Calls as data, so that the one that runs is the one that a script shows. Every value is written as a literal."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Literal

import pymldr

Language = Literal["python", "r"]


@dataclass(frozen=True)
class Call:
    """`path` starts at a variable, such as ``pymldr`` or ``mld``. Without `arguments`, it is only that name."""

    path: str
    arguments: tuple[Any, ...] | None = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, **variables: Any) -> Any:
        def value(each: Any) -> Any:
            if isinstance(each, dict):
                return {key: value(member) for key, member in each.items()}
            return each(**variables) if isinstance(each, Call) else each

        first, *attributes = self.path.split(".")
        found: Any = reduce(getattr, attributes, (variables | {"pymldr": pymldr})[first])
        return found if self.arguments is None else found(*map(value, self.arguments), **value(dict(self.options)))

    def spelled(self, language: Language) -> str:
        path = self.path if language == "python" else self.path.replace(".", "$")
        if self.arguments is None:
            return path
        parts = [literal(each, language) for each in self.arguments]
        sign = "=" if language == "python" else " = "
        parts += [f"{name}{sign}{literal(each, language)}" for name, each in self.options.items()]
        if (owner := self.path.removesuffix(".__getitem__")) != self.path:
            return f"{owner}[{parts[0]}]" if language == "python" else f"reticulate::py_get_item({owner}, {parts[0]})"
        return f"{path}({', '.join(parts)})"


def call(path: str, /, *arguments: Any, **options: Any) -> Call:
    """An option that is None is left out."""
    return Call(path, arguments, {name: each for name, each in options.items() if each is not None})


def variable(name: str) -> Call:
    return Call(name, None)


def literal(value: Any, language: Language) -> str:
    is_r = language == "r"
    if isinstance(value, Call):
        return value.spelled(language)
    if isinstance(value, Mapping):
        keys, members = ([literal(each, language) for each in part] for part in (value, value.values()))
        if is_r:
            return f"setNames(list({', '.join(members)}), c({', '.join(keys)}))"
        return f"{{{', '.join(map('{}: {}'.format, keys, members))}}}"
    if isinstance(value, list | tuple):
        members = [literal(each, language) for each in value]
        inner = ", ".join(members) if sum(map(len, members)) < 80 else "\n    " + ",\n    ".join(members) + "\n"
        return f"list({inner})" if is_r else f"[{inner}]"
    if isinstance(value, float) and math.isinf(value):
        return "1e999"
    if not is_r:
        return repr(value)
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)  # whose escapes are also R's
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    return f"{value}L" if isinstance(value, int) and abs(value) < 2**31 else repr(value)

"""A parameter is worded once. A docstring describes those that are its own, and `borrowing` fills in the others."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

_Documented = TypeVar("_Documented", bound=Callable[..., Any])

_EVERYWHERE = """
Parameters
----------
X : array, sparse matrix or DataFrame
    The features, with a row for each instance.
y : array, sparse matrix or DataFrame
    The labels, as a 0/1 table of instances × labels.
random_state : int or NumPy generator
    The same number gives the same result, on any number of cores.
n_jobs : int
    How many cores to use, or -1 for all. By default one, unless joblib's settings say otherwise.
progress : bool
    Whether to show a bar.
ax : Axes
    Where to draw. By default in a new figure.
title : str
    The heading; ``""`` gives none.
"""
_HEADING = "Parameters\n----------\n"
_SECTION = re.compile(rf"{_HEADING}((?:.+\n?)*)\n?")
_ENTRY = re.compile(r"(?m)^\**(\w+)(?: : (.*?)(?:, optional|, default=.*)?)?\n((?: .*\n?)+)")
_ANY_HEADING = re.compile(r"(?m)^\w+\n-+$|\Z")


def borrowing(*sources: Any) -> Callable[[_Documented], _Documented]:
    """Take them from the `sources`, which have docstrings or are such texts, or else from a class's bases."""

    def decorate(thing: _Documented) -> _Documented:
        if thing.__doc__:  # python -OO drops it
            bases = [each for each in getattr(thing, "__mro__", ()) if each.__module__.startswith("pymldr.")]
            lenders = (thing, *sources, *bases, _EVERYWHERE)
            texts = [each if isinstance(each, str) else each.__doc__ or "" for each in lenders]
            thing.__doc__ = _filled([inspect.cleandoc(text) + "\n" for text in texts], inspect.signature(thing))
        return thing

    return decorate


def _filled(texts: list[str], signature: inspect.Signature) -> str:
    sections = "".join(section for text in reversed(texts) for section in _SECTION.findall(text))
    known = {name: (kind, meaning) for name, kind, meaning in _ENTRY.findall(sections)}
    entries = [_entry(each, *known[name]) for name, each in signature.parameters.items() if name in known]
    rest = _SECTION.sub("", texts[0])
    place = next(_ANY_HEADING.finditer(rest)).start()
    return f"{rest[:place].rstrip()}\n\n{_HEADING}{''.join(entries)}\n{rest[place:]}".rstrip()


def _entry(parameter: inspect.Parameter, kind: str, meaning: str) -> str:
    if parameter.kind == parameter.VAR_KEYWORD:
        return f"**{parameter.name}\n{meaning}"
    if parameter.default is None:
        kind += ", optional"
    elif parameter.default is not parameter.empty:
        kind += ", default=" + repr(parameter.default).replace("'", '"')
    return f"{parameter.name} : {kind}\n{meaning}"

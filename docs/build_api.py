"""Writes docs/api/ from the docstrings: ``python -m docs.build_api``. A test keeps the two in step."""

import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docstring_parser

FOLDER = Path(__file__).parent / "api"
MODULES = [
    "pymldr",
    "pymldr.plots",
    "pymldr.report",
    "pymldr.gui",
    "pymldr.r",
    "pymldr.encoding",
    "pymldr.metrics",
    "pymldr.model_selection",
    "pymldr.feature_selection",
    "pymldr.resampling",
    "pymldr.classifiers",
    "pymldr.ensembles",
    "pymldr.ensembles.fusion",
    "pymldr.ensembles.diversity",
    "pymldr.experiments",
]
_OPERATORS = {"__getitem__": "[...]", "__add__": " + other", "__eq__": " == other"}
_EVERYWHERE = {
    "random_state": "A whole number or a NumPy generator. The same number gives the same result for any `n_jobs`.",
    "n_jobs": "How many cores to use, or -1 for all. With None, joblib's settings decide, and by default it is one.",
    "progress": "Whether to show a bar.",
    "ax, title": "Where to draw, by default in a new figure, and the heading. A plot returns its Axes.",
}
_NOTICE = "<!-- Built from the docstrings by python -m docs.build_api -->"


def pages() -> dict[str, str]:
    """The text of each file."""
    modules = [importlib.import_module(name) for name in MODULES]
    rows = [f"| [`{each.__name__}`]({each.__name__}.md) | {_prose(each.__doc__.splitlines()[0])} |" for each in modules]
    index = [_NOTICE, "# API reference", "\n".join(["| Module | Holds |", "|---|---|", *rows])]
    index += ["These parameters mean the same wherever they stand.", _table("Parameter", _EVERYWHERE)]
    found = {"README.md": index} | {f"{each.__name__}.md": list(_module(each)) for each in modules}
    return {name: "\n\n".join(filter(None, blocks)) + "\n" for name, blocks in found.items()}


def _module(module: Any) -> Iterator[str]:
    # asking for pymldr.r.converter would start R
    things = {
        name: None if name == "converter" else getattr(module, name) for name in sorted(module.__all__, key=str.lower)
    }
    things = {name: each for name, each in things.items() if callable(each)}
    yield from (_NOTICE, f"# {module.__name__}", _prose(inspect.getdoc(module)))
    anchors = [name.lower() for name in things]  # a heading that repeats, as Friedman and friedman do, is numbered
    links = (f"[{name}](#{anchors[at]}{'-1' * (anchors[at] in anchors[:at])})" for at, name in enumerate(things))
    yield " · ".join(links)
    first_seen: dict[Any, str] = {}
    for name, thing in things.items():
        yield f"## {name}"
        if inspect.isfunction(thing) or _is_made_by_users(thing):
            yield _signature(name, thing)
        yield from _docstring(thing.__doc__)
        if inspect.isclass(thing):
            yield from _members(thing, first_seen)


def _is_made_by_users(cls: type) -> bool:
    is_result = re.search(r"` (makes|gives) one\.", cls.__doc__ or "")
    return not is_result and not issubclass(cls, BaseException) and not hasattr(cls, "from_mld")


def _members(cls: type, first_seen: dict[Any, str]) -> Iterator[str]:
    ours = [vars(each) for each in cls.__mro__[::-1] if each.__module__.startswith("pymldr")]
    members = {name: each for names in ours for name, each in names.items() if _is_public(name, each)}
    properties = {name: each.__doc__ for name, each in members.items() if isinstance(each, property)}
    yield _table("Property", properties)
    shared: dict[str, list[str]] = {}
    for name, member in members.items():
        if name in properties:
            continue
        if (owner := first_seen.setdefault(member, cls.__name__)) != cls.__name__:
            shared.setdefault(owner, []).append(f"`{name}`")
            continue
        yield f"### {cls.__name__}{_OPERATORS.get(name, f'.{name}')}"
        yield "" if name in _OPERATORS else _signature(name, getattr(cls, name))
        yield from _docstring(getattr(cls, name).__doc__)
    yield from (f"As in [{owner}](#{owner.lower()}): {', '.join(names)}." for owner, names in shared.items())


def _is_public(name: str, member: Any) -> bool:
    if name in _OPERATORS:
        return bool(getattr(member, "__doc__", None)) and inspect.isfunction(member)
    is_code = inspect.isfunction(member) or isinstance(member, property | classmethod)
    return is_code and not name.startswith("_")


def _signature(name: str, thing: Any) -> str:
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(thing).parameters.values()]
    call = name + str(inspect.Signature([each for each in parameters if each.name != "self"]))
    return f"```py\n{textwrap.fill(call, 110, subsequent_indent='    ', break_on_hyphens=False)}\n```"


def _docstring(text: str | None) -> Iterator[str]:
    parsed = docstring_parser.parse(text or "", docstring_parser.DocstringStyle.NUMPYDOC)
    yield _prose(parsed.description)
    for heading, kind in (("Parameter", "param"), ("Attribute", "attribute")):
        yield _table(heading, {each.arg_name: each.description for each in parsed.params if each.args[0] == kind})
    yield _table("Raises", {each.type_name: each.description for each in parsed.raises})


def _table(heading: str, meanings: dict[Any, Any]) -> str:
    rows = [f"| `{name}` | {' '.join(_prose(text).split())} |" for name, text in meanings.items()]
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *rows]) if rows else ""


def _prose(text: str | None) -> str:
    return (text or "").strip().replace("``", "`").replace("::\n", ":\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")

"""The public names, arguments and flags only ever grow.

After adding to the interface, record it with ``python -m tests.test_interface``.
"""

import importlib
import inspect
import json
import re
from collections import Counter
from pathlib import Path

import pytest
import typer

import pymldr
from pymldr.cli import app
from tests.support import public_objects

SNAPSHOT = Path(__file__).with_name("interface.json")


def signature(function):
    """Each parameter as it is written, with a * before the keyword-only ones."""
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return [
        ("*, " if each.kind == each.KEYWORD_ONLY else "") + re.sub(" at 0x\\w+", "", str(each)) for each in parameters
    ]


def members(name, thing):
    is_ours = str(getattr(thing, "__module__", "")).startswith("pymldr")
    is_error = inspect.isclass(thing) and issubclass(thing, BaseException) and "__init__" not in vars(thing)
    yield (
        name,
        signature(thing) if is_ours and (inspect.isclass(thing) or inspect.isfunction(thing)) and not is_error else [],
    )
    for cls in thing.__mro__[::-1] if inspect.isclass(thing) else ():
        for member in vars(cls) if cls.__module__.startswith("pymldr") else ():
            if not member.startswith("_") and not member.endswith("_request"):  # those are scikit-learn's
                value = getattr(thing, member)
                yield f"{name}.{member}", signature(value) if inspect.isroutine(value) else []


def interface():
    found = {}
    for name, thing in public_objects().items():
        found |= members(name, thing)
    for name, command in typer.main.get_command(app).commands.items():
        found |= {
            f"pymldr {name} {flag}": []
            for each in command.params
            for flag in each.opts + each.secondary_opts
            if flag[0] == "-"
        }
    return found


def still_fits(old, new):
    """Whether every call that worked still means the same."""

    def kept(before, after):
        return after == before or after.startswith(f"{before}=")

    positional = [each for each in old if not each.startswith("*")]
    is_new = [each for each in new if not any(kept(before, each) for before in old)]
    return (
        all(map(kept, positional, new))
        and all(any(kept(before, each) for each in new) for before in old)
        and all("=" in each or each.startswith("**") for each in is_new)
    )


def broken(recorded):
    current = interface()
    return [name for name, old in recorded.items() if name not in current or not still_fits(old, current[name])]


def test_nothing_that_was_public_has_gone_or_changed():
    assert broken(json.loads(SNAPSHOT.read_text())) == []


def test_all_that_is_public_is_recorded():
    assert interface() == json.loads(SNAPSHOT.read_text()), "if that is meant, run: python -m tests.test_interface"


def test_what_counts_as_a_break():
    old = ["a", "b=1", "*, c=2"]
    assert still_fits(old, ["a=None", "b=1", "*, d=0", "*, c=2"])
    for new in (
        ["b=1", "a=0", "*, c=2"],
        ["a", "b=2", "*, c=2"],
        ["a", "b=1"],
        [*old, "*, d"],
        ["a", "*, b=1", "*, c=2"],
    ):
        assert not still_fits(old, new)


@pytest.mark.parametrize(
    "path",
    [
        "reading.read",
        "reading.read_rows",
        "overview.side_by_side",
        "fetching.fetch",
        "concurrence_report.ConcurrenceReport",
        "mld.MLD",
        "datasets.load",
        "ensembles.auto.AutoEnsemble",
    ],
)
def test_public_names_are_still_where_they_were_released(path):
    module, name = f"pymldr.{path}".rsplit(".", 1)
    assert getattr(importlib.import_module(module), name) is getattr(pymldr, name, pymldr.ensembles.AutoEnsemble)


def test_no_two_classes_share_a_name():
    sources = (path.read_text(encoding="utf-8") for path in Path(pymldr.__file__).parent.rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"(?m)^ *class _?(\w+)[(:]", source))
    assert len(names) > 200
    assert [name for name, count in names.items() if count > 1] == []


if __name__ == "__main__":
    if SNAPSHOT.exists() and (names := broken(json.loads(SNAPSHOT.read_text()))):
        raise SystemExit(f"These are promised, and must keep working: {', '.join(names)}")
    lines = [f"{json.dumps(name)}: {json.dumps(each)}" for name, each in sorted(interface().items())]
    SNAPSHOT.write_text("{\n" + ",\n".join(lines) + "\n}\n")

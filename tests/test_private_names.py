"""On the way from a file to a tag, no module reads what another has marked as private."""

import ast

import pytest

from tests.support import ROOT

PARTS = ("auto", "checking", "encoding", "learning", "model")
OF_LIBRARIES = ("_replace", "_asdict", "_fields", "_exit", "_cache")


def is_private(name):
    return name.startswith("_") and not name.startswith("__") and name not in OF_LIBRARIES


@pytest.mark.parametrize("part", PARTS)
def test_private_names_stay_in_their_module(part):
    found = []
    for path in (ROOT / "pymldr" / part).rglob("*.py"):
        if path.name == "version1.py":  # it rebuilds objects as they once were
            continue
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        own = {each.name for each in nodes if isinstance(each, ast.FunctionDef)}
        own |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        uses = [each for each in nodes if isinstance(each, ast.Attribute)]
        own |= {each.attr for each in uses if ast.unparse(each.value) in ("self", "cls", "super()")}
        names = [each.attr for each in uses]
        names += [alias.name for each in nodes if isinstance(each, ast.ImportFrom) for alias in each.names]
        probes = [
            each for each in nodes if isinstance(each, ast.Call) and ast.unparse(each.func) in ("getattr", "hasattr")
        ]
        names += [each.args[1].value for each in probes if isinstance(each.args[1], ast.Constant)]
        found += [f"{path.name}: {name}" for name in set(names) - own if is_private(name)]
    assert found == []

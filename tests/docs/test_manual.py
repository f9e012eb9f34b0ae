"""The code of the README and the manual runs, as it is now and as it was released. Building the site checks links."""

import importlib.util
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from pymldr.cli import main
from tests.support import ROOT, TESTS, code_blocks, require, require_rpy2

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted((TESTS / "docs/released").glob("*.md"))]
# A new Python takes seconds to start. The first shows that `import pymldr` is enough, and the others change a process.
IN_A_NEW_PYTHON = ("README.md", "architecture.md", "experiments.md")

pytestmark = pytest.mark.filterwarnings("default::pymldr.PymldrWarning")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*command):
    settings = {"MPLBACKEND": "agg", "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def pages_with(language, names=None):
    """A released page whose code has not changed is run once."""
    by_code = {}
    for page in PAGES:
        if names is None or page.name in names:
            by_code.setdefault(tuple(code_blocks(page, language)), page)
    return [pytest.param(page, id=f"{page.parent.name}/{page.name}") for code, page in by_code.items() if code]


@pytest.mark.parametrize("page", pages_with("python"))
def test_a_pages_python_runs_from_top_to_bottom(page):
    code = "\n".join(code_blocks(page, "python"))
    if "rpy2" in code:
        require_rpy2()
    if "dask" in code:
        require(importlib.util.find_spec("distributed"), "Dask")
    if page.name in IN_A_NEW_PYTHON:
        run(sys.executable, "-c", code)
    else:
        exec(compile(code, page.name, "exec"), {})


@pytest.mark.parametrize("page", pages_with("sh", ["README.md", "command-line.md"]))
def test_the_commands_run(page, tmp_path, capsys):
    """But for those that install and test, which brought us here."""
    for command in re.findall(r"(?<!\.)\bpymldr [^&\n]+", "\n".join(code_blocks(page, "sh"))):
        if re.search("[<>|]", command):
            run("sh", "-c", command)
        else:
            assert main(shlex.split(command)[1:]) == 0, capsys.readouterr().err
    assert any(tmp_path.iterdir())

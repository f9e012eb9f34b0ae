"""The README and the pages of docs/: their code runs. Building the site checks their links."""

import importlib.util
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from pymldr.cli import main
from tests.support import ROOT, code_blocks, require, require_rpy2

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


@pytest.mark.parametrize("page", [page for page in PAGES if code_blocks(page, "python")], ids=lambda page: page.name)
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


@pytest.mark.parametrize("page", ["README.md", "docs/command-line.md"])
def test_the_commands_run(page, tmp_path, capsys):
    """But for those that install and test, which brought us here."""
    for command in re.findall(r"(?<!\.)\bpymldr [^&\n]+", "\n".join(code_blocks(ROOT / page, "sh"))):
        if re.search("[<>|]", command):
            run("sh", "-c", command)
        else:
            assert main(shlex.split(command)[1:]) == 0, capsys.readouterr().err
    assert any(tmp_path.iterdir())

"""The README and the pages of docs/: their code runs. Building the site checks their links."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, code_blocks, require, require_rpy2

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def run(command, folder):
    settings = {"MPLBACKEND": "agg", "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if code_blocks(page, "python")], ids=name_of)
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path):
    blocks = code_blocks(page, "python")
    if any("rpy2" in block for block in blocks):
        require_rpy2()
    if any("dask" in block for block in blocks):
        require(importlib.util.find_spec("distributed"), "Dask")
    run([sys.executable, "-c", "\n".join(blocks)], tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/command-line.md"])
def test_the_commands_run(page, tmp_path):
    """But for those that install and test, which brought us here."""
    commands = re.findall(r"(?<!\.)\bpymldr [^&\n]+", "\n".join(code_blocks(ROOT / page, "sh")))
    run(["sh", "-ec", "\n".join(commands)], tmp_path)
    assert any(tmp_path.iterdir())

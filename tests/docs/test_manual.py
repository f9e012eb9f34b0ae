"""The README and the pages of docs/: their code runs, their links lead somewhere, and the reference is current."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs import build_api
from tests.support import ROOT, code_blocks, require, require_rpy2

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LINKING = [*PAGES, *sorted(ROOT.glob("docs/api/*.md")), *sorted(ROOT.glob("vignettes/*.*")), ROOT / "data/README.md"]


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


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8")), re.MULTILINE)
    plain = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {*plain, *(f"{each}-1" for each in plain if plain.count(each) > 1)}


@pytest.mark.parametrize("page", LINKING, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_vignette():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [
        name_of(page) for page in [*PAGES[1:], *ROOT.glob("vignettes/*.ipynb")] if name_of(page) not in readme
    ] == []


def test_the_api_reference_is_current_and_has_no_gaps():
    pages = build_api.pages()
    stored = {page.name: page.read_text("utf-8") for page in build_api.FOLDER.glob("*.md")}
    assert stored == pages, "run python -m docs.build_api"
    undocumented = r"^##+ (.*)\n\n(?:```py\n[^`]*```\n\n?)?(?=##|\Z)|^\| (`.*`) \|  \|"
    assert re.findall(undocumented, "".join(pages.values()), re.MULTILINE) == []

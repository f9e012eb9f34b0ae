import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pymldr
from pymldr.learning import compiling
from pymldr.learning.compiling import compiled

PACKAGE = Path(pymldr.__file__).parent
CALLEE = """
from pymldr.learning.compiling import compiled

@compiled(inner=True)
def step():
    return {}
"""
CALLER = """
from pymldr.learning.callee import step
from pymldr.learning.compiling import compiled

@compiled
def after(number):
    return number + step()
"""
CALL = """
from pymldr.learning import caller, compiling
compiling._QUIET_SECONDS = {}
print(caller.after(1), caller.after(1.5), len(caller.after.stats.cache_hits))
"""
LEARN = """
import numpy as np, pymldr
from pymldr.classifiers import MLkNN
from pymldr.learning import compiling
compiling._QUIET_SECONDS = 0
X = np.r_[0.0:10, 50:60][:, None]
Y = np.hstack([X < 10, X >= 10]) * 1
print(pymldr.__file__, MLkNN(3).fit(X, Y).score(X, Y))
"""
FIRST_TREE = """
import numpy as np
from numba.core import event
from pymldr.classifiers import C45Classifier
from scipy.sparse import csr_array
X = np.random.default_rng(0).random((50, 3))
y = X[:, 0] > 0.5
with event.install_recorder("numba:compile") as recorder:
    for rows in (X, csr_array(X), X.round(), np.asfortranarray(X, "float32")):
        C45Classifier().fit(rows, y).predict_proba(rows)
for _, each in recorder.buffer:
    if each.is_start:
        print(each.data["dispatcher"].py_func.__module__, each.data["dispatcher"].py_func.__qualname__, sep=".")
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the package, with two small compiled modules more."""
    shutil.copytree(PACKAGE, tmp_path / "pymldr", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "pymldr/learning/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "pymldr/learning/caller.py").write_text(CALLER)
    return tmp_path


def run(code, folder, prefix=(), **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / ".cache"), **variables}
    command = [*prefix, sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), done.stderr.splitlines()


def test_compiling_is_announced_once_and_loading_never(install):
    printed, notices = run(CALL.format(0), install)
    assert printed == "2 2.5 0"
    assert notices == ["pymldr is compiling its inner loops for this machine; this happens once."]
    assert run(CALL.format(0), install) == ("2 2.5 2", [])


def test_the_cache_does_not_hide_an_edit_to_a_callee(install):
    assert run(CALL.format(1e9), install) == ("2 2.5 0", [])
    (install / "pymldr/learning/callee.py").write_text(CALLEE.format(2))
    assert run(CALL.format(1e9), install) == ("3 3.5 0", [])


def test_a_damaged_cache_is_renewed(install):
    run(CALL.format(1e9), install)
    for suffix, size in [("nbi", 0), ("nbc", 99)]:
        for file in install.rglob(f"*.{suffix}"):
            os.truncate(file, size)
        assert run(CALL.format(1e9), install) == ("2 2.5 0", [])
    assert run(CALL.format(1e9), install) == ("2 2.5 2", [])


def test_a_cache_that_cannot_be_written_to_costs_only_time(install):
    full_disk = "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
    full_disk += "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"
    pytest.importorskip("resource")
    assert run(full_disk + CALL.format(1e9), install)[0] == "2 2.5 0"


def test_compiled_code_uses_only_files_that_renew_the_cache():
    watched = compiling.sources()
    assert PACKAGE / "classifiers/c45/splits.py" in watched
    for file in watched:
        body = ast.parse(file.read_text(encoding="utf-8")).body
        loops = [each for each in body if "compiled" in "".join(map(ast.unparse, getattr(each, "decorator_list", [])))]
        used = {name.id for each in loops for line in each.body for name in ast.walk(line) if type(name) is ast.Name}
        for each in reversed(body):  # a constant may be worked out from an imported one
            if isinstance(each, ast.Assign | ast.AnnAssign):
                names = [name for name in ast.walk(each) if type(name) is ast.Name]
                if any(name.id in used and type(name.ctx) is ast.Store for name in names):
                    used |= {name.id for name in names}
        for each in body:
            if isinstance(each, ast.ImportFrom) and each.module.startswith("pymldr"):
                source = PACKAGE.parent.joinpath(*each.module.split("."))
                for name in (alias.name for alias in each.names if (alias.asname or alias.name) in used):
                    assert (source / name if source.is_dir() else source).with_suffix(".py") in watched, (file, name)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_learning_where_nothing_is_writable(install):
    # Root ignores permissions, unless it gives up its capabilities.
    prefix = [] if os.geteuid() else ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    if prefix and (not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode):
        pytest.skip("root needs setpriv to be denied a folder")
    folders = [install, *filter(Path.is_dir, install.rglob("*"))]
    for folder in folders:
        folder.chmod(0o555)
    try:
        printed, notices = run(LEARN, install, prefix)
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert printed == f"{install / 'pymldr/__init__.py'} 1.0"
    assert len(notices) == 1
    assert "set NUMBA_CACHE_DIR" in notices[0]


def test_options_reach_numba():
    options = compiled(fastmath=True, nogil=False)(lambda: 0).targetoptions
    assert (options["fastmath"], options["nogil"]) == (True, False)


def test_a_first_tree_compiles_each_loop_once_and_little_library_code(tmp_path):
    names = run(FIRST_TREE, PACKAGE.parent, NUMBA_CACHE_DIR=str(tmp_path))[0].split()
    for loop in ("._grow", "._prune", ".numeric_splits", ".descend", "._add_probabilities"):
        assert sum(loop in name for name in names) == 1, loop
    cheap = ("pymldr.", "numba.cpython.builtins.", "numba.np.arrayobj.ol_np_empty", "numba.np.arrayobj._ol_array_alloc")
    assert [name for name in names if not name.replace(".old_", ".").startswith(cheap)] == []  # numba 0.61's name

import os
import subprocess
import sys

from tests.support import TESTS, require

ROOT = TESTS.parent


def test_both_packages_have_the_same_wire_code():
    assert (ROOT / "r_bridge/R/wire.R").read_bytes() == (ROOT / "pymldr/r/wire.R").read_bytes()


def test_r_cmd_check_passes_with_its_tests(r_program, tmp_path):
    # An empty repository keeps the check off the network.
    (tmp_path / "src/contrib").mkdir(parents=True)
    (tmp_path / "src/contrib/PACKAGES").touch()
    (tmp_path / "profile").write_text('options(repos = c(CRAN = paste0("file://", Sys.getenv("EMPTY_REPOSITORY"))))\n')
    settings = {"RETICULATE_PYTHON": sys.executable, "R_PROFILE_USER": str(tmp_path / "profile")}
    settings["EMPTY_REPOSITORY"] = str(tmp_path)

    def run(*arguments):
        return subprocess.run(
            [r_program, *arguments], cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
        )

    require(run("-e", "library(reticulate); library(testthat)").returncode == 0, "reticulate or testthat")
    run("CMD", "build", ROOT / "r_bridge")
    checked = run("CMD", "check", "--no-manual", *tmp_path.glob("pymldr_*.tar.gz"))
    log = (tmp_path / "pymldr.Rcheck/00check.log").read_text()
    assert checked.returncode == 0, log
    assert "WARNING" not in log
    assert "[ FAIL 0 | WARN 0 " in (tmp_path / "pymldr.Rcheck/tests/testthat.Rout").read_text()

import html
import os
import re
import subprocess
import sys
import tarfile

import pandas as pd
import pytest

import pymldr
from pymldr.ensembles import RFPCT
from pymldr.model.catalog import parse_estimator
from tests.support import ROOT, code_blocks, helpdesk_frame, require, require_r


def test_both_packages_have_the_same_wire_code():
    assert (ROOT / "r_bridge/R/wire.R").read_bytes() == (ROOT / "pymldr/r/wire.R").read_bytes()


@pytest.fixture
def run_r(tmp_path):
    program = require_r()
    # An empty repository keeps R off the network.
    (tmp_path / "src/contrib").mkdir(parents=True)
    (tmp_path / "src/contrib/PACKAGES").touch()
    (tmp_path / "profile").write_text('options(repos = c(CRAN = paste0("file://", Sys.getenv("EMPTY_REPOSITORY"))))\n')
    settings = {"RETICULATE_PYTHON": sys.executable, "R_PROFILE_USER": str(tmp_path / "profile")}
    settings["EMPTY_REPOSITORY"] = str(tmp_path)

    def run(*arguments):
        return subprocess.run(
            [program, *arguments], cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
        )

    needed = "library(reticulate); library(testthat); stopifnot(rmarkdown::pandoc_available())"
    require(run("-e", needed).returncode == 0, "reticulate, testthat, rmarkdown or pandoc")
    require(run("-e", "stopifnot(reticulate::py_available(TRUE))").returncode == 0, "Python's shared library")
    return run


def test_r_cmd_check_passes_with_its_tests_and_its_vignette(run_r, tmp_path):
    built = run_r("CMD", "build", ROOT / "r_bridge")
    assert built.returncode == 0, built.stdout + built.stderr
    (package,) = tmp_path.glob("pymldr_*.tar.gz")
    with tarfile.open(package) as archive:
        assert b"#&gt; MLkNN, resampled" in archive.extractfile("pymldr/inst/doc/pymldr.html").read()
        study = html.unescape(archive.extractfile("pymldr/inst/doc/study.html").read().decode())
    assert re.search(r"(?s)end\{tabular\}.*<img", study)
    learners = {name: parse_estimator(name) for name in ("ML-kNN", "ML-C4.5")} | {"RF-PCT": RFPCT(20)}
    sets = list(map(pymldr.load, ["emotions", "birds", "genbase"]))
    results = pymldr.experiments.compare(learners, sets, cv=3, metrics="macro_fmeasure", absent_labels="skip")
    rows = re.findall(r"& (?:emotions|birds|genbase) & (.*)", study)[:3]
    assert [re.findall(r"0\.\d+", row)[:6:2] for row in rows] == results.table().map("{:.3f}".format).values.tolist()
    checked = run_r("CMD", "check", "--no-manual", "--no-vignettes", package)
    log = (tmp_path / "pymldr.Rcheck/00check.log").read_text()
    assert checked.returncode == 0, log
    assert "WARNING" not in log
    assert "[ FAIL 0 | WARN 0 " in (tmp_path / "pymldr.Rcheck/tests/testthat.Rout").read_text()


def test_the_manuals_r_code_runs(run_r, tmp_path):
    (tmp_path / "library").mkdir()
    assert run_r("CMD", "INSTALL", "--library=library", ROOT / "r_bridge").returncode == 0
    blocks = [block for page in (ROOT / "README.md", ROOT / "docs/r.md") for block in code_blocks(page, "r")]
    (tmp_path / "manual.R").write_text("\n".join(['.libPaths(c("library", .libPaths()))', *blocks]), "utf-8")
    done = run_r("--no-echo", "--file=manual.R")
    assert done.returncode == 0, done.stderr
    assert "macro_fmeasure" in done.stdout


def test_r_gives_the_predictions_of_train(run_r, tmp_path):
    helpdesk_frame().to_csv(tmp_path / "old.csv", index=False, date_format="%d/%m/%Y")
    helpdesk_frame(40, seed=1).iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False, date_format="%d/%m/%Y")
    (tmp_path / "fit.R").write_text("""
        for (file in dir(commandArgs(TRUE), full.names = TRUE)) source(file)
        py_to_r <- reticulate::py_to_r
        model <- fit_mld(read_mld("old.csv", tags = "Tags"), "ECC", n_estimators = 2, seed = 3)
        scores <- predict(model, read_mld("new.csv", tags = "Tags", like = model), "scores")
        write.csv(scores, "scores.csv", row.names = FALSE)
    """)
    done = run_r("--no-echo", "--file=fit.R", "--args", ROOT / "r_bridge/R")
    assert done.returncode == 0, done.stderr
    model = pymldr.train(pymldr.read(tmp_path / "old.csv", tags="Tags"), "ECC(n_estimators=2)", random_state=3)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "scores.csv"), model.predict(tmp_path / "new.csv").scores)

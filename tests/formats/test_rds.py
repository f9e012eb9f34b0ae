import gzip
import random
import subprocess
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import pymldr
from tests.core.test_measures import assert_matches_mldr
from tests.support import awkward_mlds, require_r, shared


@pytest.mark.parametrize("name", ["birds", "emotions", "genbase"])
def test_mldrs_objects_equal_the_bundled_files(name):
    from_r, from_arff = pymldr.read(shared(f"bundled/{name}.rda")), pymldr.load(name)
    assert from_r.same_structure(from_arff)
    for ours, theirs in zip(from_r.to_xy(), from_arff.to_xy(), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=3e-16)  # R reads a few decimals one bit off


@pytest.mark.parametrize("name", ["flags", "medical", "slashdot"])
def test_published_objects_match_mldr(name):
    mld = pymldr.read(shared(f"data/r/{name}.rda"))
    assert_matches_mldr(mld, name)
    assert mld.is_sparse == (name != "flags")


@given(awkward_mlds(st.characters(codec="utf-8", exclude_characters="\0")))
def test_everything_reads_back_equal(mld):
    with tempfile.TemporaryDirectory() as folder:
        mld.write(Path(folder, "x.rds"))
        assert pymldr.read(Path(folder, "x")) == mld


def test_options_of_other_formats_are_refused(tickets, tmp_path):
    tickets.write(tmp_path / "x.rds")
    with pytest.raises(ValueError, match="does not take 'label_amount'"):
        pymldr.read(tmp_path / "x.rds", label_amount=1)


@pytest.mark.filterwarnings("ignore")
def test_mangled_files_are_read_or_get_a_format_error(tickets, tmp_path):
    path, rng, refused = tmp_path / "x.rds", random.Random(0), 0
    tickets.write(path)
    original = gzip.decompress(path.read_bytes())
    for _ in range(600):
        place = rng.randrange(len(original))
        path.write_bytes(original[:place] + rng.randbytes(1) + original[place + rng.choice([1, 1, 1, 9999]) :])
        try:
            assert len(pymldr.read(path).dataset) == 5
        except pymldr.FormatError:
            refused += 1
    assert refused > 200


def changed_in_r(mld, folder, code):
    """The file in which R has saved the value of the code, where `x` is the data set."""
    mld.write(folder / "x.rds")
    (folder / "make.R").write_text(f'x <- readRDS("x.rds")\nsaveRDS({{{code}}}, "made.rds")')
    subprocess.run([require_r(), "--vanilla", "-s", "-f", "make.R"], cwd=folder, check=True)
    return folder / "made.rds"


def test_the_folds_of_mldr_datasets(emotions, tmp_path):
    code = """
    rows <- function(chosen) { x$dataset <- x$dataset[chosen, ]; x }
    folds <- lapply(list(1:200, 201:593), function(fold) list(train = rows(-fold), test = rows(fold)))
    structure(folds, class = "mldr.folds")
    """
    path = changed_in_r(emotions, tmp_path, code)
    assert pymldr.read(path, object_name="1/train") == pymldr.read(path, object_name="2/test") == emotions[200:]
    assert pymldr.read(path, object_name="1/test") == emotions[:200]
    for name in (None, 1, "train", "3/train"):
        with pytest.raises(pymldr.FormatError, match="'1/train', '1/test', '2/train', '2/test'; choose.*object_name="):
            pymldr.read(path, object_name=name)


@pytest.mark.filterwarnings("ignore:Missing constructor")
def test_folds_of_row_numbers_get_advice_that_works(emotions, tmp_path):
    path = changed_in_r(emotions, tmp_path, "list(list(train = 3:593, test = c(2L, 1L)))")
    with pytest.raises(pymldr.FormatError, match=r"only row numbers.*rdata.read_rds.*mld.take\(rows - 1\)"):
        pymldr.read(path)
    assert emotions.take(rdata.read_rds(path)[0]["test"] - 1) == emotions[[1, 0]]


def test_names_that_are_not_utf8(tmp_path):
    mld = pymldr.MLD(pd.DataFrame({"Q..": [1.5, 2.5], "caffQ": [0, 1]}), labels="caffQ")
    mld.write(path := tmp_path / "x.rds")
    raw = gzip.decompress(path.read_bytes()).replace(b"Q..", b"\x9d..").replace(b"caffQ", b"caff\xe8")
    path.write_bytes(raw)
    with pytest.warns(pymldr.PymldrWarning, match="Windows-1252, as in 'caffè'.*encoding="):
        assert pymldr.read(path).label_names == ["caffè"]
    first = pymldr.read(path, encoding="cp1250")
    assert first.label_names == pymldr.read(path, like=first).label_names == ["caffč"]
    with pytest.raises(pymldr.FormatError, match="is not utf-8 text.*encoding="):
        pymldr.read(path, encoding="utf-8")


def test_unmarked_bytes_as_an_old_r_on_windows_wrote_them(tickets, tmp_path):
    code = """
    name <- rawToChar(as.raw(c(0x63, 0x9c, 0x75, 0x72)))
    names(x$dataset)[2] <- names(x$attributes)[2] <- attr(x$labels, "row.names")[1] <- name
    x
    """
    path = changed_in_r(tickets, tmp_path, code)
    with pytest.warns(pymldr.PymldrWarning, match="cœur"):
        assert pymldr.read(path).label_names == ["cœur", "ui-ux", "urgent"]


@pytest.mark.parametrize(
    "held_as", ["as.numeric", "as.integer", "function(v) factor(as.integer(v))", "function(v) paste(0:12)[v + 1]"]
)
def test_sparse_columns_are_never_all_held_dense(tmp_path, monkeypatch, held_as):
    X = (sparse.random_array((10_000, 500), density=0.001, rng=0, format="csr") * 12).ceil()
    X.data[::50] = np.nan
    mld = pymldr.MLD.from_arrays(X, X[:, :2] > 0)
    code = f"x$dataset[1:500] <- lapply(x$dataset[1:500], {held_as}); x"
    if "factor" in held_as:
        code = f'x$attributes[1:500] <- "{{{",".join(map(str, range(13)))}}}"; {code}'
    path = changed_in_r(mld, tmp_path, code)
    monkeypatch.setattr("pymldr.formats.rlang.stream._SAMPLE", 2**20)
    tracemalloc.start()
    try:
        back = pymldr.read(path)
        assert tracemalloc.get_traced_memory()[1] < 12e6  # the file unpacks to 20 MB or more
    finally:
        tracemalloc.stop()
    np.testing.assert_array_equal(back._data.features.toarray(), X.toarray())

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import pymldr
from pymldr import MLD
from pymldr.r import embedded, from_r, to_r
from tests.support import TESTS, awkward_mlds, from_labels, shared

REAL_OBJECTS = [f"bundled/{name}" for name in ("birds", "emotions", "genbase")]
REAL_OBJECTS += [f"data/r/{name}" for name in ("flags", "medical", "slashdot")]
R_LETTERS = st.characters(codec="utf-8", exclude_characters="\0")


def differences(r, ours, theirs):
    return list(
        r("found <- all.equal(x, y, tolerance = 1e-9); if (isTRUE(found)) character() else found", ours, theirs)
    )


def bare(r, frame, labels='"y"', more=""):
    return r(
        f"structure(list(dataset = {frame}, labels = data.frame(row.names = {labels}, index = 0){more}), class = 'mldr')"
    )


@pytest.mark.parametrize("name", REAL_OBJECTS)
def test_real_objects_come_back_equal(r, name):
    path = shared(f"{name}.rda")
    original = r("get(load(x))", str(path))
    mld = from_r(original)
    assert mld == pymldr.read(path)
    cleaned = r(
        """if (x$name == "protein") x$dataset[x$attributesIndexes] <- lapply(x$dataset[x$attributesIndexes], trimws)
        class(x$labelsets) <- "table"; names(dimnames(x$labelsets)) <- ""; x""",
        original,
    )
    ours = to_r(mld)
    assert list(ours.names) == list(original.names)
    for member in original.names:
        assert differences(r, ours.rx2(member), cleaned.rx2(member)) == [], member


@settings(max_examples=150)
@given(awkward_mlds(R_LETTERS))
def test_any_mld_comes_back_equal(r, mld):
    back = from_r(to_r(mld))
    assert back == mld
    assert back.same_structure(mld)


def test_missing_values_of_every_type_stay_missing(r):
    frame = (
        'data.frame(i = c(NA, 1L), l = c(NA, FALSE), s = c(NA, "NA"), f = factor(c(NA, "a")), d = c(NA, 1.5), y = 1)'
    )
    dataset = from_r(bare(r, frame)).dataset.drop(columns="y")
    assert dataset.iloc[0].isna().all()
    assert dataset.iloc[1].tolist() == [1, "False", "NA", "a", 1.5]


def test_what_r_sees(r, tickets):
    obj = to_r(tickets)
    classes = r("sapply(x$dataset, function(column) class(column)[1])", obj)
    assert (
        list(classes)
        == ["numeric", "numeric", "character", "POSIXct", "numeric", "logical", "character"] + ["numeric"] * 3
    )
    assert list(r("colSums(is.na(x$dataset))", obj)) == [1, 0, 1, 1, 0, 0, 1, 0, 0, 0]
    assert r("is.nan(x$dataset$hours[2])", obj)[0] is False
    assert r("format(x$dataset$opened[1])", obj)[0] == "2024-01-05"
    assert list(r("x$labels$index", obj)) == [2, 5, 8]


def test_ordered_categories_keep_their_order(r):
    size = pd.Categorical(["large", "small"], ["small", "large"], ordered=True)
    obj = to_r(pymldr.MLD(pd.DataFrame({"size": size, "y": [0, 1]}), labels=["y"]))
    assert list(r("x$dataset$size > 'small'", obj)) == [True, False]


def test_names_are_never_source(r):
    name = '"); stop("ran") # `é京'
    obj = to_r(from_labels([[1]], [name]))
    assert list(r("c(rownames(x$labels), nchar(rownames(x$labels)))", obj)) == [name, str(len(name))]
    with pytest.raises(ValueError, match="neither"):
        from_r(name)


def test_traces_of_mldrs_reader(r):
    frame = """data.frame(n = c(" 1.5", "?"), c = c(" NO", "'a b'"), k = c(3, 1), t = c("dark red", "blue"),
                          d = "'2021-03-04'", y = c("1", " 0"))"""
    types = """, attributes = c(n = "REAL", c = "{'a b', NO}", k = "{1,2,3}", t = "{blue,dark red}", d = "date yyyy-MM-dd")"""
    mld = from_r(bare(r, frame, more=types))
    assert mld.dataset.iloc[0].tolist() == [1.5, "NO", "3", "dark red", pd.Timestamp("2021-03-04"), 1]
    assert mld.attributes[["c", "k", "t"]].tolist() == ["{'a b',NO}", "{1,2,3}", "{blue,'dark red'}"]
    assert np.isnan(mld.dataset["n"][1])


def test_stale_objects(r, emotions):
    obj = to_r(emotions)
    assert from_r(r("x$dataset <- x$dataset[1:10, -1]; x", obj)) == emotions[:10].drop(features=0)
    assert from_r(r("x$dataset <- x$dataset[1:10, ]; x", obj)).measures == emotions[:10].measures
    assert from_r(r("names(x$dataset)[73] <- 'amazed'; x", obj)).label_names == ["amazed", *emotions.label_names[1:]]
    assert from_r(r("x$dataset$new <- 'a'; x", obj)).attributes["new"] == "{a}"
    for change in ("x$dataset <- x$dataset[-73]", "x$dataset <- x$dataset[-78]"):
        with pytest.raises(pymldr.FormatError, match="not all columns"):
            from_r(r(f"{change}; x", obj))


def test_a_value_that_the_user_added_is_kept(r, tickets):
    assert from_r(r("x$dataset$team[1] <- 'new'; x", to_r(tickets))).dataset["team"][0] == "new"


def test_what_is_no_mldr_object_is_refused(r):
    with pytest.raises(TypeError, match="an R data.frame"):
        from_r(r("iris"))
    with pytest.raises(pymldr.FormatError, match="attribute 'y': in row 2"):
        from_r(bare(r, "data.frame(y = c(1, 2))"))
    with pytest.raises(pymldr.FormatError, match="attribute 'z'.*plain column"):
        from_r(bare(r, "data.frame(y = 1, z = I(list(1)))"))


def test_what_r_cannot_hold(r):
    huge = sparse.eye_array(200_000, format="csr")
    with pytest.raises(MemoryError, match="data.frame of 320.0 GB"):
        to_r(MLD.from_arrays(huge, huge[:, :1]))
    with pytest.raises(ValueError, match=".SCUMBLE"):
        to_r(from_labels([[1]], [".SCUMBLE"]))
    with pytest.raises(ValueError, match="NUL"):
        to_r(from_labels([[1]], ["a\0"]))
    with pytest.warns(pymldr.LossWarning, match="weights"):
        to_r(pymldr.read(TESTS / "cases/11-instance-weights/ferries.arff"))


def test_the_converter_is_local_and_leaves_pandas_rules_alone(r, tickets):
    from rpy2 import robjects
    from rpy2.robjects import pandas2ri

    identity, labels = robjects.r("identity"), robjects.r("function(x) x$labels")
    with pymldr.r.converter.context():
        assert identity(tickets) == tickets
    with (robjects.default_converter + pandas2ri.converter + pymldr.r.converter).context():
        assert identity(tickets) == tickets
        assert labels(tickets)["count"].tolist() == [3, 3, 1]
    assert isinstance(identity(to_r(tickets)), robjects.ListVector)
    with pytest.raises(NotImplementedError):
        identity(tickets)


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_r_cells(r):
    code = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell()
shell.run_cell("%load_ext rpy2.ipython\\nimport pymldr\\nfrom pymldr.r import converter\\nmld = pymldr.load('emotions')")
shell.run_cell("%%R -c converter -i mld -o back\\nback <- mld; back$dataset <- mld$dataset[1:3, ]")
print(shell.user_ns["back"])
"""
    assert "MLD 'emotions': 3 instances" in run(code)


@pytest.mark.parametrize("start", ["", "import rpy2.robjects"], ids=["R starts in a worker", "R has started"])
def test_worker_threads(r, start):
    code = f"""
import pymldr
from concurrent.futures import ThreadPoolExecutor
{start}
mld = pymldr.load("emotions")
with ThreadPoolExecutor(4) as pool:
    print(all(pool.map(lambda size: pymldr.r.from_r(pymldr.r.to_r(mld[:size])) == mld[:size], range(12))))
"""
    assert run(code).strip() == "True"


def test_without_rpy2_the_error_says_what_to_install():
    code = """
import sys, pymldr.r
sys.modules["rpy2"] = None
try:
    pymldr.r.to_r(pymldr.load("emotions"))
except ImportError as error:
    print(error)
"""
    assert 'pip install ".[r]"' in run(code)


def test_with_an_old_r_the_error_says_what_to_install(r):
    assert "LD_PRELOAD" in embedded._advice(OSError("libstdc++.so.6: version `CXXABI_1.3.15' not found"))
    assert "rpy2==3.5.17" in embedded._advice(OSError("symbol 'R_getVar' not found"))

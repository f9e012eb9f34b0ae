"""The real mldr's functions on objects that pymldr made, or where it is not installed their stored answers."""

import json
import subprocess

import numpy as np
import pytest

import pymldr
from pymldr.r import from_r, to_r
from pymldr.resampling import REMEDIAL
from tests.support import TESTS, require_r


@pytest.fixture(scope="module")
def birds(birds):
    """With all rows and labels and each type of feature, but small enough to store."""
    return birds.select(features=["audio-ssd1", "hasSegments", "location"])


@pytest.fixture(scope="module")
def emotions(emotions):
    return emotions.select(features=[0, 1])  # mldr misreads a file with a single numeric feature


@pytest.fixture(params=["rpy2", "rds"])
def convert(request, r, tmp_path):
    def through_a_file(mld):
        mld.write(tmp_path / "x.rds")
        return r("readRDS(x)", str(tmp_path / "x.rds"))

    return to_r if request.param == "rpy2" else through_a_file


def test_summary_and_print(mldr, convert, birds):
    summary = mldr("unlist(summary(x))", convert(birds))
    ours = birds.measures.to_dict()
    assert list(summary) == pytest.approx([ours[name.replace(".", "_")] for name in summary.names])
    assert mldr("length(capture.output(print(x)))", convert(birds[:2]))[0] > 2


@pytest.mark.parametrize("kind", ["LC", "LH", "LB", "CH", "AT", "LSH", "LSB"])
def test_plot(mldr, convert, emotions, kind):
    source = f"""pdf(path <- tempfile(), compress = FALSE); plot(x, type = "{kind}", ask = FALSE); dev.off()
                 any(grepl("/Count 1", readLines(path), useBytes = TRUE))"""
    assert mldr(source, convert(emotions))[0]


def test_filter_join_and_compare(mldr, convert, birds, tickets):
    obj = convert(birds)
    assert from_r(mldr('x[`Pacific Wren` == 1 & location == "2"]', obj)) == birds["`Pacific Wren` and location == 2"]
    assert from_r(mldr("x[.SCUMBLE > 0.1]", obj)) == birds[".SCUMBLE > 0.1"]
    assert from_r(mldr("x[1:2] + x[3:5]", convert(tickets))) == tickets


def test_its_own_birds_and_ours_are_alike_and_join(mldr, convert):
    ours = pymldr.load("birds")[:3]
    obj = convert(ours)
    assert list(mldr("c(x == mldr::birds, x == mldr::emotions)", obj)) == [True, False]
    assert from_r(mldr("mldr::birds[1:3] + x", obj)) == ours + ours


def test_transform(mldr, convert, tickets):
    obj = convert(tickets)
    assert (
        list(mldr('as.character(mldr_transform(x, "LP")$classLabel)', obj))
        == tickets.transform("LP")["classLabel"].tolist()
    )
    assert list(mldr('mldr_transform(x, "BR")[[3]]$urgent', obj)) == [0, 0, 0, 1, 0]


def test_remedial(mldr, convert, birds):
    expected = json.loads((TESTS / "reference/birds.json").read_text(encoding="utf-8"))["remedial_measures"]
    expected = {name: value for name, value in expected.items() if name not in ("num.attributes", "num.inputs", "tcs")}
    theirs = from_r(mldr("remedial(x)", convert(birds)))
    assert theirs == REMEDIAL().resample(birds)
    measures = theirs.measures
    assert [getattr(measures, name.replace(".", "_")) for name in expected] == pytest.approx(list(expected.values()))


def test_write_arff(mldr, convert, birds, tmp_path):
    source = 'write_arff(x, stem <- tempfile(), write.xml = TRUE); lapply(paste0(stem, c(".arff", ".xml")), readLines)'
    for name, lines in zip(("out.arff", "out.xml"), mldr(source, convert(birds)), strict=True):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    back = pymldr.read(tmp_path / "out.arff")
    assert back.same_structure(birds)
    for ours, theirs in zip(birds.to_xy(), back.to_xy(), strict=True):
        np.testing.assert_allclose(theirs, ours, rtol=1e-6)


def test_it_reads_our_file_as_the_object_that_we_make(r, mldr, emotions, tmp_path):
    emotions.write(tmp_path / "emotions.arff")
    files = r('lapply(paste0(x, c(".arff", ".xml")), readLines)', str(tmp_path / "emotions"))
    source = """Map(writeLines, x, paste0(stem <- tempfile(), c(".arff", ".xml")))
                mldr(stem, force_read_from_file = TRUE)"""
    assert r("all.equal(x, y)", mldr(source, files), to_r(emotions))[0] is True


def test_metrics_of_tied_scores(r, mldr, emotions):
    truth = emotions.to_xy()[1]
    scores = r(
        "set.seed(1); truth <- as.matrix(x$dataset[x$labels$index]); round(truth / 3 + runif(length(truth)) * 2 / 3, 1)",
        to_r(emotions),
    )
    names = ["one_error", "coverage", "average_precision", "ranking_loss", "accuracy", "precision", "macro_fmeasure"]
    calls = [
        f"{name}(truth, {'x$scores' if place < 4 else '(x$scores >= 0.5) * 1'})" for place, name in enumerate(names)
    ]
    given = r("list(truth = as.matrix(x$dataset[x$labels$index]), scores = y)", to_r(emotions), scores)
    theirs = mldr(f"truth <- x$truth; c({', '.join(calls)})", given)
    assert pymldr.evaluate(truth, np.array(scores), metrics=names).tolist() == pytest.approx(list(theirs))


def test_bundled_objects_by_name(r, mldr, genbase, tmp_path):
    """A package of that name holds some rows of mldr's own object, whose nominals have stray blanks."""
    source = tmp_path / "mldr.datasets"
    (source / "data").mkdir(parents=True)
    (source / "DESCRIPTION").write_text("Package: mldr.datasets\nVersion: 0.1\n")
    (source / "NAMESPACE").touch()
    r("some <- x; save(some, file = y)", mldr("mldr::genbase[1:3]"), str(source / "data/some.rda"))
    (library := tmp_path / "library").mkdir()
    subprocess.run(
        [require_r(), "CMD", "INSTALL", "--no-test-load", "-l", library, source], check=True, capture_output=True
    )
    before = r("before <- .libPaths(); .libPaths(c(x, before)); before", str(library))
    try:
        assert from_r("some") == genbase[:3]
    finally:
        r(".libPaths(x)", before)


def test_objects_from_a_data_frame(mldr):
    obj = mldr("""frame <- data.frame(f = factor(c("b", "a")), s = c("x, y", "z"), t = Sys.time(), a = c(1, 0), b = 1)
                  mldr_from_dataframe(frame, c(5, 4))""")
    mld = from_r(obj)
    assert mld.attributes.to_dict() == {"f": "{a,b}", "s": "{'x, y',z}", "t": "date", "a": "{0,1}", "b": "{0,1}"}
    assert mld.label_names == ["a", "b"]


@pytest.mark.parametrize("name", ["emotions", "birds", "genbase"])
def test_interactions_agree(mldr, name):
    mld = pymldr.load(name).select(features=1)
    theirs = mldr("lapply(labelInteractions(x)$interactions, function(n) sort(as.vector(n), TRUE))", to_r(mld))
    assert {label: list(counts) for label, counts in theirs.items()} == {
        label: counts.tolist() for label, counts in mld.label_interactions().items()
    }

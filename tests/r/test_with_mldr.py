"""The real mldr's functions, on objects that pymldr made."""

import json

import numpy as np
import pytest

import pymldr
from pymldr.r import from_r, to_r
from tests.support import TESTS


@pytest.fixture(params=["rpy2", "rds"])
def convert(request, mldr, tmp_path):
    def through_a_file(mld):
        mld.write(tmp_path / "x.rds")
        return mldr("readRDS(x)", str(tmp_path / "x.rds"))

    return to_r if request.param == "rpy2" else through_a_file


def test_summary_and_print(mldr, convert, birds):
    summary = mldr("unlist(summary(x))", convert(birds))
    ours = birds.measures.to_dict()
    assert list(summary) == pytest.approx([ours[name.replace(".", "_")] for name in summary.names])
    assert mldr("length(capture.output(print(x)))", convert(birds[:2]))[0] > 2


@pytest.mark.parametrize("kind", ["LC", "LH", "LB", "CH", "AT", "LSH", "LSB"])
def test_plot(mldr, convert, emotions, tmp_path, kind):
    path = tmp_path / "plot.pdf"
    mldr(
        f'pdf(y, compress = FALSE); on.exit(dev.off()); plot(x, type = "{kind}", ask = FALSE)',
        convert(emotions),
        str(path),
    )
    assert b"/Count 1" in path.read_bytes()


def test_filter_join_and_compare(mldr, convert, birds, tickets):
    obj = convert(birds)
    assert from_r(mldr('x[`Pacific Wren` == 1 & location == "2"]', obj)) == birds["`Pacific Wren` and location == 2"]
    assert from_r(mldr("x[.SCUMBLE > 0.1]", obj)) == birds[".SCUMBLE > 0.1"]
    assert from_r(mldr("x[1:2] + x[3:5]", convert(tickets))) == tickets
    assert mldr("x == mldr::birds", obj)[0]
    assert not mldr("x == mldr::emotions", obj)[0]
    assert from_r(mldr("mldr::birds + x", obj)) == from_r("birds") + birds


def test_transform(mldr, convert, tickets):
    obj = convert(tickets)
    assert (
        list(mldr('as.character(mldr_transform(x, "LP")$classLabel)', obj))
        == tickets.transform("LP")["classLabel"].tolist()
    )
    assert list(mldr('mldr_transform(x, "BR")[[3]]$urgent', obj)) == [0, 0, 0, 1, 0]


def test_remedial(mldr, convert, birds):
    expected = json.loads((TESTS / "reference/birds.json").read_text(encoding="utf-8"))["remedial_measures"]
    measures = from_r(mldr("remedial(x)", convert(birds))).measures
    assert [getattr(measures, name.replace(".", "_")) for name in expected] == pytest.approx(list(expected.values()))


def test_write_arff(mldr, convert, birds, tmp_path):
    mldr("write_arff(x, y, write.xml = TRUE)", convert(birds), str(tmp_path / "out"))
    back = pymldr.read(tmp_path / "out.arff")
    assert back.same_structure(birds)
    for ours, theirs in zip(birds.to_xy(), back.to_xy(), strict=True):
        np.testing.assert_allclose(theirs, ours, rtol=1e-6)


def test_bundled_objects_by_name(mldr, genbase):
    assert from_r("genbase") == genbase


def test_objects_from_a_data_frame(mldr):
    obj = mldr("""frame <- data.frame(f = factor(c("b", "a")), s = c("x, y", "z"), t = Sys.time(), a = c(1, 0), b = 1)
                  mldr_from_dataframe(frame, c(5, 4))""")
    mld = from_r(obj)
    assert mld.attributes.to_dict() == {"f": "{a,b}", "s": "{'x, y',z}", "t": "date", "a": "{0,1}", "b": "{0,1}"}
    assert mld.label_names == ["a", "b"]


@pytest.mark.parametrize("name", ["emotions", "birds", "genbase"])
def test_interactions_agree(mldr, name):
    mld = pymldr.load(name)
    theirs = mldr("lapply(labelInteractions(x)$interactions, function(n) sort(as.vector(n), TRUE))", to_r(mld))
    assert {label: list(counts) for label, counts in theirs.items()} == {
        label: counts.tolist() for label, counts in mld.label_interactions().items()
    }

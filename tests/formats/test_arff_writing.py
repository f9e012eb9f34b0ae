import tempfile
from pathlib import Path

import arff
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pymldr
from pymldr import MLD
from pymldr.formats.arff import writing
from tests.support import AWKWARD, TESTS, awkward_mlds, from_labels, weka

LAYOUTS = [("mulan", False), ("mulan", True), ("meka", False), ("meka", True)]


@settings(max_examples=250)
@given(awkward_mlds(), st.sampled_from(LAYOUTS), st.sampled_from(["", ".gz"]))
def test_everything_reads_back_equal(mld, layout, compression):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"out.arff{compression}")
        mld.write(path, format=layout[0], sparse=layout[1])
        back = pymldr.read(path)
    assert back == mld
    assert layout[0] == "meka" or back.same_structure(mld)


@pytest.mark.filterwarnings("ignore:MEKA's format has no hierarchy")
@pytest.mark.parametrize(("format", "sparse"), LAYOUTS)
@pytest.mark.parametrize("case", ["07", "08", "11", "12", "13", "16", "17"])
def test_cases_read_back_equal(tmp_path, case, format, sparse):
    mld = pymldr.read(next((TESTS / "cases").glob(f"{case}*/*.arff")))
    mld.write(tmp_path / "out.arff", format=format, sparse=sparse)
    back = pymldr.read(tmp_path / "out.arff")
    assert (back, back.name, back.is_sparse) == (mld, mld.name, sparse)


@pytest.fixture
def awkward():
    values = [*AWKWARD, "", "two\nlines", "tab\there"]
    frame = pd.DataFrame(
        {
            "it's": pd.Categorical([*values, None], values),
            "100% {x}": [0.1 * n if n % 5 else None for n in range(len(values))] + [1e-300],
            "a, b": [n % 2 for n in range(len(values) + 1)],
            'say "é"': pd.array([None, *values], dtype="string"),
        }
    )
    return MLD(frame, "a, b", name="odd one")


@pytest.mark.parametrize(("format", "sparse"), LAYOUTS)
def test_weka_reads_what_we_write(tmp_path, awkward, format, sparse):
    frame = awkward.dataset.assign(when=pd.date_range("2020-02-28", periods=len(awkward), freq="36000500ms"))
    mld = MLD(frame, "a, b")
    mld.write(tmp_path / "ours.arff", format=format, sparse=sparse)
    rewritten = weka(
        "-Duser.timezone=UTC", "weka.filters.unsupervised.instance.SparseToNonSparse", "-i", tmp_path / "ours.arff"
    )
    (tmp_path / "theirs.arff").write_text(rewritten, encoding="utf-8")
    back = pymldr.read(tmp_path / "theirs.arff", label_names="a, b")
    pd.testing.assert_frame_equal(back.dataset, mld.dataset, check_like=True, atol=1e-6)  # Weka prints six decimals


@pytest.mark.parametrize(("format", "sparse"), LAYOUTS)
def test_liac_arff_reads_what_we_write(tmp_path, awkward, format, sparse):
    mld = MLD(awkward.dataset.set_axis(["it's", "100% {x}", "a, b", "é"], axis="columns"), "a, b")
    mld.write(tmp_path / "out.arff", format=format, sparse=sparse)
    theirs = arff.loads((tmp_path / "out.arff").read_text(encoding="utf-8"))
    for (name, _), values in zip(theirs["attributes"], zip(*theirs["data"], strict=True), strict=True):
        ours = mld.dataset[name].astype(str) if name == "a, b" else mld.dataset[name]
        assert list(values) == [None if pd.isna(value) else value for value in ours]


def test_the_label_hierarchy_is_written_back(tmp_path):
    mld = pymldr.read(TESTS / "cases/16-hierarchical-xml/market.arff")
    mld.write(tmp_path / "out.arff")
    assert (tmp_path / "out.xml").read_text() == (TESTS / "cases/16-hierarchical-xml/market.xml").read_text()
    mld.drop(labels="fruit").write(tmp_path / "out.arff")
    assert pymldr.read(tmp_path / "out.arff").label_names == ["pear", "plum", "bread"]


def test_meka_warns_that_it_drops_the_hierarchy(tmp_path):
    mld = pymldr.read(TESTS / "cases/16-hierarchical-xml/market.arff")
    with pytest.warns(pymldr.LossWarning, match="no hierarchy.* parents of 'pear', 'plum'.*mulan"):
        mld.write(tmp_path / "out.arff", format="meka")
    assert pymldr.read(tmp_path / "out.arff") == mld
    mld.drop(labels="fruit").write(tmp_path / "flat.arff", format="meka")  # nothing to lose


def test_an_older_xml_file_does_not_mislead_a_meka_file(tmp_path, emotions):
    emotions[:5, :2].write(tmp_path / "out.arff")
    for name in ("out-train.arff", "out.arff"):
        emotions[:5].write(tmp_path / name, format="meka")
        assert pymldr.read(tmp_path / name) == emotions[:5]


def test_many_batches(tmp_path, birds, monkeypatch):
    monkeypatch.setattr(writing, "_BATCH_CELLS", 20_000)
    birds.write(tmp_path / "out.arff", sparse=True)
    assert pymldr.read(tmp_path / "out.arff") == birds


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_files_whole(tmp_path, emotions, birds, monkeypatch, failure):
    emotions.write(tmp_path / "out.arff")

    def fail(*_):
        raise failure

    monkeypatch.setattr(writing._RowSpeller, "dense_rows", fail)
    with pytest.raises(type(failure)):
        birds.write(tmp_path / "out.arff")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.arff", "out.xml"]
    assert pymldr.read(tmp_path / "out.arff") == emotions


def test_what_cannot_be_written_is_refused(tmp_path, tickets):
    with pytest.raises(ValueError, match="format="):
        tickets.write(tmp_path / "out.what")
    with pytest.raises(ValueError, match="did you mean 'meka'"):
        tickets.write(tmp_path / "out.arff", format="mekka")
    with pytest.raises(FileNotFoundError, match="folder"):
        tickets.write(tmp_path / "no" / "out.arff")
    with pytest.raises(ValueError, match="meka"):
        from_labels([[1]], ["bell\a"]).write(tmp_path / "out.arff")
    assert not list(tmp_path.iterdir())

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pymldr
from pymldr import MLD
from pymldr.core import memory
from tests.support import from_labels


def test_reprs(emotions):
    assert repr(emotions) == "MLD 'emotions': 593 instances, 72 features, 6 labels"
    html = from_labels([[1, 0]], ["<script>", "b"])._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert "1 label without any instance" in html


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_nothing_that_goes_in_or_comes_out_can_change_it(kind):
    X, Y = kind([[1.0, 2], [3, 4]]), kind([[1, 0], [1, 1]])
    mld = MLD.from_arrays(X, Y)
    before, tables = pickle.loads(pickle.dumps(mld)), (mld.labels, mld.instances, mld.labelsets)
    for array in (X, Y, *mld.to_xy(), *mld.to_xy(sparse_labels=True)):
        (array.data if sparse.issparse(array) else array)[:] = 9
    for frame in (mld.dataset, mld.labels, mld.instances, mld.labelsets.to_frame(), mld.transform("BR")["y0"]):
        for name in frame:
            column = frame[name].array
            (column.sp_values if isinstance(column, pd.arrays.SparseArray) else column)[:] = 9
    mld.label_names.clear()
    assert mld == before
    assert all(ours.equals(old) for ours, old in zip((mld.labels, mld.instances, mld.labelsets), tables, strict=True))
    assert mld.labels["count"].tolist() == [2, 1]


def test_changing_a_frame_of_every_type_changes_nothing(tickets, tickets_frame):
    before = pickle.loads(pickle.dumps(tickets))
    for frame in (tickets_frame, tickets.dataset):
        for name in frame:
            frame.loc[0, name] = frame.loc[1, name]
    assert tickets == before


def test_joining(tickets):
    assert tickets[:2] + tickets[2:] == tickets
    with pytest.raises(ValueError, match="column 0 is 'hours' .numeric. in one and 'bug'"):
        tickets + tickets.drop(features="hours")


def test_a_sparse_and_a_dense_set_join_to_a_sparse_one():
    dense, stored = (MLD.from_arrays(kind([[0, 2.0]]), [[1]]) for kind in (np.array, sparse.csr_array))
    assert dense == stored
    assert (dense + stored).is_sparse
    assert dense + stored == dense[[0, 0]]


def test_equality_is_content_and_structure_is_schema(tickets, tickets_frame):
    assert tickets == MLD(tickets_frame, tickets.label_names, name="other")
    assert tickets != tickets[::-1]
    assert tickets.same_structure(tickets[::-1])
    assert tickets != "tickets"
    for column, value in {"hours": 2, "body": None, "bug": 0, "team": "hr"}.items():
        changed = tickets_frame.copy()
        changed.loc[0, column] = value
        assert tickets != MLD(changed, tickets.label_names)
    assert not tickets.same_structure(MLD(tickets_frame, ["bug", "urgent"]))


def test_binary_relevance_and_label_powerset(tickets):
    tables = tickets.transform("BR", labels=["urgent", "bug"])
    assert list(tables) == ["urgent", "bug"]
    pd.testing.assert_frame_equal(tables["bug"], tickets.dataset[[*tickets.feature_names, "bug"]])
    powerset = tickets.transform("LP")
    assert powerset.columns.tolist() == [*tickets.feature_names, "classLabel"]
    assert powerset["classLabel"].tolist() == ["110", "010", "100", "111", "000"]
    assert tickets.transform("lp", labels="bug")["classLabel"].tolist() == list("10110")
    with pytest.raises(ValueError, match="'BR'"):
        tickets.transform("CC")
    with pytest.raises(ValueError, match="already a feature"):
        MLD.from_arrays([[1]], [[1]], feature_names=["classLabel"]).transform("LP")


@pytest.mark.parametrize("stored_sparse", [False, True])
def test_to_xy(tickets_frame, stored_sparse):
    if stored_sparse:
        tickets_frame["hours"] = tickets_frame["hours"].astype(pd.SparseDtype(float, 0))
    mld = MLD(tickets_frame, ["bug", "ui-ux", "urgent"])
    with pytest.warns(pymldr.LossWarning, match="'body'"):
        X, Y = mld[1:4].to_xy()
    assert sparse.issparse(X) == stored_sparse
    assert mld.encoded_names == ["hours", "team=web", "team=app", "team=ops", "team=hr", "opened", "paid=True"]
    nan = np.nan
    expected = [[nan, 0, 1, 0, 0, 1706745600, 0], [0, nan, nan, nan, nan, 1709942400, 1], [8, 1, 0, 0, 0, nan, 1]]
    np.testing.assert_array_equal(X.toarray() if stored_sparse else X, expected)
    assert Y.tolist() == [[0, 1, 0], [1, 0, 0], [1, 1, 1]]


def test_what_would_not_fit_in_memory_is_refused(emotions, monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 100)
    for build in (lambda: emotions.dataset, emotions.to_xy, lambda: emotions.labelsets):
        with pytest.raises(MemoryError, match="would take"):
            build()


def test_load_suggests_a_name():
    with pytest.raises(ValueError, match="did you mean 'emotions'"):
        pymldr.load("emotion")


def test_a_summary_loads_no_heavy_library():
    code = "import pymldr, sys; pymldr.load('emotions').summary(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "pandas" in loaded
    assert not {"matplotlib", "sklearn", "numba", "rpy2", "rdata", "shiny", "typer"} & set(loaded)

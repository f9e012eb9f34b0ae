import json
import math
import statistics
from collections import Counter

import numpy as np
import pytest
from scipy import sparse

import pymldr
from pymldr import MLD
from pymldr.core import labelsets
from tests.support import TESTS, from_labels, random_labels, shared

FILES = ["bibtex", "cal500", "delicious", "emotions", "enron", "flags", "genbase", "medical", "plant", "scene", "yeast"]


def assert_matches_mldr(mld, name):
    expected = json.loads((TESTS / "reference" / f"{name}.json").read_text(encoding="utf-8"))

    def close(ours, theirs):
        np.testing.assert_allclose(np.asarray(ours, float), np.array(theirs, dtype=float), rtol=0, atol=1e-9)

    for measure, value in expected["measures"].items():
        close(getattr(mld.measures, measure.replace(".", "_")), value)
    assert mld.label_names == expected["labels"].pop("name")
    close(mld.labels["index"] + 1, expected["labels"].pop("index"))
    for column, values in expected["labels"].items():
        close(mld.labels[column.replace(".", "_")], values)
    for column, values in expected["first_instances"].items():
        close(mld.instances[column][:20], values)
    if "labelsets" in expected:
        assert mld.labelsets.index.tolist() == expected["labelsets"]["labelset"]
        assert mld.labelsets.tolist() == expected["labelsets"]["count"]


@pytest.mark.parametrize("name", ["birds", "emotions", "genbase"])
def test_bundled_sets_match_mldr(name):
    assert_matches_mldr(pymldr.load(name), name)


@pytest.mark.parametrize("name", FILES)
def test_published_files_match_mldr(name):
    assert_matches_mldr(pymldr.read(shared(f"data/multilabel/{name}.arff.gz")), name)


def test_the_two_parts_of_birds_join_to_mldrs_birds():
    train, test = (pymldr.read(shared(f"data/multilabel/birds-{part}.arff.gz")) for part in ("train", "test"))
    assert_matches_mldr(train + test, "birds")


@pytest.mark.parametrize("seed", range(15))
def test_measures_match_a_brute_force_version(seed):
    Y = random_labels(seed)
    mld = from_labels(Y)
    counts = Y.sum(axis=0).tolist()
    ratios = [max(counts) / count if count else 0 for count in counts]
    active = [[ratio for ratio, has in zip(ratios, row, strict=True) if has] for row in Y]
    scumble = [1 - statistics.geometric_mean(row) / statistics.mean(row) if row else 0 for row in active]
    strings = Counter("".join(map(str, row)) for row in Y)
    assert mld.instances["SCUMBLE"].tolist() == pytest.approx(scumble, abs=1e-12)
    assert pytest.approx(statistics.stdev(ratios) / statistics.mean(ratios)) == mld.measures.CVIR
    assert list(mld.labelsets.items()) == sorted(strings.items(), key=lambda item: item[::-1])


def test_zero_rows(emotions):
    empty = emotions[:0]
    summary = empty.summary()
    assert summary.dropna().to_dict() == {
        "num_attributes": 78,
        "num_instances": 0,
        "num_inputs": 72,
        "num_labels": 6,
        "tcs": 0,
    }
    assert empty.labels["count"].tolist() == [0] * 6
    assert empty.labelsets.empty
    assert empty.instances.shape == (0, 2)
    assert empty.dataset.shape == (0, 78)
    assert empty.to_xy()[0].shape == (0, 72)
    assert empty.transform("LP").shape == (0, 73)
    assert "SCUMBLE NA" in repr(empty.concurrence_report())
    assert empty + emotions == emotions


def test_one_label():
    measures = from_labels([[1], [0], [1]]).measures
    assert (measures.meanIR, measures.scumble, measures.num_labelsets) == (1, 0, 2)
    assert math.isnan(measures.scumble_cv)
    assert math.isnan(measures.CVIR)


def test_an_absent_label_counts_as_zero_and_is_pointed_out():
    mld = from_labels([[1, 0, 1], [1, 0, 0]], ["a", "never", "c"])
    assert mld.labels["IRLbl"].tolist() == [1, 0, 2]
    with pytest.warns(pymldr.AbsentLabelsWarning, match="'never'") as caught:
        assert mld.summary()["meanIR"] == 1
    assert caught[0].filename == __file__
    assert mld.drop(labels=mld.absent_labels).summary()["meanIR"] == 1.5


def test_imbalance_is_missing_when_no_label_occurs():
    mld = from_labels([[0, 0], [0, 0]])
    assert mld.labels["IRLbl"].isna().all()
    assert math.isnan(mld.measures.meanIR)
    assert mld.measures.scumble == 0


def test_scumble_neither_overflows_nor_strays_from_zero():
    Y = np.zeros((50, 3000), dtype=int)
    Y[:, 0] = Y[0] = 1
    assert from_labels(Y).instances["SCUMBLE"][0] == pytest.approx(1 - 50 ** (2999 / 3000) / ((2999 * 50 + 1) / 3000))
    assert from_labels([[0, 1, 1, 1]] * 3 + [[1, 0, 0, 0]] * 7).measures.scumble == 0


def test_thousands_of_labels_stay_sparse():
    Y = sparse.eye_array(30_000, format="csr")
    mld = MLD.from_arrays(Y, Y)
    assert (mld.measures.num_labelsets, mld.measures.cardinality) == (30_000, 1)
    X, labels = mld["y29999 == 1"].to_xy(sparse_labels=True)
    assert X.indices.tolist() == labels.indices.tolist() == [29_999]


def test_labelsets_survive_a_hash_collision(monkeypatch):
    honest = labelsets._hash_rows
    monkeypatch.setattr(labelsets, "_hash_rows", lambda labels, seed: honest(labels, seed) * np.uint64(seed > 0))
    assert from_labels([[1, 0], [0, 1], [1, 0]]).labelsets.to_dict() == {"01": 1, "10": 2}

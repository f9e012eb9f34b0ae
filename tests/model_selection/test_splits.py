import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import KFold

from pymldr import model_selection as ms
from pymldr.model_selection import stratification
from tests.support import from_labels, random_labels

KFOLDS = [
    ms.IterativeStratifiedKFold,
    ms.LabelsetStratifiedKFold,
    lambda n, **o: ms.IterativeStratifiedKFold(n, order=2, **o),
]


def held_out(splitter, Y, groups=None):
    return [test.tolist() for _, test in splitter.split(Y, Y, groups)]


def deviation(Y, tests):
    return np.mean([np.abs(Y[test].mean(axis=0) - Y.mean(axis=0)) for test in tests])


@pytest.mark.parametrize("make", KFOLDS)
@pytest.mark.parametrize("seed", range(6))
def test_folds_are_an_even_partition(make, seed):
    Y = random_labels(seed, 11 + 9 * seed, 1 + 2 * seed)
    tests = held_out(make(4, random_state=seed), Y)
    assert sorted(row for test in tests for row in test) == list(range(len(Y)))
    assert np.ptp([len(test) for test in tests]) <= 1
    assert tests == held_out(make(4, random_state=seed), sparse.csr_matrix(Y))
    assert tests != held_out(make(4, random_state=seed + 1), Y)


def test_labels_are_spread_as_evenly_as_whole_numbers_allow(birds, emotions):
    for mld in (birds, emotions):
        Y = mld.to_xy()[1]
        tests = [test for _, test in ms.IterativeStratifiedKFold(random_state=0).split(mld)]
        assert np.ptp([Y[test].sum(axis=0) for test in tests], axis=0).mean() <= 1.1
        assert deviation(Y, tests) < deviation(Y, held_out(KFold(shuffle=True, random_state=0), Y)) / 3


def test_the_second_order_keeps_pairs_better(birds):
    Y = birds.to_xy()[1]
    pairs = (Y[:, :, None] * Y[:, None, :]).reshape(len(Y), -1)
    first, second = (held_out(ms.IterativeStratifiedKFold(order=order, random_state=0), Y) for order in (1, 2))
    assert deviation(pairs, second) < 0.9 * deviation(pairs, first)


def test_labelsets_and_classes_are_spread_evenly(emotions):
    classes = emotions.transform("LP")["classLabel"]
    for y in (emotions.to_xy()[1], classes):
        counts = [
            classes.iloc[test].value_counts().reindex(classes.unique(), fill_value=0)
            for test in held_out(ms.LabelsetStratifiedKFold(random_state=0), y)
        ]
        assert np.ptp(counts, axis=0).max() == 1


@pytest.mark.parametrize(
    ("splitter", "count", "size"),
    [
        (ms.RepeatedIterativeStratifiedKFold(3, n_repeats=2, random_state=0), 6, 20),
        (ms.RepeatedLabelsetStratifiedKFold(3, n_repeats=2, random_state=0), 6, 20),
        (ms.IterativeStratifiedShuffleSplit(4, test_size=0.1, random_state=0), 4, 6),
        (ms.LabelsetStratifiedShuffleSplit(4, test_size=0.25, random_state=0), 4, 15),
    ],
)
def test_repeated_and_shuffled(splitter, count, size):
    tests = held_out(splitter, random_labels(0))
    assert splitter.get_n_splits() == len(set(map(tuple, tests))) == count
    assert {len(test) for test in tests} == {size}


@pytest.mark.parametrize("make", KFOLDS)
@pytest.mark.parametrize("seed", range(5))
def test_a_group_is_never_divided(make, seed):
    Y = random_labels(seed, 200)
    groups = np.random.default_rng(seed).zipf(1.3 + seed, 200).astype(str)
    groups[:4] = list("abcd")
    tests = held_out(make(4, random_state=0), Y, groups)
    assert all(tests)
    assert sum(len(set(groups[test])) for test in tests) == len(set(groups))


def test_split_and_its_report(birds):
    parts = ms.split(birds, [0.7, 0.15, 0.15], random_state=0)
    assert [len(part) for part in parts] == [451, 97, 97]
    assert (parts[0] + parts[1] + parts[2]).labelsets.equals(birds.labelsets)
    assert ms.split_report(parts).parts["max_deviation"].max() < 0.01
    train, test = ms.split(birds, [545, 100], groups="location", random_state=0)
    assert not set(train.dataset["location"]) & set(test.dataset["location"])
    assert 50 < len(test) < 150


def test_the_report_names_what_a_part_lacks():
    mld = from_labels([[1, 1, 0], [1, 0, 0], [0, 0, 0], [1, 0, 0]], ["a", "rare", "never"])
    report = ms.split_report({"train": mld[:2], "test": mld[2:]})
    assert report.lacking == {"train": [], "test": ["rare"]}
    assert report.shares.loc["a"].to_dict() == {"all": 0.75, "train": 1, "test": 0.5}
    assert "test lacks 1 label: 'rare'." in repr(report)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sizes": [0.5, 0.4]}, "add up to 1"),
        ({"sizes": 0.2}, "two or more"),
        ({"method": "best"}, "'iterative'"),
        ({"groups": [1, 2]}, "each of the 593"),
        ({"groups": [1] * 593}, "2 parts of 1 group"),
        ({"groups": [None] + [1] * 592}, "row 0 has no group"),
    ],
)
def test_errors(emotions, options, words):
    with pytest.raises(ValueError, match=words):
        ms.split(emotions, **options)


@pytest.mark.parametrize("seed", range(20))
def test_the_label_with_the_fewest_rows_left_goes_first(seed):
    rng = np.random.default_rng(seed)
    Y = rng.random((40, seed + 1)) < rng.random(seed + 1) / 3
    ranks, waiting, expected = rng.permutation(Y.shape[1]), Y.copy(), []
    while waiting.any():
        label = min(np.flatnonzero(waiting.any(axis=0)), key=lambda each: (waiting[:, each].sum(), ranks[each]))
        taken = np.flatnonzero(waiting[:, label])
        expected += [(row, label) for row in taken]
        waiting[taken] = False

    rows, columns = sparse.csr_array(Y), sparse.csc_array(Y)
    tree, (reasons, turns) = np.tile(Y.sum(axis=0) * len(ranks) + ranks, 2), np.full((2, 40), -1)
    n_taken = stratification._take_turns.py_func(
        (rows.indptr, rows.indices, rows.data), (columns.indptr, columns.indices), tree, ranks.argsort(), reasons, turns
    )
    assert [(row, reasons[row]) for row in turns[:n_taken]] == expected


FIRST_SPLIT = """
import pymldr
from numba.core import event
from pymldr.model_selection import split
with event.install_recorder("numba:compile") as recorder:
    for method in ("iterative", "second_order", "labelset", "random"):
        split(pymldr.load("emotions"), method=method, random_state=0)
for _, each in recorder.buffer:
    if each.is_start:
        print(each.data["dispatcher"].py_func.__module__)
"""


def test_a_first_split_compiles_three_loops_and_no_library_code(tmp_path):
    """Compiling np.diff, heapq and the like takes longer than a short time budget of AutoEnsemble."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    compiled = subprocess.check_output([sys.executable, "-c", FIRST_SPLIT], env=environment, text=True).split()
    assert compiled.count(stratification.__name__) == 3
    assert not [name for name in compiled if any(word in name for word in ("arraymath", "heapq", "random"))]

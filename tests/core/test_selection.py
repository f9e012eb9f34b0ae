import numpy as np
import pandas as pd
import pytest

from tests.support import from_labels


@pytest.fixture
def five():
    return from_labels([[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1]], ["a", "b", "c"])


@pytest.mark.parametrize(
    ("key", "rows"),
    [
        ([True, False, True, False, False], [0, 2]),
        (pd.Series([True, None, False, False, True], dtype="boolean"), [0, 4]),
        (pd.Series(pd.arrays.SparseArray([False, True, False, False, False])), [1]),
        ([4, 4, -5], [4, 4, 0]),
        (np.array([3], dtype=np.uint8), [3]),
        (range(1, 3), [1, 2]),
        ({3, 1}, [1, 3]),
        ([0, 1], [0, 1]),
        (-1, [4]),
        ([], []),
        (slice(None, None, -2), [4, 2, 0]),
        (lambda frame: frame["b"] == 1, [1, 2]),
    ],
)
def test_ways_to_choose_rows(five, key, rows):
    assert five[key].dataset["row"].tolist() == rows


@pytest.mark.parametrize(
    ("key", "error", "words"),
    [
        ([True, False], IndexError, "2 values for 5 rows"),
        (pd.Series([True] * 5, index=[4, 3, 2, 1, 0]), IndexError, "to_numpy"),
        (pd.Series([True] * 5, index=range(1, 6)), IndexError, "index"),
        (pd.Series([1, 0, 1, 0, 1]), TypeError, "== 1"),
        (np.array([1.0, 0, 1, 0, 1]), TypeError, "== 1"),
        (pd.Series(list("10101"), dtype="category"), TypeError, "== 1"),
        ("a", TypeError, r"mld.dataset\['a'\]"),
        (["a", "b"], TypeError, "whole numbers"),
        ([1.5], TypeError, "whole numbers"),
        (5, IndexError, "count from 0"),
        (None, TypeError, "whole numbers"),
        (np.ones((5, 2), dtype=bool), TypeError, "any"),
        ((0, 1, 2), TypeError, "list"),
        ((slice(None), "d"), KeyError, "no label 'd'"),
        ((slice(None), "A"), KeyError, "did you mean 'a'"),
        ((slice(None), ["a", 0]), ValueError, "twice"),
        ((slice(None), []), ValueError, "at least one label"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(five, key, error, words):
    with pytest.raises(error, match=words):
        five[key]


def test_take_is_always_positions(five):
    assert five.take([1, 0, 1, 0, 1]).dataset["row"].tolist() == [1, 0, 1, 0, 1]


def test_a_shuffle_of_two_rows_is_positions(five):
    assert five[:2][np.array([1, 0])].dataset["row"].tolist() == [1, 0]


def test_labels_come_in_the_order_asked_for(five):
    chosen = five[1:, ["c", "a"]]
    assert chosen.dataset.to_dict("list") == {"row": [1, 2, 3, 4], "c": [0, 0, 1, 1], "a": [0, 1, 0, 1]}
    assert five[1:, [-1, 0]] == chosen
    assert five[:, five.labels["count"] > 2].label_names == ["a"]


def test_a_subset_keeps_the_schema_and_has_its_own_measures(tickets):
    subset = tickets[[0, 3]]
    assert subset.name == "tickets"
    assert subset.same_structure(tickets)
    assert subset.attributes["team"] == "{web,app,ops,hr}"
    assert subset.measures.cardinality == 2.5


def test_choosing_and_dropping_columns(tickets, tickets_frame):
    kept = tickets.drop(labels="bug", features=["team", "opened"])
    pd.testing.assert_frame_equal(kept.dataset[["hours", "ui-ux", "body"]], tickets_frame[["hours", "ui-ux", "body"]])
    assert kept.dataset.columns.tolist() == ["hours", "ui-ux", "paid", "body", "urgent"]
    assert kept == tickets.select(labels=[1, 2], features=["hours", "paid", "body"])
    assert tickets.select(features=[]).dataset.columns.tolist() == ["bug", "ui-ux", "urgent"]

"""Rows that are the same, or nearly so, stay on one side of every fold and split that we make."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier

import pymldr
from pymldr import MLD, train
from pymldr.encoding.twins import MIN_LIKENESS, held_together
from pymldr.experiments import compare
from pymldr.model_selection import ThresholdTuner, split


def texts(n_rows, rng, length=14):
    return [" ".join(f"w{word}" for word in rng.choice(3000, length, replace=False)) for _ in range(n_rows)]


def doubled(kind, n_rows=120, seed=0):
    """Rows 2n and 2n + 1 are twins. Their labels are noise, so only a leak can predict them."""
    rng = np.random.default_rng(seed)
    labels = pd.DataFrame((rng.random((n_rows, 3)) < 0.3).repeat(2, axis=0), columns=list("abc"))
    if "text" in kind:
        frame = pd.DataFrame({"body": np.repeat(texts(n_rows, rng), 2)})
        frame.loc[1::2, "body"] = frame["body"][1::2].str.upper() + (" thanks!" if "nearly" in kind else "")
    else:
        numbers = rng.normal(size=(n_rows, 20)).repeat(2, axis=0)
        frame = pd.DataFrame(numbers + ("nearly" in kind) * rng.normal(0, 0.002, numbers.shape)).add_prefix("x")
    return MLD(pd.concat([frame.assign(id=np.arange(2 * n_rows)), labels], axis=1), list("abc"))


KINDS = ["text", "nearly the same text", "numbers", "nearly the same numbers"]


@pytest.mark.parametrize("method", ["iterative", "second_order", "labelset", "random"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_split_never_parts_twins(kind, method):
    parts = split(doubled(kind), [0.6, 0.2, 0.2], method=method, random_state=0)
    pairs = [set(each.dataset["id"] // 2) for each in parts]
    assert sum(map(len, pairs)) == 120
    assert [len(each) for each in parts] == pytest.approx([144, 48, 48], abs=4)


@pytest.mark.parametrize("kind", KINDS)
def test_the_summary_and_the_promises_are_not_flattered(kind):
    model = train(doubled(kind))
    assert model.summary().scores["micro_fmeasure"] < 0.55
    assert any("no better than" in note for note in model.notes)
    with pytest.raises(ValueError, match="cannot be promised"):
        model.predict(doubled(kind, seed=1), precision=0.9)


@pytest.mark.parametrize("kind", ["nearly the same text", "numbers"])
def test_a_study_keeps_them_together_and_obeys_a_splitter_or_a_published_split(kind):
    data, nearest = doubled(kind), KNeighborsClassifier(1)

    def fmeasure(datasets, **options):
        return compare([nearest], datasets, metrics="micro_fmeasure", **options).frame["value"].mean()

    assert fmeasure([data]) < 0.5
    assert fmeasure([data], cv=KFold(5, shuffle=True, random_state=0)) > 0.75
    assert fmeasure({"published": (data[::2], data[1::2])}) == 1
    leaking = train(data, nearest, cv=KFold(5, shuffle=True, random_state=0))
    assert leaking.summary().scores["micro_fmeasure"] > 0.75


def test_arrays_are_looked_at_too():
    X, Y = doubled("numbers").drop(features="id").to_xy()
    assert compare([KNeighborsClassifier(1)], {"xy": (X, Y)}, metrics="micro_fmeasure").frame["value"].mean() < 0.5
    scores = pymldr.classifiers.KernelClassifier(C=100, random_state=0).fit(X, Y).predict_proba(X)
    assert scores.max() < 0.9  # its calibration has found no signal
    tuner = ThresholdTuner(KNeighborsClassifier(2), scoring="micro_fmeasure", strategy="global", random_state=0)
    assert tuner.fit(X, Y).thresholds_.max() <= 0.5


def test_a_review_is_not_fooled_by_a_repeated_mistake():
    rng = np.random.default_rng(0)
    topics = rng.choice(["invoice", "password"], 150)
    frame = pd.DataFrame({"body": topics + " " + np.array(texts(150, rng, 6), object), "tags": topics})
    frame.loc[0, "tags"] = {"invoice": "password", "password": "invoice"}[topics[0]]
    found = pymldr.review(MLD(frame.loc[[0, 0, 0, *frame.index]].reset_index(drop=True), tags="tags"))
    assert set(found.rows.index[:4]) == {0, 1, 2, 3}


@pytest.mark.parametrize("seed", range(4))
def test_against_comparing_all_with_all(seed):
    rng = np.random.default_rng(seed)
    rows = [set(each.split()) for each in texts(150, rng, 20)]
    for row in rows[:100]:
        n_changed = rng.integers(8)
        rows.append({*sorted(row)[n_changed:], *(f"new{word}" for word in rng.choice(10**6, n_changed))})
    codes = held_together(np.array([" ".join(sorted(row)) for row in rows], object))
    pairs = list(itertools.combinations(range(len(rows)), 2))
    likeness = np.array([len(rows[a] & rows[b]) / len(rows[a] | rows[b]) for a, b in pairs])
    are_together = np.array([codes[a] == codes[b] for a, b in pairs])
    assert not are_together[likeness < MIN_LIKENESS].any()
    assert are_together[likeness == 1].all()
    assert are_together[likeness >= MIN_LIKENESS].mean() > 0.9


def test_rows_that_agree_by_luck_are_no_twins():
    rng = np.random.default_rng(0)
    for X in (rng.integers(2, size=(500, 6)), rng.normal(size=(2000, 2)), sparse.csr_array((300, 9))):
        assert len(np.unique(held_together(X))) == X.shape[0]


def test_a_stock_answer_does_not_become_a_fold():
    answers = np.array(["no comment"] * 60 + texts(140, np.random.default_rng(0)), object)
    assert np.bincount(held_together(answers)).max() == 1


def test_twins_join_the_users_groups():
    body = np.array(texts(60, np.random.default_rng(0)), object)
    body[2] = body[0]
    codes = held_together(body, np.arange(60) // 2)
    assert len(set(codes[:4])) == 1
    assert len(set(codes)) == 29

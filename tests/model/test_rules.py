"""Rules and promises, against versions that go row by row."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid

import pymldr
from pymldr.classifiers import BinaryRelevance, LinearClassifier, MLkNN
from pymldr.core.schema import Schema
from pymldr.core.template import Template
from pymldr.model.rules import Rules
from tests.support import tagged_words

NAMES = list("abcdefg")
TEMPLATE = Template(Schema.with_labels_last((), NAMES), {})
PARENTS = {"b": "a", "c": "b", "e": ["d", "a"]}
LINEAGE = {"b": "ab", "c": "abc", "e": "ade"}
GROUPS = [["b", "d", "f"], ["c", "g"]]


def one_by_one(scores, chosen, least, most, lineage, groups):
    """Take the tags best first, each after its ancestors, unless it clashes with one before."""
    taken, chosen = [], set() if least == most else chosen
    for name in sorted(NAMES, key=lambda each: (each not in chosen, -scores[each])):
        wanted = {*(each for each, _ in taken), *lineage.get(name, name)}
        if all(len(wanted.intersection(group)) < 2 for group in groups):
            taken += [(each, name in chosen) for each in lineage.get(name, name) if each not in dict(taken)]
    return {name for place, (name, is_chosen) in enumerate(taken[:most]) if is_chosen or place < least}


@given(st.integers(0, 999), st.integers(0, 3), st.sampled_from([None, 3, 4]), *[st.booleans()] * 3)
def test_rules_equal_a_greedy_choice(seed, least, most, has_parents, has_groups, is_sparse):
    rng = np.random.default_rng(seed)
    scores, chosen = rng.random((6, 7)), rng.random((6, 7)) < 0.4
    options = {"parents": PARENTS if has_parents else None, "exclusive": GROUPS if has_groups else None}
    rules = Rules.of(TEMPLATE, at_least=least, at_most=most, **options)
    found = rules.decisions(*(csr_array(each) if is_sparse else each for each in (chosen, scores))).toarray()
    for row, own in enumerate(found):
        by_name, usual = dict(zip(NAMES, scores[row], strict=True)), set(np.array(NAMES)[chosen[row]])
        expected = one_by_one(by_name, usual, least, most, LINEAGE if has_parents else {}, GROUPS * has_groups)
        assert set(np.array(NAMES)[own]) == expected


@pytest.fixture(scope="module")
def model(emotions):
    return pymldr.train(emotions[::2], BinaryRelevance(), scoring="macro_fmeasure")


def test_top_k_goes_by_score_whatever_the_thresholds(model, emotions):
    found = model.predict(emotions[1::2], top_k=2)
    assert found.tags.tolist() == [row.nlargest(2).index.tolist() for _, row in found.scores.iterrows()]


def test_added_parents_come_by_default():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(90), "tags": rng.choice(["a::b", "a::c", "d::e"], 90)})
    model = pymldr.train(pymldr.MLD(frame, tags="tags").add_parents(separator="::"), MLkNN(3), scoring="macro_recall")

    def orphans(**options):
        return sum(tag.split("::")[0] not in row for row in model.predict(frame, **options).tags for tag in row)

    assert orphans() == orphans(top_k=2) == orphans(recall=0.7) == 0
    assert orphans(top_k=1) == 0 < orphans(parents=False, exclusive=["a", "d"], at_least=4)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"top_k": 0}, "top_k"),
        ({"top_k": 7}, "has 6 labels"),
        ({"top_k": 2, "at_most": 3}, "given twice"),
        ({"at_least": 3, "at_most": 2}, "at least 3 tags and at most 2"),
        ({"recall": 90}, "such as 0.9"),
        ({"recall": 0.9, "precision": 0.9}, "not both"),
        ({"recall": 0.95, "at_most": 1}, r"at most 0\.[34]\d? under these rules"),
        ({"parents": True}, "no hierarchy"),
        ({"parents": {"sad-lonely": "sad"}}, "no label 'sad'"),
        ({"parents": {"sad-lonely": "quiet-still", "quiet-still": "sad-lonely"}}, "own ancestor"),
        ({"parents": {"sad-lonely": "quiet-still"}, "exclusive": ["sad-lonely", "quiet-still"]}, "implies more than"),
        ({"exclusive": "sad-lonely"}, "two or more"),
        ({"topk": 2}, "did you mean 'top_k'"),
        ({"sheet": 1}, "for reading a file"),
    ],
)
def test_refusals(model, emotions, options, words):
    with pytest.raises((ValueError, TypeError, KeyError), match=words):
        model.predict(emotions[:3], **options)


def test_what_needs_scores_or_folds_says_so(emotions):
    class Hard(NearestCentroid):
        predict_proba = decision_function = property()

    with pytest.raises(ValueError, match="gives no scores"):
        pymldr.train(emotions, BinaryRelevance(Hard()), cv=None).predict(emotions, top_k=1)
    with pytest.raises(ValueError, match="inner folds"):
        pymldr.train(emotions, MLkNN(), cv=None).predict(emotions, recall=0.9)
    with pytest.raises(ValueError, match="takes inner folds"):
        pymldr.train(emotions, cv=None)


def noisy(seed, n_rows):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5))
    return pymldr.MLD.from_arrays(X, (X[:, :4] + 0.7 * rng.normal(size=(n_rows, 4)) > [0, 0.5, 1, 1.5]).astype(int))


@pytest.mark.parametrize("rules", [{}, {"at_most": 3}])
def test_promises_hold_on_new_rows(rules):
    test, reached = noisy(99, 3000), []
    truth = test.to_xy()[1]
    for seed in range(8):
        model = pymldr.train(noisy(seed, 400), LogisticRegression())
        wide, sure = (
            model.predict(test, **{kind: 0.85}, **rules).indicators.values for kind in ("recall", "precision")
        )
        recalls = (wide * truth).sum(axis=1)[truth.any(axis=1)] / truth.sum(axis=1)[truth.any(axis=1)]
        reached.append([recalls.mean(), truth[sure > 0].mean()])
    recall, precision = np.mean(reached, axis=0)
    assert 0.84 <= recall <= 0.88
    assert 0.84 <= precision <= 0.92


def test_precision_only_holds_tags_back_and_marks_those_rows():
    model, test = pymldr.train(noisy(0, 1500), LogisticRegression()), noisy(1, 3000)
    usual, sure = model.predict(test), model.predict(test, precision=0.9)
    assert (sure.indicators <= usual.indicators).all(axis=None)
    assert sure.needs_review[(sure.indicators < usual.indicators).any(axis=1)].all()
    assert set(sure.review) == {"", "unsure"}
    assert model.predict(test, precision=0.5).tags.equals(usual.tags)
    left = model.summary().levels.loc[0.9, "rows_left_to_model"]
    assert 1 - sure.needs_review.mean() == pytest.approx(left, abs=0.04)
    truth = test.to_xy()[1]
    assert model.evaluate(test, precision=0.9)["micro_precision"] == pytest.approx(truth[sure.indicators > 0].mean())


@pytest.mark.parametrize("kind", ["recall", "precision"])
def test_a_refusal_names_the_best_level(kind):
    model = pymldr.train(noisy(0, 60), LogisticRegression())
    with pytest.raises(ValueError, match=f"Pass {kind}=0") as refusal:
        model.predict(noisy(1, 4), **{kind: 0.999})
    best = refusal.value.args[0].remedies[0].options[0].value
    assert len(model.predict(noisy(1, 4), **{kind: best})) == 4
    with pytest.raises(ValueError, match="cannot be promised"):
        model.predict(noisy(1, 4), **{kind: best + 0.01})


def test_shuffled_labels_support_no_precision_and_score_at_chance(emotions):
    X, Y = emotions.to_xy()
    summary = pymldr.train(pymldr.MLD.from_arrays(X, np.random.default_rng(0).permutation(Y))).summary()
    assert summary.levels["rows_left_to_model"].isna().all()
    assert summary.scores["micro_precision"] < Y.mean(axis=0).max()


def test_promises_and_rules_on_sparse_scores():
    X, Y = tagged_words(2400, 150, 0)
    mld = pymldr.MLD.from_arrays(X, Y)
    model = pymldr.train(mld[:1800], LinearClassifier())
    assert 0.88 < model.evaluate(mld[1800:], metrics="recall", recall=0.9).item() < 0.97
    assert set(model.predict(mld[1800:], top_k=7).tags.map(len)) == {7}
    with pytest.raises(ValueError, match="only the best 100"):
        model.predict(mld[:2], top_k=120)

import itertools
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.naive_bayes import GaussianNB

import pymldr
from pymldr.checking.review import context, suspects
from pymldr.classifiers import BinaryRelevance, LabelTree, LinearClassifier
from pymldr.encoding import twins


def drawn(rows=1500, labels=6, seed=0):
    """Features, labels, and the true probabilities of those."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 8))
    chances = expit(X @ rng.normal(size=(8, labels)) * 2 - 3)
    return X, (rng.random(chances.shape) < chances).astype(int), chances


def test_planted_mistakes_come_first_each_with_its_repair(found, noisy, clean, wrong):
    assert set(found.rows.index[:4]) == set(wrong)
    assert sorted(found.rows.index) == list(range(len(noisy)))
    assert found.rows["suspicion"].is_monotonic_decreasing
    expected = {(row, "add" if clean.dataset.loc[row, tag] else "remove", tag) for row, tag in wrong.items()}
    assert set(found.suggestions[["row", "action", "tag"]].itertuples(index=False)) == expected
    dropped = found.suggestions.query("action == 'add' and tag == '=1+1'")
    assert "“invoice”" in dropped["why"].item()
    assert "the model suggests 4 changes in 4 of 240 rows" in repr(found)
    assert len(json.loads(json.dumps(found.to_dict()))["suggestions"]) == 4


def test_the_same_for_any_n_jobs_and_nothing_changes(found, noisy):
    before = noisy.dataset
    again = pymldr.review(noisy, n_jobs=2)
    assert again.rows.equals(found.rows)
    assert again.suggestions.equals(found.suggestions)
    assert noisy.dataset.equals(before)


def test_the_scores_are_held_out():
    X, Y, _ = drawn(200)
    folds, learner = KFold(4, shuffle=True, random_state=0), BinaryRelevance(GaussianNB())
    found = pymldr.review(pymldr.MLD.from_arrays(X, Y), GaussianNB(), cv=folds)
    expected = np.zeros(Y.shape)
    for train, test in folds.split(X):
        expected[test] = learner.fit(X[train], Y[train]).predict_proba(X[test])
    np.testing.assert_allclose(found.scores, expected, atol=1e-5)
    np.testing.assert_allclose(found.labels["auc"], roc_auc_score(Y, found.scores, average=None))


def test_a_group_is_never_scored_by_its_own_rows():
    rng = np.random.default_rng(0)
    X, Y, groups = rng.normal(size=(60, 30)), rng.integers(2, size=(60, 3)), np.repeat(range(60), 4)
    mld = pymldr.MLD.from_arrays(X[groups] + rng.normal(0, 0.4, (240, 30)), Y[groups])
    assert pymldr.review(mld, "KNeighborsClassifier").labels["auc"].mean() > 0.8
    assert pymldr.review(mld, "KNeighborsClassifier", group=groups).labels["auc"].mean() < 0.6


def test_a_rows_odds_sum_every_single_mistake():
    """By brute force, from the odds that the context gives to each changed labelset."""
    _, Y, chances = drawn(80, 4)
    known = context.Context(
        sparse.csr_array(Y), sparse.csr_array(Y.shape, dtype=bool), chances, np.random.default_rng(0)
    )

    def odds(row, label, others):
        terms = []
        for other in others:
            peers = np.flatnonzero(Y[:, other] & (np.arange(len(Y)) != row))
            seen, expected = Y[peers, label].sum(), chances[peers, label].sum()
            terms.append(np.log((seen + 1) / (expected + 1) * (len(peers) - expected + 1) / (len(peers) - seen + 1)))
        cell = (row, label, Y[row, label] > 0, chances[row, label], len(others), sum(terms))
        return np.exp(known.log_odds(context.JudgedCells(*(np.array([each]) for each in cell))))[0]

    expected = np.zeros(len(Y))
    for row, own in enumerate(set(np.flatnonzero(each)) for each in Y):
        lacking = set(range(4)) - own
        expected[row] = sum(odds(row, label, own) for label in lacking) / (len(own) + 1)
        for tag in own:
            added = (0.5 / (5 - len(own)) + 0.5 * Y[:, tag].sum() / Y.sum()) / odds(row, tag, own - {tag})
            expected[row] += added * (1 + sum(odds(row, label, own - {tag}) for label in lacking) / len(own))
    np.testing.assert_allclose(suspects.suspects_in(known).of_rows, expected / 27, rtol=1e-4)


def test_it_is_right_at_least_as_often_as_it_says():
    X, clean, chances = drawn(6000)
    rng, Y = np.random.default_rng(1), clean.copy()
    for row in range(600):
        has, lacks = np.flatnonzero(clean[row]), np.flatnonzero(1 - clean[row])
        Y[row, rng.permutation(has)[: row % 3 != 0]] = 0
        Y[row, rng.permutation(lacks)[: row % 3 != 1]] = 1
    table = pymldr.review(mld := pymldr.MLD.from_arrays(X, Y), scores=chances).suggestions
    is_right = (clean != Y)[table["row"], pd.Index(mld.label_names).get_indexer(table["tag"])]
    low, high = (is_right[is_in].mean() for is_in in (table["sure"] < 0.4, table["sure"] >= 0.4))
    assert table["sure"][table["sure"] < 0.4].mean() < low < high
    assert table["sure"][table["sure"] >= 0.4].mean() < high


def test_other_tags_are_evidence_where_features_are_none():
    rng = np.random.default_rng(0)
    Y = rng.integers(2, size=(400, 2))[:, [0, 0, 1]]
    Y[np.flatnonzero(Y[:, 0])[:3], 1] = 0
    mld = pymldr.MLD.from_arrays(rng.random((400, 2)), Y, label_names=["golf", "sport", "news"])
    found = pymldr.review(mld, scores=np.full(Y.shape, 0.5))
    assert average_precision_score(Y[:, 0] != Y[:, 1], found.rows["suspicion"].sort_index()) == 1
    adds = found.suggestions.query("tag == 'sport'")
    assert f"Of {Y[:, 0].sum() - 1} other rows with “golf”, {Y[:, 1].sum()} have it." in adds["why"].iloc[0]
    assert found.same_tags[["tag", "other"]].values.tolist() == [["golf", "sport"]]


def test_own_scores_are_matched_by_name_and_may_be_sparse():
    X, Y, chances = drawn(300)
    mld, chances = pymldr.MLD.from_arrays(X, Y), np.where(chances < 0.01, 0, chances)
    expected = pymldr.review(mld, scores=chances).rows
    frame = pd.DataFrame(chances, columns=mld.label_names)
    assert pymldr.review(mld, scores=frame.iloc[:, ::-1]).rows.equals(expected)
    top = pymldr.review(mld, scores=sparse.csr_matrix(chances)).rows.index[:10]
    assert len(top.intersection(expected.index[:10])) >= 8
    for options, message in [
        ({"scores": frame.iloc[:, 1:]}, "no column for the label"),
        ({"scores": frame.assign(more=0.1)}, "also has 'more'"),
        ({"scores": frame[::-1]}, "sort_index"),
        ({"scores": chances[1:]}, "300 × 6, but is 299 × 6"),
        ({"scores": chances - 0.5}, "must be probabilities"),
        ({"scores": chances, "cv": 3}, "'cv' is for making scores"),
        ({"learner": GaussianNB(), "cv": ShuffleSplit(2)}, "each row just once"),
    ]:
        with pytest.raises(ValueError, match=message):
            pymldr.review(mld, **options)
    with pytest.warns(pymldr.PymldrWarning, match="only 0 and 1"):
        pymldr.review(mld, scores=Y)


@pytest.mark.parametrize(
    ("Y", "message"), [(np.ones((20, 2)), "every label"), (np.zeros((20, 2)), "no row"), (np.eye(4), "only 4 rows")]
)
def test_data_without_evidence(Y, message):
    with pytest.raises(ValueError, match=message):
        pymldr.review(pymldr.MLD.from_arrays(np.arange(len(Y))[:, None] / 3, Y))


@pytest.mark.parametrize("seed", range(12))
def test_any_small_data_gets_a_review_and_no_unknown_cell_a_suggestion(seed, tmp_path):
    rng = np.random.default_rng(seed)
    X, Y = rng.integers(3, size=(rng.integers(10, 60), 3)) * 1.0, rng.random((60, rng.integers(1, 40)))
    Y = np.where(rng.random(Y.shape) < 0.2 * (seed % 2), np.nan, rng.random() ** 2 > Y)[: len(X)]
    Y[:2, 0], X[0, 0] = (0, 1), np.nan
    mld = pymldr.MLD.from_arrays(sparse.csr_array(X) if seed % 3 else X, Y, missing_labels="keep")
    found = pymldr.review(mld, LinearClassifier(), test=mld[:5])
    assert found.rows["suspicion"].between(0, 1).all()
    cells = Y[found.suggestions["row"], pd.Index(mld.label_names).get_indexer(found.suggestions["tag"])]
    assert (cells == (found.suggestions["action"] == "remove")).all()
    for each in found.duplicates.itertuples():
        assert np.nansum(abs(Y[each.row] - Y[each.twin])) > 0
    found.write(tmp_path / "a.xlsx")
    with pytest.warns(pymldr.PymldrWarning, match="no decision"):
        assert mld.apply_review(tmp_path / "a.xlsx")._data.same_content(mld._data)


def test_twins_are_those_that_brute_force_finds():
    rng = np.random.default_rng(0)
    sets = [set(rng.choice(300, rng.integers(10, 40))) | {0, 1, 2} for _ in range(300)]
    sets += [set(sorted(each)[: -rng.integers(1, 6)]) for each in sets[:150]] + sets[:50] + [set()] * 3
    marks, kinds = sparse.csr_array([[word in each for word in range(300)] for each in sets]), rng.integers(3, size=503)
    best = {}
    for a, b in itertools.permutations(range(500), 2):
        if kinds[a] != kinds[b] and (likeness := len(sets[a] & sets[b]) / len(sets[a] | sets[b])) >= twins.MIN_LIKENESS:
            best[a] = max(likeness, best.get(a, 0))
    found = twins.nearest_twins(marks, kinds)
    assert all(each.likeness <= best[each.row] and kinds[each.row] != kinds[each.twin] for each in found.itertuples())
    assert len(found) >= 0.98 * len(best) > 150
    assert set(found.query("likeness == 1")["row"]) == {row for row, likeness in best.items() if likeness == 1}


def test_twins_in_text_and_in_a_test_file(tmp_path):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.choice(500, 12, replace=False)) for _ in range(60)]
    texts[40], texts[41], texts[42] = texts[3].upper() + "!", texts[5] + " extra", texts[6]
    frame = pd.DataFrame(
        {"id": range(100, 160), "body": texts, "tags": ["a"] * 20 + ["b"] * 20 + ["b", "c", "a"] + ["c"] * 17}
    )
    frame.to_csv(tmp_path / "train.csv", index=False)
    frame.iloc[[9, 0]].assign(id=[1, 2], body=["hi " + texts[9], "something else"]).to_csv(
        tmp_path / "test.csv", index=False
    )
    found = pymldr.review(pymldr.read(tmp_path / "train.csv", tags="tags"), test=tmp_path / "test.csv")
    assert sorted(found.duplicates[["row", "twin", "twin_tags"]].values.tolist()) == [[3, 40, "b"], [5, 41, "c"]]
    assert found.shared_rows[["test_row", "row", "likeness"]].values.tolist() == [[0, 9, 12 / 13]]
    assert [each.kind for each in found.findings][:2] == ["shared_rows", "disagreeing_duplicates"]


def test_twins_in_numbers_survive_rounding(emotions):
    X, Y = emotions.to_xy()
    both = (pymldr.MLD.from_arrays(x, y) for x, y in [(X[:500], Y[:500]), (X[490:].round(5), Y[490:])])
    found = pymldr.review(next(both), "GaussianNB", test=next(both))
    assert sorted(found.shared_rows[["test_row", "row"]].values.tolist()) == [[n, 490 + n] for n in range(10)]
    assert found.duplicates.empty


def test_findings_about_whole_tags():
    rng = np.random.default_rng(0)
    topic, coin, luck, urgent = rng.integers([4, 2, 3, 5], size=(600, 4)).T
    words = [["invoice", "bill"], ["parcel", "box"], ["password", "key"], ["crash", "freeze"]]
    body = [
        f"{rng.choice(words[t])} w{n}{' escalated' * int(u == 0)}"
        for n, (t, u) in enumerate(zip(topic, urgent, strict=True))
    ]
    labels = {"billing": (topic == 0) & (coin == 0), "payments": (topic == 0) & (coin == 1), "shipping": topic == 1}
    labels |= {"luck": luck == 0, "urgent": urgent == 0, "bug": topic == 3}
    frame = pd.DataFrame({"body": pd.array(body, "string"), "fix": (topic == 3) * rng.random(600), **labels})
    found = pymldr.review(mld := pymldr.MLD(frame, list(labels)))
    assert {each.kind: set(each.names) for each in found.findings if each.names} == {
        "leak": {"fix"},
        "leaking_words": {"urgent"},
        "same_tags": {"billing", "payments"},
        "unpredictable_tags": {"luck"},
    }
    scope = {"mld": mld, "review": found}
    exec(found["same_tags"].code + "\n" + found["unpredictable_tags"].code, scope)
    assert len(scope["mld"].label_names) == 4


def test_many_rows_and_labels_stay_sparse():
    rng, size = np.random.default_rng(0), 6000
    own = rng.integers(3000, size=size)
    Y = sparse.csr_array((np.ones(size), (range(size), own)), (size, 3000))
    mld, learner = pymldr.MLD.from_arrays(Y, Y), LabelTree()
    pymldr.review(mld[:200], learner, cv=2)  # compiles
    tracemalloc.start()
    found = pymldr.review(mld, learner, cv=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sparse.issparse(found.scores)
    assert peak < size * 3000 * 8 / 2

"""MLDA's measures, against SciPy and a worked example."""

import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import jaccard

import pymldr
from pymldr.plots import DependenceDisplay, UpSetDisplay
from tests.support import from_labels, random_labels


def test_a_worked_example():
    mld = from_labels([[1, 1, 0], [1, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [0, 0, 0], [0, 0, 0], [0, 0, 0]])
    entropies = [1, 3 - 7 / 8 * np.log2(7), 2 - 3 / 4 * np.log2(3)]
    np.testing.assert_allclose(mld.label_balance, np.transpose([[1, 4, 2], [1, 7, 3], entropies]))
    extra = mld.summary(extended=True).drop(mld.summary().index).to_dict()
    assert extra == pytest.approx(
        {"maxIR": 4, "meanIR_within": 11 / 3, "maxIR_within": 7, "diversity": 5 / 8, "unique_share": 3 / 8}
        | {"mean_entropy": np.mean(entropies), "min_entropy": entropies[1], "max_entropy": 1}
    )


def test_labels_that_never_vary():
    mld = from_labels([[1, 0, 1], [1, 0, 0], [1, 0, 0]])
    assert (mld.measures.meanIR_within, mld.measures.min_entropy, mld.measures.diversity) == (2, 0, 2 / 3)
    assert mld.label_dependence().isna().sum().tolist() == [3, 3, 2]
    assert np.isnan(mld[:0].measures.mean_entropy)
    assert mld[:0].label_pairs().empty


@pytest.mark.parametrize("seed", range(4))
def test_against_scipy(seed):
    Y = random_labels(seed)
    Y = Y[:, Y.std(axis=0) > 0]
    mld = from_labels(Y)
    np.testing.assert_allclose(mld.label_balance["entropy"], stats.bernoulli(Y.mean(axis=0)).entropy() / np.log(2))
    np.testing.assert_allclose(mld.label_dependence(), np.corrcoef(Y.T), atol=1e-12)
    pairs = mld.label_pairs().set_index(["first", "second"])
    tables = {name: mld.label_dependence(name) for name in ("chi2", "jaccard", "conditional")}
    for (a, first), (b, second) in itertools.combinations(zip(mld.label_names, Y.T, strict=True), 2):
        chi2, p, *_ = stats.chi2_contingency(stats.contingency.crosstab(first, second).count, correction=False)
        expected = [chi2, 1 - jaccard(first, second), second[first == 1].mean()]
        assert [table.loc[a, b] for table in tables.values()] == pytest.approx(expected)
        if first @ second:
            row = pairs.loc[a, b][["chi2", "jaccard", "second_given_first", "first_given_second", "p", "count"]]
            assert row.tolist() == pytest.approx([*expected, first[second == 1].mean(), p, first @ second])
    assert len(pairs) == np.count_nonzero(np.triu(Y.T @ Y, 1))
    assert mld.label_pairs(min_count=4)["count"].tolist() == [count for count in pairs["count"] if count >= 4]


def test_side_by_side(emotions, birds):
    table = pymldr.side_by_side([emotions, birds, emotions[:10]], extended=True)
    assert table.index.tolist() == [f"{emotions.name} 1", "birds", f"{emotions.name} 2"]
    assert table["num_instances"].tolist() == [593, 645, 10]
    assert table.loc["birds"].to_dict() == birds.summary(extended=True).to_dict()
    assert pymldr.side_by_side({"a": birds}).shape == (1, len(birds.summary()))


def test_the_heat_map_draws_the_table(emotions):
    display = DependenceDisplay.from_mld(emotions, measure="conditional")
    expected = emotions.label_dependence("conditional", labels=list(display.counts))
    assert display.counts.equals(expected)
    assert display.image_.get_array()[0, 1] == expected.iloc[0, 1]
    with pytest.raises(ValueError, match="did you mean 'jaccard'"):
        emotions.plot("LD", measure="jacard")
    with pytest.raises(ValueError, match="measure does not apply"):
        emotions.plot("LB", measure="phi")


@pytest.mark.parametrize("name", ["emotions", "genbase"])
def test_upset_counts_the_rows_that_have_just_the_dots(request, name):
    mld = request.getfixturevalue(name)
    display = UpSetDisplay.from_mld(mld)
    labels = mld.dataset[display.members.index].to_numpy()
    counts = [(labels == dots).all(axis=1).sum() for dots in display.members.to_numpy().T]
    assert [bar.get_height() for bar in display.bars_] == display.counts.tolist() == counts == sorted(counts)[::-1]

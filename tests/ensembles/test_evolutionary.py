import itertools

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from pymldr import metrics
from pymldr.classifiers import C45Classifier, LabelPowerset
from pymldr.ensembles import EvolutionaryEnsemble, RAkEL
from pymldr.ensembles.evolutionary import estimator, fitness
from pymldr.ensembles.evolutionary.genetics import Genetics, with_elite
from tests.plots.test_plots import assert_legible


@pytest.fixture(scope="module")
def data(emotions):
    X, Y = emotions[:200].to_frames()
    return X.iloc[:, :12], Y


def small(**options):
    return EvolutionaryEnsemble(
        **{"population_size": 10, "n_generations": 6, "validation_size": None, "random_state": 0} | options
    )


def genetics(seed=0, **options):
    settings = {
        "n_labels": 9,
        "n_members": 4,
        "sizes": (3, 3),
        "cover": False,
        "crossover_probability": 0,
        "mutation_probability": 0,
    }
    return Genetics(**settings | options, rng=np.random.default_rng(seed))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("sizes", [(3, 3), (3, 9), (9, 9)])
def test_children_are_always_valid_and_cover_the_labels(seed, sizes):
    rules = genetics(seed, sizes=sizes, cover=True, crossover_probability=0.9, mutation_probability=0.8)
    population = [rules.random_individual() for _ in range(7)]
    for _ in range(10):
        population = rules.children(population, np.arange(7))
        for individual in population:
            assert len(individual) == 4
            assert set().union(*individual) == set(range(9))
            assert all(sizes[0] <= len(set(subset)) == len(subset) <= sizes[1] for subset in individual)


def test_a_mutation_trades_one_label_in_every_member():
    parent = ((0, 1, 2), (6, 7, 8))
    children = genetics(n_members=2, mutation_probability=1).children([parent] * 300, np.zeros(300))
    for child in children:
        assert any(
            all(len(set(a) & set(b)) == 2 for a, b in zip(order, parent, strict=True))
            for order in itertools.permutations(child)
        )
    assert len({subset for child in children for subset in child}) == 2 * 3 * 6


def test_crossover_swaps_one_member_and_tournaments_favour_the_fit():
    good, bad = ((0, 1, 2),) * 4, ((3, 4, 5),) * 4
    population, values = [good, bad] * 500, np.tile([1, 0], 500)
    assert genetics().children(population, values).count(good) == pytest.approx(750, abs=45)
    mixes = [child.count(good[0]) for child in genetics(crossover_probability=1).children(population, values)]
    assert set(mixes) == {0, 1, 3, 4}
    assert mixes.count(1) == mixes.count(3)


def test_the_best_parent_replaces_the_worst_child_only_if_it_beats_them_all():
    assert with_elite(["a", "b"], np.array([1, 5]), ["c", "d"], np.array([4, 2]))[0] == ["c", "b"]
    assert with_elite(["a", "b"], np.array([1, 4]), ["c", "d"], np.array([4, 2]))[0] == ["c", "d"]


@pytest.mark.parametrize("voting", ["majority", "confidence", "weighted"])
@pytest.mark.parametrize("scoring", ["macro_fmeasure", "ranking_loss"])
def test_the_cached_fitness_is_that_of_the_final_model(data, voting, scoring):
    model = small(voting=voting, scoring=scoring, k=(2, 4), estimator=GaussianNB()).fit(*data)
    measured = metrics.scorer(scoring)(model, *data)
    assert model.fitness_ == pytest.approx(abs(measured), abs=0.01 if voting == "confidence" else 1e-12)
    assert (np.sign(measured) * model.history_["best"]).is_monotonic_increasing
    assert len({len(subset) for subset in model.subsets_}) > 1


def test_weighted_votes_match_a_brute_force_version(data):
    X, Y = data
    model = small(voting="weighted").fit(X, Y)
    sums, weights = np.zeros(Y.shape), np.zeros(6)
    for subset in map(list, model.subsets_):
        votes = LabelPowerset(C45Classifier()).fit(X, Y.iloc[:, subset]).predict(X)
        f = metrics.evaluate_labels(Y.iloc[:, subset], votes)["fmeasure"].to_numpy()
        sums[:, subset] += votes * f
        weights[subset] += f
    np.testing.assert_allclose(model.predict_proba(X), sums / weights)


def test_it_finds_the_best_ensemble_of_a_small_space(data):
    X, Y = data[0], data[1].to_numpy()[:, :4]
    best = 0
    for first in ([0, 1], [0, 2], [0, 3]):
        parts = first, sorted({0, 1, 2, 3} - set(first))
        predicted = np.hstack([LabelPowerset(C45Classifier()).fit(X, Y[:, part]).predict(X) for part in parts])
        best = max(best, metrics.macro_fmeasure(Y[:, np.concatenate(parts)], predicted))
    model = small(k=2, n_estimators=2).fit(X, Y)
    assert model.fitness_ == pytest.approx(best)
    assert model.history_["members"].iloc[-1] == 6


def test_a_full_cache_changes_nothing_but_the_work(data, monkeypatch):
    options = {"n_estimators": 3, "population_size": 3, "mutation_probability": 1, "n_generations": 20}
    roomy = small(**options).fit(*data)
    monkeypatch.setattr(fitness, "_MOST_CACHED_BYTES", 2000)
    cramped = small(**options).fit(*data)
    assert cramped.subsets_ == roomy.subsets_
    assert cramped.history_["members"].iloc[-1] > roomy.history_["members"].iloc[-1]
    assert len(cramped._members) <= 3


def test_held_out_fitness_is_lower_and_the_model_is_refitted(data):
    model = small(validation_size=0.3).fit(*data)
    assert model.fitness_ < 0.8 < metrics.scorer("macro_fmeasure")(model, *data)


def test_patience_and_the_time_budget(data, monkeypatch, capsys):
    history = small(n_generations=500, patience=3, progress=True).fit(*data).history_
    assert history["best"].idxmax() == len(history) - 4
    assert "generation" in capsys.readouterr().err
    ticks = itertools.count()
    monkeypatch.setattr(estimator._Clock, "elapsed", lambda _: next(ticks) / 10)
    history = small(n_generations=500, time_budget=20).fit(*data).history_
    assert 18 < history["seconds"].iloc[-1] < 20.5
    assert len(small(time_budget=0.01).fit(*data).history_) == 1


def test_rakels_shared_trees_are_ordinary_ones(birds):
    X, Y = birds[:300, :3].to_frames()
    np.testing.assert_array_equal(RAkEL().fit(X, Y).predict(X), LabelPowerset(C45Classifier()).fit(X, Y).predict(X))


def test_plots(data):
    model = small().fit(*data)
    history, subsets = model.plot_history(), model.plot_subsets()
    assert history.lines[0].get_ydata().tolist() == model.history_["best"].tolist()
    assert sum(len(line.get_ydata()) for line in subsets.lines) == 36
    assert {text.get_text().split()[0] for text in subsets.get_yticklabels()} == set(data[1].columns)
    assert_legible(history)
    assert_legible(subsets)

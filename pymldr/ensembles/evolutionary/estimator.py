"""The search, as a scikit-learn classifier."""

import math
import time
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from pymldr.core.docstrings import borrowing
from pymldr.ensembles.evolutionary.fitness import Fitness, FitnessData
from pymldr.ensembles.evolutionary.genetics import Genetics, Individual, with_elite
from pymldr.ensembles.subset_ensemble import SubsetEnsemble
from pymldr.ensembles.voting import VOTING, Voting
from pymldr.learning.base import WithInnerFolds
from pymldr.learning.features import take_rows
from pymldr.learning.parallel import Workers
from pymldr.learning.parameters import BOOLEAN, NONE, POSITIVE, SHARE, Rule, between, one_of, whole
from pymldr.learning.seeding import draw_seed
from pymldr.metrics.scoring import scoring_metric
from pymldr.model_selection.folds import make_parts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RANGE = Rule(
    "a range such as (2, 5)",
    lambda k: isinstance(k, tuple | list) and len(k) == 2 and all(map(whole(1).holds, k)) and k[0] <= k[1],
)


@borrowing()
class EvolutionaryEnsemble(WithInnerFolds, SubsetEnsemble):
    """RAkEL with the label subsets chosen by a genetic algorithm (Moyano et al.).

    An individual is a whole ensemble. Parents win tournaments of two; a pair swaps one member; a mutant trades one
    label in every member; and the best parent survives if no child beats it.

    Parameters
    ----------
    k : int or (int, int), default=3
        The labels of each member, or the least and the most, as in ``(2, 5)``.
    population_size : int, default=100
        The individuals of a generation. This and the next three are by default the paper's.
    n_generations : int, default=50
        The generations after the first.
    crossover_probability : float, default=0.9
        The chance that a pair of parents swaps a member.
    mutation_probability : float, default=0.2
        The chance that a child mutates.
    scoring : str or scorer, default="macro_fmeasure"
        The fitness: a metric's name, or a `pymldr.metrics.scorer`.
    validation_size : float, optional
        The share of the rows held out to measure fitness; the best ensemble is then refitted on all. With None, fitness
        is measured on the training rows.
    voting : {"soft", "hard", "weighted"}, default="majority"
        As in `RAkEL`, or the members' predictions weighted by their F-measure for the label on the fitness rows.
    time_budget : float, optional
        Seconds after which to stop, the last fit included. One individual is always scored. Where it cuts the search
        short, the result depends on the machine.
    patience : int, optional
        Stop after so many generations without a better individual.

    Attributes
    ----------
    subsets_ : list of tuples
        The label positions of each member.
    fitness_ : float
        The metric of the chosen ensemble on the fitness rows.
    history_ : DataFrame
        By generation, from 0: the best and the mean fitness, and the members fitted and seconds spent so far.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.ensembles.EvolutionaryEnsemble(population_size=10, n_generations=5, random_state=0)
    >>> len(model.fit(X[::2], Y[::2]).subsets_)
    12
    >>> model.plot_history().figure.savefig("history.png")
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "k": whole(1) | _RANGE,
        "n_estimators": NONE | whole(1),
        "population_size": whole(2),
        "n_generations": whole(0),
        "crossover_probability": SHARE,
        "mutation_probability": SHARE,
        "validation_size": NONE | between(0, 0.9, above=True),
        "cover": BOOLEAN,
        "voting": VOTING | one_of("weighted"),
        "time_budget": NONE | POSITIVE,
        "patience": NONE | whole(1),
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        k: int | tuple[int, int] = 3,
        n_estimators: int | None = None,
        population_size: int = 100,
        n_generations: int = 50,
        crossover_probability: float = 0.9,
        mutation_probability: float = 0.2,
        scoring: Any = "macro_fmeasure",
        validation_size: float | None = None,
        cover: bool = True,
        voting: Voting | Literal["weighted"] = "majority",
        threshold: float = 0.5,
        time_budget: float | None = None,
        patience: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.estimator = estimator
        self.k = k
        self.n_estimators = n_estimators
        self.population_size = population_size
        self.n_generations = n_generations
        self.crossover_probability = crossover_probability
        self.mutation_probability = mutation_probability
        self.scoring = scoring
        self.validation_size = validation_size
        self.cover = cover
        self.voting = voting
        self.threshold = threshold
        self.time_budget = time_budget
        self.patience = patience
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    @borrowing()
    def plot_history(self, *, ax: "Axes | None" = None, title: str = "Fitness by generation") -> "Axes":
        """Draw the best and the mean fitness by generation.

        Returns
        -------
        Axes
        """
        from pymldr.ensembles.subset_plots import draw_history

        check_is_fitted(self)
        return draw_history(self.history_, scoring_metric(self.scoring)[0].name, ax, title)

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        clock = _Clock(self.time_budget)
        metric, options = scoring_metric(self.scoring)
        n_labels = Y.shape[1]
        least, most = (min(int(size), n_labels) for size in np.broadcast_to(self.k, 2))
        n_members = self.n_estimators or 2 * n_labels
        self._check_cover(n_members, least, n_labels)
        probabilities = self.crossover_probability, self.mutation_probability
        genetics = Genetics(n_labels, n_members, (least, most), self.cover, *probabilities, rng)
        trial = self._trial(X, Y, rng)
        with Workers((trial,), self.n_jobs, threads=self._prefers_threads()) as workers:
            fitness = Fitness(trial, workers, metric, options, self.threshold)
            best = self._evolve(genetics, fitness, clock, metric.sign)
            self.subsets_, self.fitness_ = list(best), float(metric.sign * fitness.of([best])[0])
            weights = fitness.weights(best)
        self._fit_members(X, Y, trial.seed)
        self._weights = weights

    def _trial(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> FitnessData:
        if self.validation_size is None or len(Y) < 2:
            return FitnessData(X, Y, X, Y, self._base(), draw_seed(rng), self.voting)
        parts = make_parts(np.array([1 - self.validation_size, self.validation_size]), self._examples, "iterative", rng)
        train, judged = np.flatnonzero(parts == 0), np.flatnonzero(parts == 1)
        return FitnessData(
            take_rows(X, train), Y[train], take_rows(X, judged), Y[judged], self._base(), draw_seed(rng), self.voting
        )

    def _evolve(self, genetics: Genetics, fitness: Fitness, clock: "_Clock", sign: int) -> Individual:
        population, values = clock.scored([genetics.random_individual() for _ in range(self.population_size)], fitness)
        best, best_value, best_generation, history = population[0], -math.inf, 0, []
        with tqdm(range(self.n_generations + 1), disable=not self.progress, unit="generation") as bar:
            for generation in bar:
                if generation:
                    population, values = with_elite(
                        population, values, *clock.scored(genetics.children(population, values), fitness)
                    )
                if values.max() > best_value:
                    best, best_value, best_generation = population[values.argmax()], values.max(), generation
                history.append((sign * best_value, sign * values.mean(), fitness.n_fitted, clock.elapsed()))
                bar.set_postfix(best=f"{sign * best_value:.4f}", refresh=False)
                if clock.is_up or generation - best_generation >= (self.patience or math.inf):
                    break
        self.history_ = pd.DataFrame(history, columns=["best", "mean", "members", "seconds"]).rename_axis("generation")
        return best


class _Clock:
    def __init__(self, budget: float | None) -> None:
        self._budget, self._start, self._fitting = budget, time.perf_counter(), 0.0
        self.is_up = False

    def elapsed(self) -> float:
        return time.perf_counter() - self._start

    def scored(self, individuals: list[Individual], fitness: Fitness) -> tuple[list[Individual], np.ndarray]:
        """As many of the individuals as there is time for, and their fitness."""
        if self._budget is None:
            return individuals, fitness.of(individuals)
        values: list[float] = []
        while len(values) < len(individuals) and not self.is_up:
            before, fitted = self.elapsed(), fitness.n_fitted
            values.extend(fitness.of([individuals[len(values)]]))
            self._fitting += (self.elapsed() - before) * (fitness.n_fitted > fitted)
            # Leave room for one more individual and for the last fit, which has more rows.
            one_ensemble = self._fitting / fitness.n_fitted * len(set(individuals[0]))
            self.is_up = self.elapsed() + 2 * one_ensemble > self._budget
        return individuals[: len(values)], np.array(values)

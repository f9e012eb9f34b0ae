"""AutoEnsemble as a scikit-learn classifier."""

import copy
import hashlib
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from pymldr.auto import summary
from pymldr.auto.combination import Candidate, Combination, chosen
from pymldr.auto.ensemble import Ensemble
from pymldr.auto.member import FittedMember
from pymldr.auto.objective import Objective
from pymldr.auto.opening import Opening
from pymldr.auto.schedule import Schedule
from pymldr.auto.search import Search, Trial, refit_job
from pymldr.auto.selection import START, Selector, distinct
from pymldr.auto.space import SearchSpace, check_names
from pymldr.auto.table import Compactor, SearchTable
from pymldr.auto.tasks import Problem, quietly, splits_of
from pymldr.core.arrays import Matrix, dense
from pymldr.core.docstrings import borrowing
from pymldr.core.errors import PymldrWarning, show, warn
from pymldr.core.extras import require_extra
from pymldr.ensembles import diversity
from pymldr.ensembles.fusion import Average
from pymldr.learning.base import checked_classes, checked_truth
from pymldr.learning.features import InputKind, checked_features, input_kind
from pymldr.learning.parallel import one_blas_thread
from pymldr.learning.parameters import ESTIMATOR, FOLDS, NONE, POSITIVE, Rule, check_parameters, one_of, whole
from pymldr.learning.sandbox import StoppableWorkers
from pymldr.learning.seeding import draw_seed, generator
from pymldr.learning.state import WithPlainState
from pymldr.metrics.inputs import NamedLabels, label_names_of
from pymldr.metrics.outputs import Use

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_USUAL_BUDGET = 60
_LAST_MOMENT = 1.08  # of the budget, when members that are still refitting are given up
_PLACE_OF_START = 1  # among the candidates
_ALGORITHMS = Rule(
    "a list of algorithms' names and classifiers",
    lambda v: isinstance(v, list | tuple) and len(v) > 0 and all(isinstance(e, str) or ESTIMATOR.holds(e) for e in v),
)


@borrowing()
class AutoEnsemble(WithPlainState, ClassifierMixin, BaseEstimator):
    """Finds a strong, diverse ensemble for labels or classes (after Voggesberger et al. 2023, 2025).

    It starts from the learner that `pymldr.train` chooses. It then tries many learners and data treatments, selects
    members by their held-out predictions, and chooses how to fuse them. It keeps its start unless it finds better.
    X may be a raw frame, with categories, text and missing values. It needs the extra ``auto``.

    Parameters
    ----------
    time_budget : float, optional
        Seconds for the whole fit. 60 if neither this nor `n_trials` is given. The start is fitted however short it is,
        and a warning says so if no time was left to search.
    n_trials : int, optional
        How many configurations to try. Without a `time_budget`, the same `random_state` then gives the same model.
    scoring : str or scorer, default="macro_fmeasure"
        What to optimise: a name from `pymldr.metrics.list_metrics`, or a `pymldr.metrics.scorer`. For classes it is
        "accuracy", a macro metric or, for two classes, one of the greater class such as "auc".
    algorithms : list, optional
        A list of names as on the leaderboard, and of your own classifiers. "all" stands for all of ours, and without it
        there is no start.
    cv : int or splitter, optional
        The number of stratified folds, or a splitter. By default it depends on the number of rows, and kernel ridge and
        forests score each row by leaving it out.
    max_size : int, default=30
        The most members.
    diversity : str, default="double_fault"
        What the clustering measures, as in `pymldr.ensembles.diversity.distances`.

    Attributes
    ----------
    leaderboard_ : DataFrame
        Every trial, best first: its score, status, seconds, weight in the ensemble, and settings.
    ensembles_ : DataFrame
        Every selection and fusion that was cross-validated, best first.
    held_out_scores_ : dict
        By trial, its calibrated scores for the training rows ``held_out_rows_``, from fits without them.
    searched_labels_ : array or None
        None, or where rows × labels are too many, the positions of the commonest labels. Only they are searched for,
        and the attributes above are of them. The others keep the start's scores.
    fusion_ : Fusion
        The fitted method from `pymldr.ensembles.fusion`.
    thresholds_ : array
        For each label, the least score that is predicted. For classes, the class with the largest ratio of score to
        threshold is predicted.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.ensembles.AutoEnsemble(n_trials=3, random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.7
    >>> story = model.describe()
    >>> plots = model.plot_diversity(), model.plot_sizes()
    >>> single = model.alternative(model.ensembles_.query("selection == 'single'").index[0], X[::2], Y[::2])
    """

    _tunes_thresholds = _takes_sparse_labels = True
    _rules: ClassVar[dict[str, Rule]] = {
        "time_budget": NONE | Rule("a number of seconds above 0", lambda v: POSITIVE.holds(v) and np.isfinite(v)),
        "n_trials": NONE | whole(1),
        "algorithms": NONE | _ALGORITHMS,
        "cv": NONE | FOLDS,
        "max_size": whole(1),
        "diversity": one_of(*diversity.DISTANCES),
    }

    def __init__(
        self,
        *,
        time_budget: float | None = None,
        n_trials: int | None = None,
        scoring: Any = "macro_fmeasure",
        algorithms: Any = None,
        cv: Any = None,
        max_size: int = 30,
        diversity: diversity.Distance = "double_fault",
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.time_budget = time_budget
        self.n_trials = n_trials
        self.scoring = scoring
        self.algorithms = algorithms
        self.cv = cv
        self.max_size = max_size
        self.diversity = diversity
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    @borrowing()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search, select and fuse. Ctrl-C ends the search, and the ensemble is made from the trials so far.

        Parameters
        ----------
        y : array, sparse matrix or DataFrame
            A 0/1 table of labels, or a class for each row.
        groups : array, optional
            Rows with the same value share a fold.

        Returns
        -------
        self
        """
        start = time.monotonic()
        check_parameters(self)
        check_names(self.algorithms or ())
        require_extra("auto", "AutoEnsemble", "optuna", "cloudpickle")
        X = checked_features(self, X, reset=True)
        truth = self._truth(X, y)
        objective = Objective.of(self.scoring, self.classes_.ndim == 2, truth.shape[1])
        self._compactor, rng = Compactor(X), generator(self.random_state)
        groups, encoded = None if groups is None else np.asarray(groups), self._compactor(X)
        splits = splits_of(encoded, self._strata(truth), self.cv, groups, draw_seed(rng))
        budget = _USUAL_BUDGET if self.time_budget is None and self.n_trials is None else self.time_budget
        self._objective, self._digest = objective, _digest(encoded, truth)
        may_start = self.algorithms is None or "all" in self.algorithms
        with (
            _progress_bar(budget or self.n_trials, self.progress) as bar,
            one_blas_thread,
            threadpool_limits(1, "openmp"),
        ):

            def run(*, with_start: bool) -> None:
                span, has_words = (start, start + (budget or np.inf)), self._compactor.has_words
                options: Any = {"has_words": has_words, "span": span, "seed": draw_seed(rng), "n_jobs": self.n_jobs}
                self._opening = Opening(encoded, truth, groups, splits, objective, **options) if with_start else None
                own = splits if self._opening is None else self._opening.splits
                problem = Problem.of(self._table(X, encoded, truth), objective, own, self.cv, groups, rng)
                self._all_truth = truth[problem.held_out]
                with StoppableWorkers((problem,), self.n_jobs, timed=budget is not None) as workers:
                    self._search(problem, Schedule(workers, budget, start, bar), rng)

            try:
                run(with_start=may_start)
            except TimeoutError:
                run(with_start=True)
            bar.set_description("Done")
            bar.update(bar.total - bar.n)
        self._seconds = time.monotonic() - start
        if budget and self._opening is not None and len(self.held_out_scores_) == 1 and not self._was_interrupted:
            cause = (
                f"AutoEnsemble: {budget:g} s were too short to search, so it keeps its start, {self._opening.choice}."
            )
            warn(f"{cause} Give it more time to find better.", PymldrWarning)
        return self

    @borrowing()
    def predict_proba(self, X: Any) -> np.ndarray:
        """Score each label or class.

        Returns
        -------
        array
            With the usual fusion, an average, these are calibrated probabilities.
        """
        return dense(self._scores(X))

    @borrowing()
    def predict(self, X: Any) -> np.ndarray:
        """Decide at the thresholds that suit `scoring`.

        Returns
        -------
        array
            Classes, or 0 and 1 as instances × labels.
        """
        scores = self._scores(X)
        predicted = dense(self._objective.decide(scores, self.thresholds_))
        return predicted.astype(np.int64) if self.classes_.ndim == 2 else self.classes_[predicted.argmax(axis=1)]

    def describe(self) -> str:
        """Say what was tried and what was chosen, in plain words.

        Returns
        -------
        str
        """
        check_is_fitted(self, "fusion_")
        text = summary.description(
            self._trials, self._candidates, self._chosen, self._ensemble, self._seconds, self._was_interrupted
        )
        if self.searched_labels_ is None:
            return text
        scope = f"All this is of the {len(self.searched_labels_):,} commonest labels."
        return f"{text}\n{scope} The others keep the start's scores."

    @borrowing(fit)
    def alternative(self, ensemble: int, X: Any, y: Any) -> Self:
        """Make a fitted copy that uses another ensemble, such as a smaller one. It needs the X and y of `fit`.

        Parameters
        ----------
        ensemble : int
            Its index in ``ensembles_``.

        Returns
        -------
        AutoEnsemble
        """
        self._check_has_trials()
        if ensemble not in self.ensembles_.index:
            raise ValueError(f"there is no ensemble {show(ensemble)}; choose a number from the index of ensembles_.")
        other, X = copy.copy(self), checked_features(self, X, reset=False)
        encoded, truth = self._compactor(X), other._truth(X, y)
        if _digest(encoded, truth) != self._digest:
            raise ValueError("X and y differ from what this model was fitted on; pass the same rows, or fit anew.")
        members = [self._pool[place] for place in self._candidates[ensemble].selection.members]
        table, ready = self._table(X, encoded, truth), {0: self._opening} | self._ensemble.models
        with quietly(), one_blas_thread, threadpool_limits(1, "openmp"):
            models = {
                each.number: ready.get(each.number) or FittedMember(table, each.configuration) for each in members
            }
            other._adopt(ensemble, models)
        return other

    @borrowing()
    def plot_diversity(self, *, ax: "Axes | None" = None, title: str = "Diversity and accuracy") -> "Axes":
        """Draw each trial's score against how often it disagrees with the members, which are marked.

        Returns
        -------
        Axes
        """
        from pymldr.auto.plots import draw_diversity

        self._check_has_trials()
        return draw_diversity(self._pool, self._ensemble, self._held_out_truth, ax, title)

    @borrowing()
    def plot_sizes(self, *, ax: "Axes | None" = None, title: str = "Score by ensemble size") -> "Axes":
        """Draw the cross-validated scores in ``ensembles_`` against the number of members.

        Returns
        -------
        Axes
        """
        from pymldr.auto.plots import draw_sizes

        check_is_fitted(self, "fusion_")
        return draw_sizes(self.ensembles_, self._objective.name, ax, title)

    def _input_kind(self) -> InputKind:
        return "frame" if {"frame", "text"} & set(map(input_kind, self.algorithms or ())) else "table"

    def _scores(self, X: Any) -> Matrix:
        check_is_fitted(self, "fusion_")
        X = checked_features(self, X, reset=False, by_name=True)
        encoded = self._compactor(X)
        scores = self._ensemble.scores(encoded, X if self._input_kind() == "frame" else None)
        if self._opening is None or self.searched_labels_ is None:
            return scores
        return self._opening.with_searched(self._opening.all_scores(encoded), scores)

    def _for_storage(self) -> Self:
        """Without each trial's scores of each row, which are most of its size."""

        def slim(trials: list[Trial]) -> list[Trial]:
            nothing = np.empty(0)
            return [
                replace(t, outcome=t.outcome and replace(t.outcome, scores=nothing, predicted=nothing)) for t in trials
            ]

        if not self._pool:
            return self
        stored, ensemble, opening = copy.copy(self), copy.copy(self._ensemble), copy.copy(self._opening)
        ensemble.trials, ensemble.held_out = slim(ensemble.trials), None
        if opening is not None:
            del opening.held_out, opening.splits, opening.rows
            ensemble.models = {n: opening if each is self._opening else each for n, each in ensemble.models.items()}
        stored._trials, stored._pool, stored._ensemble, stored._opening = slim(self._trials), [], ensemble, opening
        del stored._held_out_truth, stored._all_truth, stored.held_out_scores_, stored.held_out_rows_
        return stored

    def _check_has_trials(self) -> None:
        check_is_fitted(self, "fusion_")
        if not self._pool:
            raise ValueError("a model from a file keeps only the ensemble that was chosen; do this before saving it.")

    def _fused_held_out(self) -> Matrix:
        """The ensemble's scores of `held_out_rows_`."""
        scores = self._ensemble.cross_fitted(self._held_out_truth)
        if self._opening is None or self.searched_labels_ is None:
            return scores
        return self._opening.with_searched(self._opening.held_out, scores)

    def _sparse_scores(self, X: Any, use: Use) -> Matrix | None:
        return None if self.searched_labels_ is None else self._scores(X)

    def _table(self, X: Any, encoded: Matrix, truth: Matrix) -> SearchTable:
        raw = X if self._input_kind() == "frame" else None
        searched = dense(truth) if self._opening is None else self._opening.searched(truth)
        return SearchTable(encoded, searched, self.classes_.ndim == 2, self._compactor.category_widths, raw)

    def _strata(self, truth: Matrix) -> Any:
        return truth.argmax(axis=1) if self.classes_.ndim == 1 else dense(truth) if hasattr(self.cv, "split") else truth

    def _truth(self, X: Any, y: Any) -> Matrix:
        y = y if y is None or hasattr(y, "ndim") or isinstance(y, NamedLabels) else np.asarray(y)
        is_table = getattr(y, "ndim", 0) == 2 and (y.shape[1] != 1 or np.isin(dense(y), (0, 1)).all())
        if is_table or isinstance(y, NamedLabels):
            truth = csr_array(checked_truth(self, X, y)[0])
            self.classes_, self.label_names_ = np.tile([0, 1], (truth.shape[1], 1)), label_names_of(y)
            return truth
        self.classes_, codes = checked_classes(self, X, y)
        self.label_names_ = None
        if len(self.classes_) < 2:
            raise ValueError(f"y has one class, {show(self.classes_[0])}; at least two are needed to learn from.")
        return codes[:, None] == np.arange(len(self.classes_))

    def _search(self, problem: Problem, schedule: Schedule, rng: np.random.Generator) -> None:
        search, opening = Search(problem, SearchSpace(problem.table, self.algorithms), schedule, rng), self._opening
        self.searched_labels_ = None if opening is None else opening.labels
        if opening is not None:
            search.open_with(opening)
        self._trials, models = search.run(self.n_trials), search.models
        seed, was_interrupted = draw_seed(rng), schedule.interrupted
        try:
            choice = self._combine(problem, schedule, seed, models)
        except KeyboardInterrupt:  # a first Ctrl-C must not cost the whole search, whenever it comes
            if was_interrupted:
                raise
            schedule.interrupted = True
            choice = self._combine(problem, schedule, seed, models)
        self._held_out_truth, self.held_out_rows_ = problem.truth, problem.held_out
        self._adopt(choice, models)
        if opening is not None and choice != _PLACE_OF_START and self._is_behind(opening):
            self._adopt(_PLACE_OF_START, models)
        self._was_interrupted = schedule.interrupted
        self.held_out_scores_ = {each.number: each.outcome.scores for each in self._trials if each.outcome}

    def _is_behind(self, opening: Opening) -> bool:
        """The fusions' cross-validation may have been cut short, has not seen all labels, and knows no lost member."""
        if len(self._pool) == 1:
            return True
        if (scores := self._ensemble.held_out) is None:
            return False
        if self.searched_labels_ is None:
            return not self._objective.tuned_value(self._held_out_truth, scores) >= self._trials[0].value
        scores = opening.with_searched(opening.held_out, scores)
        ours, first = (self._objective.tuned_value(self._all_truth, each) for each in (scores, opening.held_out))
        return not ours >= first

    def _combine(self, problem: Problem, schedule: Schedule, seed: int, models: dict[int, Any]) -> int:
        """Select, fuse, and add the members to the refitted `models`. Returns the candidate to use."""
        end = schedule.budget
        starts = self._trials[: self._opening is not None]
        usable = [*starts, *(each for each in self._trials[len(starts) :] if each.status == "ok")]
        usable = usable or [each for each in self._trials if each.outcome]
        if not usable:
            raise _nothing_finished(self._trials, schedule)
        # Fusing ends early enough for the refit, so all that is left may go to that.
        left = 0.5 * (end + _LAST_MOMENT * end) - schedule.now()
        cheapest = min(each.outcome.refit_seconds for each in usable)
        self._pool = distinct(
            [each for each in usable if each.number in models or each.outcome.refit_seconds <= max(left, cheapest)]
        )
        costs = np.array([each.outcome.refit_seconds for each in self._pool])
        for_refit = left - 0.05 * end if schedule.is_timed else left
        selector = Selector(
            self._pool, problem, self.max_size, lambda places: schedule.makespan(costs[places]) <= for_refit
        )
        start = selector.reserve([0], START) if starts else None
        n_fusions = self.n_trials if self.searched_labels_ is None else 0
        self._candidates = Combination(problem, self._pool, schedule, seed).run(
            selector, start, self.diversity, n_fusions, end
        )
        choice = chosen(self._candidates)
        selection = self._candidates[choice].selection
        members = [
            self._pool[place] for place in np.argsort(-selection.weights, kind="stable")[: len(selection.members)]
        ]
        jobs = (refit_job(each, models) for each in members if each.number not in models)
        schedule.run("Refitting", jobs, lambda: _LAST_MOMENT * end)
        if any(each.number in models for each in members):
            return choice
        if (reserve := selector.reserve(models)) is None:
            raise _nothing_finished([], schedule)
        self._candidates.append(Candidate(reserve, Average()))
        return len(self._candidates) - 1

    def _adopt(self, candidate: int, models: dict[int, Any]) -> None:
        self._chosen = candidate
        self._ensemble = Ensemble(
            self._candidates[candidate], self._pool, models, self._held_out_truth, self._objective
        )
        self.fusion_, self.thresholds_ = self._ensemble.fusion, self._ensemble.cutoffs
        if self._opening is not None and self.searched_labels_ is not None:
            scores = self._opening.with_searched(self._opening.held_out, self._ensemble.held_out)
            self.thresholds_ = self._objective.cutoffs(self._all_truth, scores)
        self.leaderboard_ = summary.leaderboard(self._trials, self._ensemble)
        self.ensembles_ = summary.ensembles(self._candidates, candidate, self._pool, self._objective)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = True
        tags.non_deterministic = self.time_budget is not None or self.n_trials is None
        return tags


def _progress_bar(total: Any, shown: bool) -> tqdm:
    return tqdm(total=total, disable=not shown, bar_format="{l_bar}{bar}| {elapsed}{postfix}")


def _nothing_finished(trials: list[Trial], schedule: Schedule) -> BaseException:
    if schedule.interrupted:
        return KeyboardInterrupt()
    if errors := [each.error for each in trials if each.error]:
        return ValueError(f"AutoEnsemble: no trial succeeded, and {len(errors):,} failed, the first with {errors[0]}")
    if not schedule.is_timed:
        return ValueError("AutoEnsemble: no member could be refitted on all rows; try other algorithms.")
    return TimeoutError(f"AutoEnsemble: no model was ready within {schedule.budget:g} s; give a larger time_budget.")


def _digest(*matrices: Any) -> str:
    parts = [part for X in matrices for part in ((X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,))]
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()

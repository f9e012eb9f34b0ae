"""`train`: tagged rows -> Model. Nothing here sees any other rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from pymldr.classifiers import BinaryRelevance
from pymldr.core.arrays import columns_of, dense
from pymldr.core.columns.roles import identifiers
from pymldr.core.data import Data, refuse_unknown
from pymldr.core.errors import listing, show
from pymldr.core.messages import Message, Remedy
from pymldr.core.selection import named_positions
from pymldr.core.template import Template
from pymldr.encoding.encoder import Encoder
from pymldr.learning.base import fitted
from pymldr.learning.features import input_kind, take_rows
from pymldr.learning.parallel import each_result
from pymldr.learning.parameters import ESTIMATOR, FOLDS, NONE, POSITIVE, SEED, Rule, check_values
from pymldr.learning.seeding import draw_seed, generator, seeded
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.outputs import label_scores
from pymldr.metrics.scoring import scoring_metric
from pymldr.mld import MLD
from pymldr.model.catalog import for_several_labels, parse_estimator
from pymldr.model.fitted import Model, ModelParts
from pymldr.model.preparation import Preparation
from pymldr.model_selection.cutoffs import label_thresholds
from pymldr.model_selection.splitters import folds
from pymldr.model_selection.thresholds import threshold_metric

_USUAL_SCORING = "micro_fmeasure"
_LEAST_ROWS = 10  # of a label, for a threshold of its own
_SAMPLER = NONE | Rule("a sampler, such as MLROS()", lambda v: hasattr(v, "fit_resample") and not isinstance(v, type))


def train(
    mld: MLD,
    learner: Any = None,
    *,
    scoring: Any = None,
    group: Any = None,
    sampler: Any = None,
    text: Any = None,
    drop: Sequence[str] | str | None = None,
    cv: Any = 3,
    time_budget: float | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Model:
    """Learn to tag rows like these.

    Parameters
    ----------
    mld : MLD
        The training rows. All that is fitted, the words and the thresholds too, is fitted on them alone.
    learner : estimator or str, optional
        A multi-label classifier, a scikit-learn classifier to fit for each label, or a call such as ``"RAkEL(k=4)"``.
        It is cloned. By default one is chosen, and `Model.notes` says which.
    scoring : str or scorer, optional
        The metric that the thresholds are tuned for, on inner folds. It is ``"micro_fmeasure"`` when `train` chooses
        the learner. Without it, a given learner keeps its own decisions.
    group : str or array, optional
        A feature's name, or a value for each row. Rows with the same value stay in one inner fold, and that feature
        is not learned from.
    sampler : sampler, optional
        From `pymldr.resampling`. It changes only the rows that a fit learns from, never those that it is judged on.
    text : transformer, optional
        What turns a list of texts into numbers, cloned for each text column. By default TF-IDF.
    drop : list of str, optional
        The features to leave out. By default the identifiers; ``[]`` keeps all.
    cv : int or splitter, default=3
        The inner folds.
    time_budget : float, optional
        Search for a learner with `pymldr.ensembles.AutoEnsemble`, for so many seconds.
    random_state : int, default=0
        It also seeds each part of `learner` and `sampler` that has no seed.
    n_jobs : int, optional
        How many cores to use, or -1 for all.

    Returns
    -------
    Model

    Examples
    --------
    >>> genbase = pymldr.load("genbase")
    >>> model = pymldr.train(genbase[::2], pymldr.classifiers.BRkNN(), scoring="macro_fmeasure")
    >>> "protein" in model.feature_names
    False
    """
    if not isinstance(mld, MLD):
        raise TypeError(f"train takes an MLD, not {type(mld).__name__}; make one with pymldr.read or pymldr.MLD.")
    learner = parse_estimator(learner) if isinstance(learner, str) else learner
    recipe = Recipe(None if learner is None else for_several_labels(learner), scoring, sampler, text, cv, time_budget)
    check_values("train", {"random_state": (random_state, SEED)})
    seed = int(random_state) if isinstance(random_state, Integral) else draw_seed(generator(random_state))
    return recipe.fit(mld._data, Roles.of(mld._data, drop, group, learner), seed, n_jobs)


@dataclass(frozen=True)
class Roles:
    """The features that are not learned from, and each row's group."""

    left_out: list[str]
    groups: np.ndarray | None
    notes: list[str]

    @classmethod
    def of(cls, data: Data, drop: Any, group: Any, learner: Any = None) -> "Roles":
        names, notes = data.schema.feature_names, list[str]()
        if drop is None:
            drop = _stated_drop(learner)
        if drop is None and (drop := identifiers(data.feature_table)):
            remedy = Remedy.in_python("To learn from it, pass {drop=[]}.")
            notes.append(Message(f"Left out {listing(drop)}, which only names the row.", remedy))
        left_out = [names[place] for place in named_positions(drop, names, "feature")]
        if isinstance(group, str):
            place = named_positions(group, names, "feature")
            if group not in left_out and input_kind(learner) != "frame":
                left_out.append(group)
                notes.append(f"Left out {show(group)}, which gives the groups.")
            group = data.texts[group] if group in data.texts else next(columns_of(data.features[:, place]))
        if group is None:
            return cls(left_out, None, notes)
        if np.shape(group) != (len(data),):
            raise ValueError(f"group must be a feature's name, or a value for each of the {len(data):,} rows.")
        codes = pd.factorize(np.asarray(group))[0]
        return cls(left_out, np.where(codes < 0, len(data) + np.arange(len(data)), codes), notes)  # a gap is alone

    def take(self, rows: np.ndarray) -> "Roles":
        return replace(self, groups=take_rows(self.groups, rows))


def _stated_drop(learner: Any) -> Any:
    """A Pipeline's own Encoder needs the features that it does not drop."""
    parts = learner.get_params().values() if hasattr(learner, "get_params") else ()
    return next((each.drop for each in parts if isinstance(each, Encoder) and not isinstance(each.drop, str)), None)


@dataclass(frozen=True)
class Recipe:
    """The arguments of `train` that do not depend on the data."""

    learner: Any = None
    scoring: Any = None
    sampler: Any = None
    text: Any = None
    cv: Any = 3
    time_budget: float | None = None

    def __post_init__(self) -> None:
        rules = {
            "learner": NONE | ESTIMATOR,
            "sampler": _SAMPLER,
            "text": NONE | ESTIMATOR,
            "cv": FOLDS,
            "time_budget": NONE | POSITIVE,
        }
        check_values("train", {name: (getattr(self, name), rule) for name, rule in rules.items()})
        if self.learner is not None and self.time_budget is not None:
            raise ValueError(
                Message("a time budget is for finding a learner;", "pass {time_budget} or a learner, not both.")
            )
        own = getattr(self.learner, "scoring", None) if self._tunes_itself else None
        if self.scoring is not None and scoring_metric(self.scoring) != scoring_metric(own or self.scoring):
            name = type(self.learner).__name__
            raise ValueError(f"{name} tunes its own thresholds, for {own}; set its scoring, and leave out train's.")

    @property
    def _tunes_itself(self) -> bool:
        return getattr(self.learner, "_tunes_thresholds", False)

    @property
    def encodes_itself(self) -> bool:
        return input_kind(self.learner) == "frame"

    def fit(self, data: Data, roles: Roles, seed: int, n_jobs: int | None = None) -> Model:
        if not data.labels.nnz:
            raise ValueError(f"no row of {data.name} has a label, so there is nothing to learn; tag some first.")
        learner, scoring, notes = self._chosen()
        learner = seeded(learner, seed)
        has_jobs = getattr(learner, "n_jobs", 0) is None
        learner = learner.set_params(n_jobs=n_jobs) if has_jobs and n_jobs is not None else learner
        text = None if self.text is None else seeded(self.text, seed)
        preparation, X = Preparation.fit(input_kind(learner), data.feature_table, data.schema, roles.left_out, text)
        rows = _TrainingRows(data, X, roles, preparation, None if self.sampler is None else seeded(self.sampler, seed))
        thresholds = None
        if scoring is not None:
            metric, options = threshold_metric("train", scoring, learner)
            splits = folds(self.cv, data.labels, data.labels, seed, roles.groups)
            scores = each_result(_held_out_scores, (rows, learner), splits, n_jobs=1 if has_jobs else n_jobs)
            truth = data.label_values[np.concatenate([test for _, test in splits])]
            held_out = Comparison.of(truth, y_score=np.concatenate(scores))
            thresholds = label_thresholds(held_out, metric, options, _LEAST_ROWS)
            notes.append(f"Tuned the thresholds for {metric.name} on {len(splits)} inner folds.")
        if data.weights is not None:
            notes.append("The rows' weights are not used.")
        template = Template(data.schema, data.read_options, frozenset(roles.left_out), keeps_columns=True)
        return Model(ModelParts(template, preparation, rows.fit(learner), thresholds, (*notes, *roles.notes)))

    def _chosen(self) -> tuple[Any, Any, list[str]]:
        """The learner, what its thresholds are yet to be tuned for, and a note on the choice."""
        if self.learner is not None:
            return self.learner, None if self._tunes_itself else self.scoring, []
        scoring = _USUAL_SCORING if self.scoring is None else self.scoring
        if self.time_budget is not None:
            from pymldr.auto import AutoEnsemble

            return AutoEnsemble(time_budget=self.time_budget, scoring=scoring), None, []
        return BinaryRelevance(), scoring, ["Chose logistic regression for each label."]


@dataclass(frozen=True)
class _TrainingRows:
    data: Data
    X: Any
    roles: Roles
    preparation: Preparation
    sampler: Any

    def fit(self, learner: Any, rows: np.ndarray | None = None) -> Any:
        """On these rows, resampled. Rows that grew from one row share a group, so no later fold parts them."""
        X, Y, groups = (take_rows(each, rows) for each in (self.X, self.data.label_values, self.roles.groups))
        if self.sampler is not None:
            sampler = seeded(self.sampler, 0)
            refuse_unknown(self.data.unknown, type(sampler).__name__)
            if hasattr(sampler, "resample"):
                used = np.flatnonzero(~np.isin(self.data.schema.feature_names, self.roles.left_out))
                data = self.data if rows is None else self.data.take_rows(rows)
                sample = sampler._run(data.take_columns(features=used))
                if not len(sample.data):
                    raise ValueError(f"{type(sampler).__name__} left no rows to learn from; make it gentler.")
                X = self.preparation(sample.data.feature_table) if sample.made.any() else take_rows(X, sample.sources)
                Y = sample.data.labels
            else:
                X, Y = sampler.fit_resample(X, dense(Y).astype(np.int64))
            sources = getattr(sampler, "sample_indices_", None)
            groups = sources if groups is None or sources is None else groups[sources]
        return fitted(seeded(learner, 0), X, Y, self.data.schema.label_names, groups)


def _held_out_scores(rows: _TrainingRows, learner: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return label_scores(rows.fit(learner, train), take_rows(rows.X, test))

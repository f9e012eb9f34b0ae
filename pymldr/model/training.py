"""`train`: tagged rows -> Model. Nothing here sees any other rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from pymldr.core.arrays import columns_of
from pymldr.core.columns.roles import identifiers
from pymldr.core.data import Data
from pymldr.core.errors import collected_warnings, listing, show
from pymldr.core.messages import Message, Remedy
from pymldr.core.selection import named_positions
from pymldr.core.template import Template
from pymldr.encoding.encoder import Encoder
from pymldr.learning.features import input_kind, take_rows
from pymldr.learning.parameters import ESTIMATOR, FOLDS, NONE, POSITIVE, SEED, Rule, check_values
from pymldr.learning.seeding import draw_seed, generator, seeded
from pymldr.metrics.frequencies import Frequencies
from pymldr.metrics.scoring import scoring_metric
from pymldr.mld import MLD
from pymldr.model.catalog import for_several_labels, parse_estimator
from pymldr.model.fitted import Model
from pymldr.model.parts import ModelParts
from pymldr.model.preparation import Preparation
from pymldr.model.record import with_record
from pymldr.model.tuning import USUAL_SCORING, Rehearsal, TrainingRows, Tuned, with_jobs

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
        It is cloned. By default one is chosen and tuned on inner folds, and `Model.notes` says which.
    scoring : str or scorer, optional
        The metric that a chosen learner and the thresholds are tuned for. It is ``"micro_fmeasure"`` when `train`
        chooses. Without it, a given learner keeps its own decisions.
    group : str or array, optional
        A feature's name, or a value for each row. Rows with the same value stay in one inner fold, and that feature
        is not learned from.
    sampler : sampler, optional
        From `pymldr.resampling`. It changes only the rows that a fit learns from, never those that it is judged on.
    text : transformer, optional
        What turns a list of texts into numbers, cloned for each text column. By default TF-IDF of words and of
        runs of letters.
    drop : list of str, optional
        The features to leave out. By default the identifiers; ``[]`` keeps all.
    cv : int, splitter or None, default=3
        The inner folds. They also give the scores in `Model.summary`, and back the promises of `Model.predict`. With
        None, a given learner is fitted only once, and the model has neither.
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
    learner, seed = checked_start("train", mld, learner, random_state)
    recipe = Recipe(None if learner is None else for_several_labels(learner), scoring, sampler, text, cv, time_budget)
    roles = Roles.of(mld._data, drop, group, learner)
    rows, tuned, parts = recipe.parts(mld._data, roles, seed, n_jobs)
    options = {"learner": learner, "scoring": scoring, "group": group, "sampler": sampler, "text": text, "drop": drop}
    options |= {"cv": cv, "time_budget": time_budget, "random_state": seed}
    return Model(with_record(parts, mld._data, options, recipe.trial(rows, tuned, parts.learner, seed, n_jobs)))


def checked_start(who: str, mld: Any, learner: Any, random_state: Any) -> tuple[Any, int]:
    """The learner, which may have been named, and the seed."""
    if not isinstance(mld, MLD):
        raise TypeError(f"{who} takes an MLD, not {type(mld).__name__}; make one with pymldr.read or pymldr.MLD.")
    check_values(who, {"random_state": (random_state, SEED)})
    seed = int(random_state) if isinstance(random_state, Integral) else draw_seed(generator(random_state))
    return parse_estimator(learner) if isinstance(learner, str) else learner, seed


def require_labels(data: Data) -> None:
    if not data.labels.nnz:
        raise ValueError(f"no row of {data.name} has a label, so there is nothing to learn; tag some first.")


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
            "cv": NONE | FOLDS,
            "time_budget": NONE | POSITIVE,
        }
        check_values("train", {name: (getattr(self, name), rule) for name, rule in rules.items()})
        if self.learner is not None and self.time_budget is not None:
            raise ValueError(
                Message("a time budget is for finding a learner;", "pass {time_budget} or a learner, not both.")
            )
        if self.cv is None and self.time_budget is None and (self.learner is None or self._tunes_thresholds):
            raise ValueError(Message("choosing a learner or its thresholds takes inner folds;", "pass {cv=3}."))
        own = getattr(self.learner, "scoring", None) if self._tunes_itself else None
        if self.scoring is not None and scoring_metric(self.scoring) != scoring_metric(own or self.scoring):
            name = type(self.learner).__name__
            raise ValueError(f"{name} tunes its own thresholds, for {own}; set its scoring, and leave out train's.")

    @property
    def _tunes_itself(self) -> bool:
        return getattr(self.learner, "_tunes_thresholds", False)

    @property
    def _tunes_thresholds(self) -> bool:
        return self.scoring is not None and not self._tunes_itself

    @property
    def encodes_itself(self) -> bool:
        return input_kind(self.learner) == "frame"

    def fit(self, data: Data, roles: Roles, seed: int, n_jobs: int | None = None) -> Model:
        """Without the record and the held-out scores, which a fold has no use for."""
        return Model(self.parts(data, roles, seed, n_jobs)[2])

    def trial(self, rows: TrainingRows, tuned: Tuned, learner: Any, seed: int, n_jobs: int | None) -> Rehearsal | str:
        """How the fitted `learner` does on rows that it has not seen, or why that is not known."""
        if tuned.held_out is not None:
            return tuned.held_out()
        if hasattr(learner, "_fused_held_out"):  # more folds would break its budget
            return rows.searched(learner, learner.scoring) if self.sampler is None else "it searched on resampled rows"
        if self.cv is None:
            return ""
        try:
            with collected_warnings():  # the fit on all rows has given them
                return rows.tried(tuned.learner, self.cv, seed, n_jobs)
        except ValueError as error:  # as when a fold has too few rows for this learner
            return f"an inner fold failed ({str(error).rstrip('.')})"

    def rows(self, data: Data, roles: Roles, learner: Any, seed: int) -> TrainingRows:
        require_labels(data)
        text = None if self.text is None else seeded(self.text, seed)
        preparation, X = Preparation.fit(input_kind(learner), data.feature_table, data.schema, roles.left_out, text)
        sampler = None if self.sampler is None else seeded(self.sampler, seed)
        return TrainingRows(data, X, roles.left_out, roles.groups, preparation, sampler)

    def parts(self, data: Data, roles: Roles, seed: int, n_jobs: int | None) -> tuple[TrainingRows, Tuned, ModelParts]:
        scoring = USUAL_SCORING if self.scoring is None else self.scoring
        learner = self.learner
        if self.time_budget is not None:
            from pymldr.auto.estimator import AutoEnsemble

            learner = AutoEnsemble(time_budget=self.time_budget, scoring=scoring)
        rows = self.rows(data, roles, learner, seed)
        if learner is None:
            tuned = rows.chosen(scoring, self.cv, seed, n_jobs)
        elif self.scoring is None or getattr(learner, "_tunes_thresholds", False):
            tuned = Tuned(with_jobs(seeded(learner, seed), n_jobs), None, [])
        else:
            tuned = rows.with_thresholds(seeded(learner, seed), scoring, self.cv, seed, n_jobs)
        notes = (*tuned.notes, *["The rows' weights are not used."] * (data.weights is not None), *roles.notes)
        template = Template(data.schema, data.read_options, frozenset(roles.left_out), keeps_columns=True)
        learner, frequencies = rows.fit(tuned.learner), Frequencies.of(data.labels)
        return rows, tuned, ModelParts(template, rows.preparation, learner, tuned.thresholds, frequencies, notes)

"""The search space: an algorithm, its settings, and the data treatments that fit the data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from sklearn.base import BaseEstimator, clone
from sklearn.multioutput import ClassifierChain as ChainOfSklearn
from sklearn.multioutput import MultiOutputClassifier

from pymldr.auto.algorithms import ALGORITHMS, Algorithm, Range, Setting, Value
from pymldr.auto.shape import Shape
from pymldr.classifiers import BinaryRelevance, ClassifierChain, LabelPowerset, PrunedSets, StackedBinaryRelevance
from pymldr.core.capabilities import Learner, capabilities_of
from pymldr.core.errors import show, suggestion
from pymldr.ensembles.rakel import RAkEL
from pymldr.learning.base import MultiLabelClassifier
from pymldr.resampling import LPROS, LPRUS, MLROS, MLSMOTE

if TYPE_CHECKING:
    import optuna

TRANSFORMATIONS: dict[str, Callable[..., Learner]] = {
    "binary relevance": BinaryRelevance,
    "classifier chain": partial(ClassifierChain, order="random"),
    "stacked binary relevance": partial(StackedBinaryRelevance, cv=2),
    "label powerset": LabelPowerset,
    "pruned sets": PrunedSets,
    "RAkEL": partial(RAkEL, voting="soft"),
}

SAMPLERS: dict[str | None, Callable[..., BaseEstimator]] = {
    "MLROS": MLROS,
    "MLSMOTE": MLSMOTE,
    "oversample": partial(LPROS, 1.0),
    "undersample": partial(LPRUS, 0.5),
    "SMOTE": MLSMOTE,
}

Algorithms: TypeAlias = Sequence[str | Learner] | None
Choose = Callable[[str, Setting], Any]


@dataclass(frozen=True)
class Treatment:
    """What is done to a member's rows. A step that the data leaves no choice in is None."""

    encoding: str | None = None
    scaling: str | None = None
    features: str | None = None
    rows: str | None = None
    feature_share: float | None = None

    @property
    def choices(self) -> dict[str, Value]:
        return {step: value for step, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Configuration:
    """All that decides a member, so that its refit is the same model."""

    algorithm: str
    settings: Mapping[str, Value]
    treatment: Treatment = Treatment()
    transformation: str | None = None
    estimator: Learner | None = None  # the user's own, in place of an algorithm of ours
    seed: int = 0

    @property
    def entry(self) -> Algorithm:
        if self.estimator is None:
            return ALGORITHMS[self.algorithm]
        last = self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator
        takes_labels = isinstance(last, MultiLabelClassifier | ChainOfSklearn | MultiOutputClassifier)
        return Algorithm(partial(clone, self.estimator, safe=False), learns="labels" if takes_labels else "classes")

    @property
    def encoding(self) -> str:
        """That of its treatment, or the kind of raw rows that the user's estimator takes."""
        inputs = "numbers" if self.estimator is None else capabilities_of(self.estimator).inputs
        return inputs if inputs in ("frame", "text") else self.treatment.encoding or "indicators"

    @property
    def parameters(self) -> dict[str, Value]:
        """As Optuna knows them. Each algorithm has its own, so that each learns its own treatment."""
        own = {f"settings.{name}": value for name, value in self.settings.items()} | self.treatment.choices
        if self.transformation:
            own["transformation"] = self.transformation
        return {"algorithm": self.algorithm} | {f"{self.algorithm}.{name}": value for name, value in own.items()}


class SearchSpace:
    def __init__(self, shape: Shape, algorithms: Algorithms) -> None:
        """`algorithms` holds names, "all", and classifiers, which are tried as they are with every treatment."""
        self.shape = shape
        self.is_custom = algorithms is not None
        self.algorithms: dict[str, Learner | None] = {}  # the user's classifier, or None
        for each in ["all"] if algorithms is None else algorithms:
            if not isinstance(each, str):
                name = type(each).__name__
                is_taken = name in self.algorithms or name in ALGORITHMS
                self.algorithms[f"{name} {len(self.algorithms) + 1}" if is_taken else name] = each
            else:
                self.algorithms |= dict.fromkeys(filter(self._suits, ALGORITHMS if each == "all" else [each]))
        if not self.algorithms:
            raise ValueError("AutoEnsemble: none of these algorithms suits this data; add others, or leave them out.")

    def suggested(self, trial: "optuna.Trial") -> Configuration:
        algorithm = trial.suggest_categorical("algorithm", list(self.algorithms))
        return self._configuration(algorithm, lambda name, setting: suggest(trial, f"{algorithm}.{name}", setting))

    def usual(self, algorithm: str, changes: Mapping[str, Value]) -> Configuration:
        """The usual value of every setting, but for those changes that the data allows."""

        def choose(name: str, setting: Setting) -> Value:
            wanted = changes.get(name.removeprefix("settings."))
            if not isinstance(setting, Range):
                return wanted if wanted in setting else setting[0]
            return setting.usual if wanted is None else wanted

        return self._configuration(algorithm, choose)

    def _suits(self, name: str) -> bool:
        return ALGORITHMS[name].suits(self.shape) and (self.shape.can_be_dense or not ALGORITHMS[name].needs_dense)

    def _configuration(self, algorithm: str, choose: Choose) -> Configuration:
        shape = self.shape
        bare = Configuration(algorithm, {}, estimator=self.algorithms[algorithm])
        settings = {name: choose(f"settings.{name}", setting) for name, setting in _settings(bare.entry, shape)}
        steps = () if bare.encoding != "indicators" else _treatments(bare.entry, shape)
        treatment = {step: choose(step, options) for step, options in steps if len(options) > 1}
        if treatment.get("features", "all") != "all":
            treatment["feature_share"] = choose(
                "feature_share", Range(0.05 if shape.n_features > 100 else 0.3, 0.9, 0.5)
            )
        needs_transformation = shape.is_multi_label and bare.entry.learns == "classes"
        transformation = choose("transformation", _transformations(shape)) if needs_transformation else None
        return replace(bare, settings=settings, treatment=Treatment(**treatment), transformation=transformation)


def check_names(algorithms: Algorithms) -> None:
    for each in algorithms or ():
        if isinstance(each, str) and each != "all" and each not in ALGORITHMS:
            raise ValueError(f"AutoEnsemble: there is no algorithm {show(each)}; {suggestion(each, ALGORITHMS)}")


def suggest(trial: "optuna.Trial", name: str, setting: Setting) -> Value:
    if not isinstance(setting, Range):
        return trial.suggest_categorical(name, setting)
    if isinstance(setting.usual, int):
        return trial.suggest_int(name, int(setting.low), int(setting.high), log=setting.log)
    return trial.suggest_float(name, setting.low, setting.high, log=setting.log)


def _settings(entry: Algorithm, shape: Shape) -> Iterator[tuple[str, Setting]]:
    for name, setting in entry.settings.items():
        if name == "sample" and (shape.is_multi_label or not shape.is_imbalanced):
            yield name, ["bootstrap", "all"]
        else:
            yield name, setting


def _transformations(shape: Shape) -> list[str]:
    return list(TRANSFORMATIONS)[: None if shape.n_outputs >= 3 else 1]


def _treatments(entry: Algorithm, shape: Shape) -> Iterator[tuple[str, list[str]]]:
    yield "encoding", ["indicators", *["codes"] * shape.has_categories, *["levels"] * shape.has_few_valued]
    if entry.scaled and shape.is_sparse:
        yield "scaling", ["tfidf" if shape.holds_counts else "bounded", "unit", "range"]
    elif entry.scaled:
        yield "scaling", ["standard", "quantile", "normal", "range"]
    features = ["all", *["subspace"] * (shape.n_features > 3)]
    features += ["best"] * (shape.n_features > 3 and (shape.n_rows <= 5000 or shape.n_features > 100))
    yield "features", [*features, *["projection"] * (shape.n_features > 100 and entry.scaled)]
    rows = ["all"]
    if shape.is_imbalanced:
        rows += ["MLROS", "MLSMOTE"] if shape.is_multi_label else ["oversample", "undersample", "SMOTE"]
    yield "rows", ["all"] if {"sample", "mechanism"} & entry.settings.keys() else rows

"""The search space: an algorithm, its settings, and the data treatments that fit the data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sklearn.base import clone
from sklearn.multioutput import ClassifierChain as ChainOfSklearn
from sklearn.multioutput import MultiOutputClassifier

from pymldr.auto.algorithms import ALGORITHMS, Algorithm, Range, Setting
from pymldr.auto.table import SearchTable
from pymldr.classifiers import BinaryRelevance, ClassifierChain, LabelPowerset, PrunedSets, StackedBinaryRelevance
from pymldr.core.errors import show, suggestion
from pymldr.ensembles.rakel import RAkEL
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import input_kind

TRANSFORMATIONS: dict[str, Callable[..., Any]] = {
    "binary relevance": BinaryRelevance,
    "classifier chain": partial(ClassifierChain, order="random"),
    "stacked binary relevance": partial(StackedBinaryRelevance, cv=2),
    "label powerset": LabelPowerset,
    "pruned sets": PrunedSets,
    "RAkEL": partial(RAkEL, voting="soft"),
}

Choose = Callable[[str, Setting], Any]


@dataclass(frozen=True)
class Configuration:
    """All that decides a member, so that its refit is the same model."""

    algorithm: str
    settings: Mapping[str, Any]
    treatment: Mapping[str, Any]
    transformation: str | None = None
    estimator: Any = None  # the user's own, in place of an algorithm of ours
    seed: int = 0

    @property
    def entry(self) -> Algorithm:
        if self.estimator is None:
            return ALGORITHMS[self.algorithm]
        last = self.estimator[-1] if hasattr(self.estimator, "steps") else self.estimator
        takes_labels = isinstance(last, MultiLabelClassifier | ChainOfSklearn | MultiOutputClassifier)
        return Algorithm(partial(clone, self.estimator), kind="labels" if takes_labels else "classes")

    @property
    def takes_raw_rows(self) -> bool:
        return input_kind(self.estimator) in ("frame", "text")

    @property
    def parameters(self) -> dict[str, Any]:
        """As Optuna knows them. Each algorithm has its own, so that each learns its own treatment."""
        own = {f"settings.{name}": value for name, value in self.settings.items()} | dict(self.treatment)
        own |= {"transformation": self.transformation} if self.transformation else {}
        return {"algorithm": self.algorithm} | {f"{self.algorithm}.{name}": value for name, value in own.items()}


class SearchSpace:
    def __init__(self, table: SearchTable, algorithms: Sequence[Any] | None) -> None:
        """`algorithms` holds names, "all", and classifiers, which are tried as they are with every treatment."""
        self.table, self.is_custom = table, algorithms is not None
        self.algorithms: dict[str, Any] = {}  # the user's classifier, or None
        for each in ["all"] if algorithms is None else algorithms:
            if not isinstance(each, str):
                name = type(each).__name__
                is_taken = name in self.algorithms or name in ALGORITHMS
                self.algorithms[f"{name} {len(self.algorithms) + 1}" if is_taken else name] = each
            else:
                self.algorithms |= dict.fromkeys(filter(self._suits, ALGORITHMS if each == "all" else [each]))
        if not self.algorithms:
            raise ValueError("AutoEnsemble: none of these algorithms suits this data; add others, or leave them out.")

    def suggested(self, trial: Any) -> Configuration:
        algorithm = trial.suggest_categorical("algorithm", list(self.algorithms))
        return self._configuration(algorithm, lambda name, setting: suggest(trial, f"{algorithm}.{name}", setting))

    def usual(self, algorithm: str, changes: Mapping[str, Any]) -> Configuration:
        """The usual value of every setting, but for those changes that the data allows."""

        def choose(name: str, setting: Setting) -> Any:
            wanted = changes.get(name.removeprefix("settings."))
            if isinstance(setting, list):
                return wanted if wanted in setting else setting[0]
            return setting.usual if wanted is None else wanted

        return self._configuration(algorithm, choose)

    def _suits(self, name: str) -> bool:
        return ALGORITHMS[name].suits(self.table) and (self.table.can_be_dense or not ALGORITHMS[name].needs_dense)

    def _configuration(self, algorithm: str, choose: Choose) -> Configuration:
        table, bare = self.table, Configuration(algorithm, {}, {}, estimator=self.algorithms[algorithm])
        settings = {name: choose(f"settings.{name}", setting) for name, setting in _settings(bare.entry, table)}
        steps = () if bare.takes_raw_rows else _treatments(bare.entry, table)
        treatment = {step: choose(step, options) for step, options in steps if len(options) > 1}
        if treatment.get("features", "all") != "all":
            treatment["feature_share"] = choose(
                "feature_share", Range(0.05 if table.n_features > 100 else 0.3, 0.9, 0.5)
            )
        needs_transformation = table.is_multi_label and bare.entry.kind == "classes"
        transformation = choose("transformation", _transformations(table)) if needs_transformation else None
        return replace(bare, settings=settings, treatment=treatment, transformation=transformation)


def check_names(algorithms: Sequence[Any]) -> None:
    for each in algorithms:
        if isinstance(each, str) and each != "all" and each not in ALGORITHMS:
            raise ValueError(f"AutoEnsemble: there is no algorithm {show(each)}; {suggestion(each, ALGORITHMS)}")


def suggest(trial: Any, name: str, setting: Setting) -> Any:
    if isinstance(setting, list):
        return trial.suggest_categorical(name, setting)
    draw = trial.suggest_int if isinstance(setting.usual, int) else trial.suggest_float
    return draw(name, setting.low, setting.high, log=setting.log)


def _settings(entry: Algorithm, table: SearchTable) -> Iterator[tuple[str, Setting]]:
    for name, setting in entry.settings.items():
        if name == "sample" and (table.is_multi_label or not table.is_imbalanced):
            yield name, ["bootstrap", "all"]
        elif not (name == "criterion" and table.is_multi_label and entry.kind == "joint"):
            yield name, setting


def _transformations(table: SearchTable) -> list[Any]:
    return list(TRANSFORMATIONS)[: None if table.n_outputs >= 3 else 1]


def _treatments(entry: Algorithm, table: SearchTable) -> Iterator[tuple[str, list[Any]]]:
    yield "encoding", ["indicators", *["codes"] * table.has_categories, *["levels"] * table.has_few_valued]
    if entry.scaled and table.is_sparse:
        yield "scaling", ["tfidf" if table.holds_counts else "bounded", "unit", "range"]
    elif entry.scaled:
        yield "scaling", ["standard", "quantile", "normal", "range"]
    features = ["all", *["subspace"] * (table.n_features > 3)]
    features += ["best"] * (table.n_features > 3 and (table.n_rows <= 5000 or table.n_features > 100))
    yield "features", [*features, *["projection"] * (table.n_features > 100 and entry.scaled)]
    rows = ["all", "bootstrap"]
    if table.is_imbalanced:
        rows += ["MLROS", "MLSMOTE"] if table.is_multi_label else ["oversample", "undersample", "SMOTE"]
    yield "rows", ["all"] if {"sample", "mechanism"} & entry.settings.keys() else rows

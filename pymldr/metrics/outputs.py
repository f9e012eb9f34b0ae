"""What a fitted classifier offers as scores: its probabilities, else its margins, else only its predictions."""

from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from pymldr.core.arrays import Matrix, dense
from pymldr.metrics.inputs import positive_columns

# Metrics that rank all labels want all scores, tags each row's best, and thresholds only those of them with any chance.
Use = Literal["metrics", "tags", "thresholds"]
NO_SCORES = "gives only 0 and 1, so the metrics that rank scores are missing; use a learner with predict_proba."


def gives_scores(model: Any) -> bool:
    """Whether it has more to offer than 0 and 1. A wrapper has if what it wraps has."""
    if hasattr(model, "steps"):
        return gives_scores(model.steps[-1][1])
    if getattr(model, "_passes_scores_on", False) and model.estimator is not None:
        return gives_scores(model.estimator)
    return hasattr(model, "predict_proba") or hasattr(model, "decision_function")


def label_scores(model: Any, X: Any) -> np.ndarray:
    """Instances × labels, from 0 to 1."""
    method, values = _best_output(model, X)
    if isinstance(values, list):
        return positive_columns(values, model.classes_)
    values = dense(values).reshape(values.shape[0], -1)
    if method != "predict_proba":
        return expit(values) if method == "decision_function" else values.astype(float)
    is_one_label = np.ndim(model.classes_) == 1 and values.shape[1] <= 2 and np.ndim(model.predict(X[:1])) == 1
    return values @ (np.asarray(model.classes_) == 1)[:, None] if is_one_label else values


def sparse_scores(model: Any, X: Any, *, use: Use = "metrics") -> csr_array | None:
    """Each row's best scores, from a model that would rather give those for this use."""
    if hasattr(model, "steps"):
        is_able = hasattr(model[-1], "_sparse_scores")
        return sparse_scores(model[-1], model[:-1].transform(X) if len(model) > 1 else X, use=use) if is_able else None
    return model._sparse_scores(X, use) if hasattr(model, "_sparse_scores") else None


def kept_scores(model: Any, X: Any, *, use: Use = "metrics") -> Matrix:
    """As `label_scores`, but sparse where there are many labels and the model is able."""
    best = sparse_scores(model, X, use=use)
    return label_scores(model, X) if best is None else best


def class_scores(model: Any, X: Any, classes: np.ndarray, *, margins: bool = False) -> np.ndarray:
    """A column for each of the sorted `classes`, of which the model may have seen only some.

    Margins become probabilities, unless they are wanted only for their order, as `margins`.
    """
    method, values = _best_output(model, X)
    values, lowest = np.asarray(values), 0.0
    if method == "decision_function" and values.ndim == 2 and getattr(model, "decision_function_shape", "") == "ovo":
        method, values = "predict", np.asarray(model.predict(X))
    if method == "predict":
        return (values.reshape(-1, 1) == classes) * 1.0
    if method == "decision_function":
        is_pair, values = values.ndim == 1, np.column_stack([-values, values]) if values.ndim == 1 else values
        values, lowest = (values, -np.inf) if margins else (expit(values) if is_pair else softmax(values, axis=1), 0.0)
    if values.shape[1] == len(classes):
        return values
    table = np.full((len(values), len(classes)), lowest)
    table[:, np.searchsorted(classes, model.classes_)] = values
    return table


def _best_output(model: Any, X: Any) -> tuple[str, Any]:
    method = next((name for name in ("predict_proba", "decision_function") if hasattr(model, name)), "predict")
    return method, getattr(model, method)(X)


def label_names_in(model: Any) -> list[str] | None:
    """Those that its last step was fitted on, or else those of an Encoder's schema."""
    if getattr(model, "label_names_", None):
        return model.label_names_
    if (schema := getattr(model, "schema", None)) is not None:
        return list(schema.label_names)
    inner = [step for _, step in getattr(model, "steps", [])[::-1]]
    inner += [getattr(model, name) for name in ("best_estimator_", "estimator_", "estimator") if hasattr(model, name)]
    return next(filter(None, map(label_names_in, inner)), None)

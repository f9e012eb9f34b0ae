"""A pair of R functions as a scikit-learn classifier. It runs only where the R package has called Python."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from pymldr.core.arrays import dense
from pymldr.core.capabilities import Capabilities
from pymldr.formats.rlang.parsing import parse
from pymldr.formats.rlang.unparsing import unparse
from pymldr.formats.rlang.values import vector
from pymldr.learning.base import MultiLabelClassifier, checked_classes
from pymldr.learning.features import encoding_of
from pymldr.learning.seeding import draw_seed, generator
from pymldr.r.exchange import R_RUNNER, to_python, to_r_value


def _in_r(functions: bytes, fitted: bytes, X: Any, **arguments: Any) -> tuple[bytes, Any]:
    """Without a `fitted` model it fits one. The functions and the model stay R's serialized bytes."""
    if (run := R_RUNNER.get()) is None:
        raise ValueError("a learner written in R runs only in R's own process; use it there, without n_jobs.")
    matrix = vector(dense(X).ravel(order="F"), float)  # many times as fast as a column at a time
    given = {"x": matrix, "rows": X.shape[0], **arguments}
    model, reply = run(bytearray(functions), bytearray(fitted), bytearray(unparse(to_r_value(given))))
    answer = to_python(parse(bytes(reply)))
    if answer["error"] is not None:
        raise ValueError(f"the R learner failed: {answer['error']}")
    return bytes(model), answer["scores"]


def _checked(scores: Any, shape: tuple[int, int]) -> np.ndarray:
    scores = np.asarray(scores, float)
    if scores.shape != shape:
        wanted, given = (" × ".join(f"{size:,}" for size in each) for each in (shape, scores.shape))
        raise ValueError(f"the R learner's predict must give {wanted} probabilities, a row for each, but gave {given}.")
    if (wrong := scores[~((scores >= 0) & (scores <= 1))]).size:
        given = "NA" if np.isnan(wrong[-1]) else f"{wrong[-1]:.3g}"
        raise ValueError(f"the R learner's predict must give probabilities, from 0 to 1, but gave {given}.")
    return scores


class RClassifier(ClassifierMixin, BaseEstimator):
    """Learns a class for each row. In R, the classes are the levels "0", "1" and so on."""

    capabilities = Capabilities(sparse_inputs=True, multi_label=False, any_process=False)

    def __init__(self, functions: bytes = b"", name: str = "R learner", random_state: Any = None) -> None:
        self.functions = functions
        self.name = name
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = checked_classes(self, X, y)
        self._convert = encoding_of(X)
        self._fitted = _in_r(
            self.functions, b"", self._numbers(X), y=codes, seed=draw_seed(generator(self.random_state))
        )[0]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = _in_r(self.functions, self._fitted, self._numbers(X), width=len(self.classes_))[1]
        return _checked(scores, (X.shape[0], len(self.classes_)))

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _numbers(self, X: Any) -> Any:
        return X if self._convert is None else self._convert(X)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return self.name


class RMultiLabelClassifier(MultiLabelClassifier):
    """Learns all labels at once. In R, they are the columns y1, y2 and so on of a 0/1 matrix."""

    capabilities = Capabilities(sparse_inputs=True, any_process=False)

    def __init__(self, functions: bytes = b"", name: str = "R learner", random_state: Any = None) -> None:
        self.functions = functions
        self.name = name
        self.random_state = random_state

    def _conversion(self, X: Any) -> Callable[[Any], Any] | None:
        return encoding_of(X)

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        labels = pd.DataFrame(Y * 1, columns=[f"y{place + 1}" for place in range(Y.shape[1])])
        self._fitted = _in_r(self.functions, b"", X, y=labels, seed=draw_seed(rng))[0]

    def _scores(self, X: Any) -> np.ndarray:
        return _checked(
            _in_r(self.functions, self._fitted, X, width=len(self.classes_))[1], (X.shape[0], len(self.classes_))
        )

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return self.name

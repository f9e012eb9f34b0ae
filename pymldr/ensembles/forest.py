"""A random forest of predictive clustering trees."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from pymldr.core.docstrings import borrowing
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import encoding_of
from pymldr.learning.parameters import NONE, Rule, between, whole
from pymldr.learning.seeding import draw_seed


@borrowing()
class RFPCT(MultiLabelClassifier):
    """RF-PCT: a random forest whose splits reduce the summed variance of the labels (Kocev et al. 2007).

    The trees are scikit-learn's, unpruned. The defaults are those of the comparison by Madjarov et al. (2012).

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees, each on a bootstrap sample.
    max_features : int or float, optional
        How many features, or what share of them, are tried at a split. By default a tenth, rounded down, plus one.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.ensembles.RFPCT(random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_auc(Y[1::2], model.predict_proba(X[1::2])), 1)
    0.9
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_estimators": whole(1),
        "max_features": NONE | whole(1) | between(0, 1, above=True),
    }

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _conversion(self, X: Any) -> Callable[[Any], Any] | None:
        return encoding_of(X)

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        tried = X.shape[1] // 10 + 1 if self.max_features is None else self.max_features
        self._forest = RandomForestRegressor(
            self.n_estimators, max_features=tried, random_state=draw_seed(rng), n_jobs=self.n_jobs
        )
        # Threads would add up the trees' answers in any order.
        self._forest.fit(X, Y * 1.0 if Y.shape[1] > 1 else Y[:, 0] * 1.0).set_params(n_jobs=1)

    def _scores(self, X: Any) -> np.ndarray:
        return self._forest.predict(X).reshape(X.shape[0], -1)

"""The undersampling mechanism as a scikit-learn classifier, of two classes or of a label table."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

from pymldr.classifiers import LMNN
from pymldr.core.docstrings import borrowing
from pymldr.ensembles.imbalance.mechanism import Blueprint, RatioEnsemble
from pymldr.ensembles.imbalance.two_classes import TwoClassesOrLabels
from pymldr.ensembles.voting import VOTING, is_soft
from pymldr.learning.members import logistic_regression
from pymldr.learning.parallel import one_blas_thread
from pymldr.learning.parameters import BOOLEAN, ESTIMATOR, NONE, POSITIVE, SEQUENCE, Rule, between, one_of, whole
from pymldr.learning.state import WithPlainState

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RATIOS = Rule("a list of positive numbers", lambda v: SEQUENCE.holds(v) and len(v) > 0 and all(map(POSITIVE.holds, v)))


class UndersamplingEnsemble(WithPlainState, TwoClassesOrLabels):
    """Weak learners on all minority rows and some majority rows.

    Parameters
    ----------
    estimator : classifier
        The weak learner. By default the mean of a logistic regression and a random tree.
    n_estimators : int
        The weak learners at each ratio.
    metric_learner : transformer
        A supervised one, fitted on each subsample. By default ``LMNN(alpha=3, max_iter=3)``.
    ratios : list of float
        Majority rows drawn per minority row; at least four are drawn.
    weighting : str
        Of the ratios: ``"uniform"``; ``"gaussian"`` around 1; ``"asset"``, by the validation rows that a ratio gets
        right and few others do; or ``"balanced_asset"``, in which both classes of those rows count the same.
    k : float or "auto"
        How much asset weights favour hard rows. ``"auto"`` takes the value with the best G-mean on the validation rows.
    variance : float or "auto"
        The σ² of Gaussian weights. ``"auto"`` chooses as for `k`.
    validation_size : float
        The share of each class that is held out, where the weights need it.
    refit : bool
        Whether to fit again on all rows after that.
    voting : {"soft", "hard"}
        A label's score is the mean of the members' scores, or of their predictions. ``"confidence"`` and ``"majority"``
        are other names for the two.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "metric_learner": NONE | ESTIMATOR,
        "n_estimators": whole(1),
        "ratios": _RATIOS,
        "weighting": one_of("uniform", "gaussian", "asset", "balanced_asset"),
        "k": one_of("auto") | between(0),
        "variance": one_of("auto") | POSITIVE,
        "validation_size": between(0, 0.9, above=True),
        "refit": BOOLEAN,
        "voting": VOTING,
    }
    estimator: Any
    n_estimators: int
    voting: str
    metric_learner: Any = None
    ratios: Any = (1.0,)
    weighting: str = "uniform"
    k: Any = 1.0
    variance: Any = 0.2
    validation_size: float = 0.2
    refit: bool = False
    weights_: Any
    k_: Any
    variance_: Any

    def _as_one_label(self) -> None:
        self.weights_ = self.weights_.iloc[:, 0].rename("weight")
        self.k_, self.variance_ = self.k_[0], self.variance_[0]

    @borrowing()
    def plot_weights(self, *, ax: "Axes | None" = None, title: str = "Weights by sampling ratio") -> "Axes":
        """Draw bars of ``weights_``; for several labels, of their mean, with a dot for each label.

        Returns
        -------
        Axes
        """
        from pymldr.plots import style

        check_is_fitted(self)
        table, ax = pd.DataFrame(self.weights_), ax or style.new_axes(6, 3.8)
        places, n_labels = np.arange(len(table)), table.shape[1]
        ax.bar(places, table.mean(axis="columns"), color=style.BLUE)
        if n_labels > 1:
            ax.plot(places, table, "o", color="black", markersize=2, alpha=0.5)
        style.plain_frame(ax, grid="y")
        ax.set_xticks(places, [f"{ratio:g}" for ratio in table.index])
        ax.set(xlabel="Majority rows per minority row", ylabel="Weight")
        style.set_heading(ax, title, f"The mean of {n_labels:,} labels, and a dot for each." * (n_labels > 1))
        return ax

    def _metric(self) -> Any:
        if "metric_learner" not in self.get_params(deep=False):
            return None
        return LMNN(alpha=3.0, max_iter=3) if self.metric_learner is None else self.metric_learner

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        recipe = Blueprint(
            _default_learners() if self.estimator is None else (self.estimator,),
            self._metric(),
            np.array(self.ratios, dtype=float),
            self.n_estimators,
            not is_soft(self.voting),
            self.weighting,
            self.k,
            self.variance,
            self.validation_size,
            self.refit,
        )
        with one_blas_thread:
            self._ensembles = [RatioEnsemble(X, column, recipe, rng, self._each) for column in Y.T]
        weights = np.column_stack([each.weights for each in self._ensembles])
        self.weights_ = pd.DataFrame(weights, index=pd.Index(recipe.ratios, name="ratio"), columns=self.label_names_)
        self.k_, self.variance_ = np.array([(each.k, each.variance) for each in self._ensembles]).T

    def _scores(self, X: Any) -> np.ndarray:
        return np.column_stack([each.positive(X) for each in self._ensembles])


def _default_learners() -> tuple[Any, ...]:
    """A line and a tree err on different rows, and their mean did better than either."""
    return logistic_regression(3, max_iter=1000), DecisionTreeClassifier(max_features="sqrt")

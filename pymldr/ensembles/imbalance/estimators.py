"""The four ensembles: with one ratio or many, and with or without a learned metric."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from sklearn.neighbors import KNeighborsClassifier

from pymldr.classifiers import LMNN
from pymldr.ensembles.imbalance.base import UndersamplingEnsemble
from pymldr.learning.features import Scaling

Weighting = Literal["uniform", "gaussian", "asset", "balanced_asset"]

_RATIOS = (0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0)


class EasyEnsemble(UndersamplingEnsemble):
    """Weak learners on all minority rows and as many random majority rows (Liu, Wu and Zhou 2009).

    Its parameters are as in `MMEnsemble`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 20,
        scaling: Scaling = "standard",
        voting: Literal["soft", "hard"] = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs


class MLEnsemble(UndersamplingEnsemble):
    """`EasyEnsemble` in which each weak learner first learns its own metric (Komamizu 2021).

    Its parameters are as in `MMEnsemble`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 20,
        metric_learner: Any = None,
        scaling: Scaling = "standard",
        voting: Literal["soft", "hard"] = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.metric_learner = metric_learner
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs


class MUEnsemble(UndersamplingEnsemble):
    """An `EasyEnsemble` at each of several sampling ratios (Komamizu, Uehara, Ogawa and Toyama 2020).

    Its parameters are as in `MMEnsemble`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 3,
        ratios: Sequence[float] = _RATIOS,
        weighting: Weighting = "gaussian",
        k: float | Literal["auto"] = 1.0,
        variance: float | Literal["auto"] = 0.2,
        validation_size: float = 0.2,
        refit: bool = True,
        scaling: Scaling = "standard",
        voting: Literal["soft", "hard"] = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.ratios = ratios
        self.weighting = weighting
        self.k = k
        self.variance = variance
        self.validation_size = validation_size
        self.refit = refit
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs


class MMEnsemble(UndersamplingEnsemble):
    """An `MLEnsemble` at each of several sampling ratios (Komamizu 2021). `paper` gives the paper's settings.

    Parameters
    ----------
    estimator
        The weak learner, any classifier. By default the mean of a logistic regression and a random tree.
    n_estimators
        The weak learners at each ratio.
    metric_learner
        A supervised transformer, fitted on each subsample. By default ``LMNN(alpha=3, max_iter=3)``.
    ratios
        Majority rows drawn per minority row; at least four are drawn.
    weighting
        Of the ratios: ``"uniform"``; ``"gaussian"`` around 1; ``"asset"``, by the validation rows that a ratio gets
        right and few others do; or ``"balanced_asset"``, in which both classes of those rows count the same.
    k, variance
        How much asset weights favour hard rows, and the σ² of Gaussian ones. ``"auto"`` takes the value with the best
        G-mean on the validation rows.
    validation_size, refit
        The share of each class held out, where the weights need it, and whether to fit again on all rows after.
    scaling
        Of the encoded and imputed features: ``"standard"``, ``"power"`` (Yeo-Johnson), ``"range"`` or None.
    voting
        Whether the weak learners' probabilities (``"soft"``) or predictions (``"hard"``) are averaged.

    Attributes
    ----------
    weights_
        By ratio: a Series, or for a label table a DataFrame with a column for each label.
    k_, variance_
        Those used; for a label table, one for each label.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 3,
        metric_learner: Any = None,
        ratios: Sequence[float] = _RATIOS,
        weighting: Weighting = "balanced_asset",
        k: float | Literal["auto"] = 1.0,
        variance: float | Literal["auto"] = 0.2,
        validation_size: float = 0.2,
        refit: bool = True,
        scaling: Scaling = "standard",
        voting: Literal["soft", "hard"] = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.metric_learner = metric_learner
        self.ratios = ratios
        self.weighting = weighting
        self.k = k
        self.variance = variance
        self.validation_size = validation_size
        self.refit = refit
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Asset weights with k chosen on validation rows, and ten LMNNs with 3-NN at each ratio."""
        settings: dict[str, Any] = {"estimator": KNeighborsClassifier(3), "metric_learner": LMNN(), "n_estimators": 10}
        settings |= {"weighting": "asset", "k": "auto", "refit": False}
        return cls(**settings | changes)

"""The four ensembles: with one ratio or many, and with or without a learned metric."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from sklearn.neighbors import KNeighborsClassifier

from pymldr.classifiers import LMNN
from pymldr.core.docstrings import borrowing
from pymldr.ensembles.imbalance.base import UndersamplingEnsemble
from pymldr.ensembles.voting import Voting
from pymldr.learning.features import Scale, Scaling

Weighting = Literal["uniform", "gaussian", "asset", "balanced_asset"]

_RATIOS = (0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0)


@borrowing()
class EasyEnsemble(UndersamplingEnsemble):
    """Weak learners on all minority rows and as many random majority rows (Liu, Wu and Zhou 2009).

    Parameters
    ----------
    n_estimators : int, default=20
        The weak learners.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(200, weights=[0.9], random_state=0)
    >>> model = pymldr.ensembles.EasyEnsemble(random_state=0).fit(X[::2], y[::2])
    >>> model.predict_proba(X[1::2]).shape
    (100, 2)
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 20,
        scale: Scale = True,
        scaling: Scaling = "standard",
        voting: Voting = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.scale = scale
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs


@borrowing(EasyEnsemble)
class MLEnsemble(UndersamplingEnsemble):
    """`EasyEnsemble` in which each weak learner first learns its own metric (Komamizu 2021).

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(200, weights=[0.9], random_state=0)
    >>> model = pymldr.ensembles.MLEnsemble(n_estimators=5, random_state=0).fit(X[::2], y[::2])
    >>> model.predict(X[1::2]).shape
    (100,)
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 20,
        metric_learner: Any = None,
        scale: Scale = True,
        scaling: Scaling = "standard",
        voting: Voting = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.metric_learner = metric_learner
        self.scale = scale
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs


@borrowing()
class MUEnsemble(UndersamplingEnsemble):
    """An `EasyEnsemble` at each of several sampling ratios (Komamizu, Uehara, Ogawa and Toyama 2020).

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(200, weights=[0.9], random_state=0)
    >>> model = pymldr.ensembles.MUEnsemble(ratios=[0.5, 1, 2], random_state=0).fit(X, y)
    >>> model.weights_.round(2).to_dict()
    {0.5: 0.33, 1.0: 0.62, 2.0: 0.05}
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
        scale: Scale = True,
        scaling: Scaling = "standard",
        voting: Voting = "soft",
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
        self.scale = scale
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs


@borrowing()
class MMEnsemble(UndersamplingEnsemble):
    """An `MLEnsemble` at each of several sampling ratios (Komamizu 2021). `paper` gives the paper's settings.

    Attributes
    ----------
    weights_ : Series or DataFrame
        By ratio. For a table of labels it has a column for each.
    k_ : float or array
        The one used; for a table of labels, one for each.
    variance_ : float or array
        Likewise.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(200, weights=[0.9], random_state=0)
    >>> model = pymldr.ensembles.MMEnsemble(ratios=[0.5, 1, 2], random_state=0).fit(X, y)
    >>> model.plot_weights().figure.savefig("weights.png")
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
        scale: Scale = True,
        scaling: Scaling = "standard",
        voting: Voting = "soft",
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
        self.scale = scale
        self.scaling = scaling
        self.voting = voting
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Make one with the settings of the paper.

        They are asset weights with k chosen on validation rows, and ten LMNNs with 3-NN at each ratio.

        Parameters
        ----------
        **changes
            Parameters to set otherwise.

        Returns
        -------
        MMEnsemble

        Examples
        --------
        >>> pymldr.ensembles.MMEnsemble.paper(random_state=0).weighting
        'asset'
        """
        settings: dict[str, Any] = {"estimator": KNeighborsClassifier(3), "metric_learner": LMNN(), "n_estimators": 10}
        settings |= {"weighting": "asset", "k": "auto", "refit": False}
        return cls(**settings | changes)

"""Ensembles of multi-label classifiers, as scikit-learn estimators."""

from typing import TYPE_CHECKING, Any

from pymldr.ensembles import diversity, fusion
from pymldr.ensembles.bagging import EBR, ECC, EPS
from pymldr.ensembles.evolutionary import EvolutionaryEnsemble
from pymldr.ensembles.forest import RFPCT
from pymldr.ensembles.imbalance import EasyEnsemble, MLEnsemble, MMEnsemble, MUEnsemble
from pymldr.ensembles.imbalance.rivals import DDAE, IML
from pymldr.ensembles.rakel import RAkEL

if TYPE_CHECKING:
    from pymldr.auto.estimator import AutoEnsemble

__all__ = [
    "DDAE",
    "EBR",
    "ECC",
    "EPS",
    "IML",
    "RFPCT",
    "AutoEnsemble",
    "EasyEnsemble",
    "EvolutionaryEnsemble",
    "MLEnsemble",
    "MMEnsemble",
    "MUEnsemble",
    "RAkEL",
    "diversity",
    "fusion",
]


def __getattr__(name: str) -> Any:
    if name == "AutoEnsemble":  # it is built on this package, so it cannot be imported above
        from pymldr.auto.estimator import AutoEnsemble

        return AutoEnsemble
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

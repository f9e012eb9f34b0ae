"""Ensembles of multi-label classifiers, as scikit-learn estimators."""

from pymldr.ensembles.bagging import EBR, ECC, EPS
from pymldr.ensembles.evolutionary import EvolutionaryEnsemble
from pymldr.ensembles.imbalance import EasyEnsemble, MLEnsemble, MMEnsemble, MUEnsemble
from pymldr.ensembles.rakel import RAkEL

__all__ = [
    "EBR",
    "ECC",
    "EPS",
    "EasyEnsemble",
    "EvolutionaryEnsemble",
    "MLEnsemble",
    "MMEnsemble",
    "MUEnsemble",
    "RAkEL",
]

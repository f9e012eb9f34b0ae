"""Ensembles of multi-label classifiers, as scikit-learn estimators."""

from pymldr.ensembles import diversity, fusion
from pymldr.ensembles.auto import AutoEnsemble
from pymldr.ensembles.bagging import EBR, ECC, EPS
from pymldr.ensembles.evolutionary import EvolutionaryEnsemble
from pymldr.ensembles.imbalance import EasyEnsemble, MLEnsemble, MMEnsemble, MUEnsemble
from pymldr.ensembles.rakel import RAkEL

__all__ = [
    "EBR",
    "ECC",
    "EPS",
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

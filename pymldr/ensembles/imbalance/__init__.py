"""Undersampling ensembles for imbalanced classes and labels."""

from pymldr.ensembles.imbalance.estimators import EasyEnsemble, MLEnsemble, MMEnsemble, MUEnsemble

__all__ = ["EasyEnsemble", "MLEnsemble", "MMEnsemble", "MUEnsemble"]

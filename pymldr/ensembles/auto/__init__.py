"""AutoEnsemble: overproduce with Optuna, select by diversity, fuse."""

from pymldr.ensembles.auto.estimator import AutoEnsemble

__all__ = ["AutoEnsemble"]

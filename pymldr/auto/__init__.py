"""AutoEnsemble: overproduce with Optuna, select by diversity, fuse."""

from pymldr.auto.estimator import AutoEnsemble

__all__ = ["AutoEnsemble"]

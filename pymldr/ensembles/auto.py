"""Where `AutoEnsemble` was released. It lives in `pymldr.auto`."""

from pymldr.auto.estimator import AutoEnsemble

__all__ = ["AutoEnsemble"]

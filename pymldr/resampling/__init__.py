"""Multi-label samplers: ``fit_resample(X, Y)`` as in imbalanced-learn, or ``resample(mld)``.

Afterwards ``sample_indices_`` has the input row that each row is or grew from, and ``synthetic_`` whether it was made.
"""

from pymldr.resampling.cleaning import MLTL, MLeNN
from pymldr.resampling.local import MLSOL, MLUL
from pymldr.resampling.plot import plot_resampling
from pymldr.resampling.random import LPROS, LPRUS, MLROS, MLRUS
from pymldr.resampling.remedial import REMEDIAL
from pymldr.resampling.synthetic import MLSMOTE, MLRkNNOS

__all__ = [
    "LPROS",
    "LPRUS",
    "MLROS",
    "MLRUS",
    "MLSMOTE",
    "MLSOL",
    "MLTL",
    "MLUL",
    "REMEDIAL",
    "MLRkNNOS",
    "MLeNN",
    "plot_resampling",
]

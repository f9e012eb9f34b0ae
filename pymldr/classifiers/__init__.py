"""Multi-label classifiers, as scikit-learn estimators."""

from pymldr.classifiers.binary import BinaryRelevance, ClassifierChain, StackedBinaryRelevance
from pymldr.classifiers.c45 import C45Classifier
from pymldr.classifiers.homer import HOMER
from pymldr.classifiers.lmnn import LMNN
from pymldr.classifiers.neighbors import IBLR, BRkNN, MLkNN
from pymldr.classifiers.pairwise import CalibratedLabelRanking
from pymldr.classifiers.powerset import LabelPowerset, PrunedSets
from pymldr.classifiers.linear.estimators import LabelTree, LinearClassifier

__all__ = [
    "HOMER",
    "IBLR",
    "LMNN",
    "BRkNN",
    "BinaryRelevance",
    "C45Classifier",
    "CalibratedLabelRanking",
    "ClassifierChain",
    "LabelPowerset",
    "LabelTree",
    "LinearClassifier",
    "MLkNN",
    "PrunedSets",
    "StackedBinaryRelevance",
]

"""Multi-label classifiers, as scikit-learn estimators."""

from pymldr.classifiers.binary import BinaryRelevance, ClassifierChain, StackedBinaryRelevance
from pymldr.classifiers.c45 import C45Classifier
from pymldr.classifiers.homer import HOMER
from pymldr.classifiers.kernel import KernelClassifier
from pymldr.classifiers.linear.estimators import LabelTree, LinearClassifier
from pymldr.classifiers.lmnn import LMNN
from pymldr.classifiers.neighbors import IBLR, BRkNN, MLkNN
from pymldr.classifiers.pairwise import CalibratedLabelRanking
from pymldr.classifiers.powerset import LabelPowerset, PrunedSets

__all__ = [
    "HOMER",
    "IBLR",
    "LMNN",
    "BRkNN",
    "BinaryRelevance",
    "C45Classifier",
    "CalibratedLabelRanking",
    "ClassifierChain",
    "KernelClassifier",
    "LabelPowerset",
    "LabelTree",
    "LinearClassifier",
    "MLkNN",
    "PrunedSets",
    "StackedBinaryRelevance",
]

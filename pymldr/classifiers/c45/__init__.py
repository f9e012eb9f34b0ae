"""C4.5 (Quinlan 1993), with the rules and tolerances of Weka's J48."""

from pymldr.classifiers.c45.estimator import C45Classifier

__all__ = ["C45Classifier"]

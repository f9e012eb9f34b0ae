"""Thirteen ways to fuse the outputs of any classifiers, after PUSION (Wilhelm et al. 2023).

Each takes decision profiles, an array of rows × members × classes or labels, as `decision_profiles` makes it::

    rule = DecisionTemplates().fit(decision_profiles(models, X_valid), y_valid)
    rule.predict(decision_profiles(models, X_new))
"""

from pymldr.ensembles.fusion.base import Fusion, decision_profiles
from pymldr.ensembles.fusion.counting import BehaviourKnowledgeSpace, NaiveBayes, WeightedVote
from pymldr.ensembles.fusion.stacking import NearestNeighbors, NeuralNetwork
from pymldr.ensembles.fusion.templates import DecisionTemplates, DempsterShafer, MaximumLikelihood
from pymldr.ensembles.fusion.untrained import (
    Average,
    BordaCount,
    CosineSimilarity,
    MacroMajorityVote,
    MicroMajorityVote,
)

__all__ = [
    "Average",
    "BehaviourKnowledgeSpace",
    "BordaCount",
    "CosineSimilarity",
    "DecisionTemplates",
    "DempsterShafer",
    "Fusion",
    "MacroMajorityVote",
    "MaximumLikelihood",
    "MicroMajorityVote",
    "NaiveBayes",
    "NearestNeighbors",
    "NeuralNetwork",
    "WeightedVote",
    "decision_profiles",
]

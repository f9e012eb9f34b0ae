"""The evolutionary ensemble of Moyano, Gibaja, Cano, Luna and Ventura."""

from pymldr.ensembles.evolutionary.estimator import EvolutionaryEnsemble

__all__ = ["EvolutionaryEnsemble"]

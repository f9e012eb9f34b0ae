"""Comparing learners over data sets, folds and seeds, with stored results and tests of significance."""

from pymldr.experiments.results import Results, read_results
from pymldr.experiments.runner import compare
from pymldr.experiments.significance import Friedman, Wilcoxon, bayesian_signed_rank, friedman, holm, wilcoxon

__all__ = [
    "Friedman",
    "Results",
    "Wilcoxon",
    "bayesian_signed_rank",
    "compare",
    "friedman",
    "holm",
    "read_results",
    "wilcoxon",
]

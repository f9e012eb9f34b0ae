"""Choosing a learner: `start` by a few rules and fits, and `estimator` by a search."""

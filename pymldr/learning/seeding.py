"""Randomness that never touches NumPy's global generator."""

import inspect
from typing import TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone

RandomState: TypeAlias = int | np.random.Generator | np.random.RandomState | None

_SEED_NAMES = ("random_state", "random_seed", "seed")
_SEEDS = 2**31


def generator(random_state: RandomState) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(_SEEDS)
    return np.random.default_rng(random_state)


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(_SEEDS))


def seeded(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """A copy in which every `random_state` that the user left as None, however deep, is set."""
    copy = clone(estimator, safe=False)
    parameters = copy.get_params() if hasattr(copy, "get_params") else {}
    for part in [copy, *parameters.values()]:
        if hasattr(part, "get_params") or hasattr(part, "fit"):
            _set_seed(part, seed)
    return copy


def _set_seed(part: BaseEstimator, seed: int) -> None:
    if isinstance(part, type):
        return
    given = part.get_params(deep=False) if hasattr(part, "get_params") else vars(part)
    # Some, such as CatBoost, list only the parameters that were set.
    known = given if isinstance(part, BaseEstimator) else {*given, *inspect.signature(type(part)).parameters}
    name = next((each for each in _SEED_NAMES if each in known), None)
    if name is None or any(given.get(each) is not None for each in _SEED_NAMES):
        return
    if not seed and not getattr(type(part).__init__, "__module__", "").startswith(("sklearn.", "pymldr.")):
        seed = _SEEDS - 1  # some refuse 0, or take it for no seed
    if hasattr(part, "set_params"):
        part.set_params(**{name: seed})
    else:
        setattr(part, name, seed)

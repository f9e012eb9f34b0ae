"""Randomness that never touches NumPy's global generator."""

from typing import Any

import numpy as np
from sklearn.base import clone


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    return np.random.default_rng(random_state)


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` that the user left as None, however deep, is set."""
    copy = clone(estimator)
    unset = [
        name for name, value in copy.get_params().items() if name.split("__")[-1] == "random_state" and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, seed)) if unset else copy

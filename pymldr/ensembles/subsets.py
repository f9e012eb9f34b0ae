"""Random subsets of the labels."""

import math

import numpy as np

Subset = tuple[int, ...]


def disjoint_subsets(n_labels: int, k: int, rng: np.random.Generator) -> list[Subset]:
    order = rng.permutation(n_labels).tolist()
    return [tuple(sorted(order[start : start + k])) for start in range(0, n_labels, k)]


def random_subset(n_labels: int, k: int, rng: np.random.Generator, holding: Subset = ()) -> Subset:
    others = [label for label in rng.choice(n_labels, k, replace=False).tolist() if label not in holding]
    return tuple(sorted([*holding, *others][:k]))


def overlapping_subsets(n_labels: int, k: int, count: int, rng: np.random.Generator, *, cover: bool) -> list[Subset]:
    """Distinct while enough exist. With `cover`, every label is in one, as far as their number allows."""
    chosen = (
        [random_subset(n_labels, k, rng, part) for part in disjoint_subsets(n_labels, k, rng)][:count] if cover else []
    )
    used, possible = set(chosen), math.comb(n_labels, k)
    while len(chosen) < count:
        if len(used) == possible:
            used.clear()
        if (subset := random_subset(n_labels, k, rng)) not in used:
            used.add(subset)
            chosen.append(subset)
    return chosen

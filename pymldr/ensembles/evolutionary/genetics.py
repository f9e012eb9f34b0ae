"""The genetic operators. An individual is a whole ensemble: its label subsets, sorted, so that equal ones are equal."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from pymldr.ensembles.subsets import Subset, random_subset

Individual = tuple[Subset, ...]

_RESIZE_PROBABILITY = 0.2


@dataclass(frozen=True)
class Genetics:
    n_labels: int
    n_members: int
    sizes: tuple[int, int]  # the least and the most labels of a member
    cover: bool
    crossover_probability: float
    mutation_probability: float
    rng: np.random.Generator

    def random_individual(self) -> Individual:
        sizes = self.rng.integers(self.sizes[0], self.sizes[1] + 1, self.n_members).tolist()
        return self._finished([random_subset(self.n_labels, size, self.rng) for size in sizes])

    def children(self, population: list[Individual], fitness: np.ndarray) -> list[Individual]:
        size = len(population)
        one, other = self.rng.integers(size, size=(2, size))
        children = [list(population[winner]) for winner in np.where(fitness[one] >= fitness[other], one, other)]
        parents = self.rng.permutation(np.flatnonzero(self.rng.random(size) < self.crossover_probability)).tolist()
        for first, second in zip(parents[::2], parents[1::2], strict=False):
            given, taken = self.rng.integers(self.n_members, size=2)
            children[first][given], children[second][taken] = children[second][taken], children[first][given]
        for mutant in np.flatnonzero(self.rng.random(size) < self.mutation_probability).tolist():
            children[mutant] = [self._mutated(subset) for subset in children[mutant]]
        return [self._finished(child) for child in children]

    def _mutated(self, subset: Subset) -> Subset:
        """One label leaves and another joins. Where the size may vary, at times only one of the two happens."""
        staying = list(subset)
        leaving = staying.pop(self.rng.integers(len(subset)))
        joining = int(self.rng.integers(max(1, self.n_labels - len(subset))))
        for label in subset:  # count only the labels outside it
            joining += label <= joining
        choices = [staying] * (len(subset) > self.sizes[0]) + [[*staying, leaving, joining]] * (
            len(subset) < self.sizes[1]
        )
        if choices and self.rng.random() < _RESIZE_PROBABILITY:
            return tuple(sorted(choices[self.rng.integers(len(choices))]))
        return tuple(sorted([*staying, joining])) if joining < self.n_labels else subset

    def _finished(self, subsets: list[Subset]) -> Individual:
        """With `cover`, a label without a member takes the place of one that has several."""
        uses = Counter(label for subset in subsets for label in subset)
        for absent in [label for label in range(self.n_labels) if self.cover and label not in uses]:
            spare = [(row, label) for row, subset in enumerate(subsets) for label in subset if uses[label] > 1]
            row, replaced = spare[self.rng.integers(len(spare))]
            subsets[row] = tuple(sorted(absent if label == replaced else label for label in subsets[row]))
            uses[replaced] -= 1
        return tuple(sorted(subsets))


def with_elite(
    parents: list[Individual], parent_fitness: np.ndarray, children: list[Individual], fitness: np.ndarray
) -> tuple[list[Individual], np.ndarray]:
    """The best parent, if it beats every child, replaces the worst."""
    if parent_fitness.max() > fitness.max():
        worst, children, fitness = int(fitness.argmin()), children.copy(), fitness.copy()
        children[worst], fitness[worst] = parents[parent_fitness.argmax()], parent_fitness.max()
    return children, fitness

"""The distinct combinations of labels, kept as label positions."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.memory import require_memory


@dataclass(frozen=True)
class Labelsets:
    """The labelsets in order of first appearance."""

    members: csr_array  # labelsets × labels
    counts: np.ndarray  # instances of each labelset
    of_instance: np.ndarray  # each instance's labelset

    @classmethod
    def of(cls, labels: csr_array) -> "Labelsets":
        """Group the rows of a label matrix with sorted indices, in time linear in its entries."""
        for seed in itertools.count():
            of_instance, hashes = pd.factorize(_hash_rows(labels, seed))
            first = np.empty(len(hashes), dtype=np.intp)
            first[of_instance[::-1]] = np.arange(len(of_instance))[::-1]
            members = labels[first]
            rebuilt = members[of_instance]
            if np.array_equal(rebuilt.indptr, labels.indptr) and np.array_equal(rebuilt.indices, labels.indices):
                break  # no two labelsets shared a hash
        return cls(members, np.bincount(of_instance, minlength=len(hashes)), of_instance)

    def __len__(self) -> int:
        return len(self.counts)

    def positions(self, labelset: int) -> np.ndarray:
        return self.members.indices[self.members.indptr[labelset] : self.members.indptr[labelset + 1]]

    def mldr_order(self) -> np.ndarray:
        """The labelsets by rising count, then by bit string."""
        by_bits = self.bit_string_order()
        return by_bits[np.argsort(self.counts[by_bits], kind="stable")]

    def bit_string_order(self) -> np.ndarray:
        # Of two bit strings, the one whose first differing 1 comes later is the smaller.
        packed = (self.members.shape[1] - self.members.indices).astype(">u4").tobytes()
        keys = [packed[start:stop] for start, stop in itertools.pairwise((4 * self.members.indptr).tolist())]
        return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)

    def bit_strings(self) -> np.ndarray:
        count, width = self.members.shape
        require_memory(
            3 * count * width,
            f"{count:,} labelsets as strings of {width:,} bits",
            "choose fewer labels first, with mld[:, labels].",
        )
        text = (self.members.toarray() + np.int8(ord("0"))).tobytes().decode()
        return np.array([text[start : start + width] for start in range(0, len(text), width)], dtype=object)


def _hash_rows(labels: csr_array, seed: int) -> np.ndarray:
    keys = np.random.default_rng(seed).integers(2**64, size=labels.shape[1], dtype=np.uint64)
    running = np.zeros(labels.nnz + 1, dtype=np.uint64)
    np.cumsum(keys[labels.indices], out=running[1:])
    return np.diff(running[labels.indptr])

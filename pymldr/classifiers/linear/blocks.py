"""Fitting one block of linear models on some rows, with margins of rows that it has not yet seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from pymldr.classifiers.calibration import BIN_WIDTH, BINS, Evidence
from pymldr.classifiers.linear import descent
from pymldr.classifiers.linear.lanes import LANES, lane_table
from pymldr.learning.seeding import draw_seed

_FEW_ROWS = 5000
_LOSS_BY_PRUNE = 3  # the share of the margins' variance that may go, as a multiple of `prune`


class Block(NamedTuple):
    """`counts` says how many of the `values`, each with its lane, belong to each of the `features`."""

    features: np.ndarray
    counts: np.ndarray
    lanes: np.ndarray
    values: np.ndarray
    bias: np.ndarray
    evidence: Evidence
    n_sweeps: int


def stored_rows(X: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In the one set of types that the loops are compiled for. Unsigned, an index needs no test for being negative."""
    features = np.require(X.indices, np.int32, ["C", "W"]).view(np.uint32)
    return X.indptr.astype(np.int64), features, np.require(X.data, np.float32, ["C", "W"])


@dataclass(frozen=True)
class Rows:
    stored: tuple[np.ndarray, np.ndarray, np.ndarray]
    features: np.ndarray  # the number that each of its features has among all
    costs: np.ndarray  # C times the row's weight
    folds: np.ndarray  # in which it is held out for a while, or -1

    def take(self, chosen: np.ndarray) -> "Rows":
        starts = np.append(0, np.cumsum(self.stored[0][chosen + 1] - self.stored[0][chosen]))
        own = (starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32))
        places, used = np.zeros(len(self.features), np.uint32), np.empty(len(self.features), np.int32)
        n_used = descent.gather(self.stored, chosen, own, places, used)
        return Rows(own, used[:n_used], self.costs[chosen], self.folds[chosen])

    @cached_property
    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        norms, by_feature = np.ones(len(self.costs)), np.zeros((len(self.features), 3))
        descent.moments(self.stored, norms, by_feature)
        return norms, by_feature.T


@dataclass(frozen=True)
class Solver:
    tol: float
    max_iter: int
    prune: float

    def fit(self, rows: Rows, chosen: np.ndarray | None, positive: csc_array, unknown: Any, seed: int) -> Block:
        """A model for each column of `positive`, on the `chosen` rows, which are sorted, or on all."""
        is_small = len(rows.costs) < _FEW_ROWS
        rows = rows if chosen is None else rows.take(chosen)
        rng = np.random.default_rng(seed)
        n_rows, n_lanes = len(rows.costs), positive.shape[1]
        known = np.full(n_rows, 2**n_lanes - 1, np.uint64)
        targets = _bits(positive, chosen, n_rows), known if unknown is None else known & ~_bits(unknown, chosen, n_rows)
        ridges = 0.5 / rows.costs
        problem = (targets, ridges.astype(np.float32), (1 / (rows.moments[0] + ridges)).astype(np.float32))
        state, evidence = (lane_table(n_rows), lane_table(len(rows.features) + 1)), Evidence.none(n_lanes)

        for place, fold in enumerate(np.unique(rows.folds[rows.folds >= 0])):
            for table in state if place else ():
                table.fill(0)
            self._solve(rows, np.flatnonzero(rows.folds != fold), problem, state, rng)
            held_out = np.flatnonzero(rows.folds == fold)
            tallies = np.zeros((LANES, 2, BINS))
            weights = rows.costs / rows.costs.mean()
            descent.tally(rows.stored, held_out, targets, weights, state[1], lane_table(1), (tallies, BIN_WIDTH))
            evidence.add(tallies[:n_lanes], np.diff(positive.indptr) - _sums(targets[0][held_out])[:n_lanes])
        n_sweeps = self._solve(rows, np.arange(n_rows), problem, state, rng)  # from where the last fold left off
        features, counts, lanes, values, bias = self._pruned(rows, state[1], is_small)
        return Block(features, counts, lanes, values, bias, evidence, n_sweeps)

    def _solve(self, rows: Rows, chosen: np.ndarray, problem: Any, state: Any, rng: np.random.Generator) -> int:
        order = np.empty_like(chosen)
        return descent.solve(rows.stored, chosen, order, problem, state, self.tol, self.max_iter, draw_seed(rng))

    def _pruned(self, rows: Rows, weights: np.ndarray, is_small: bool) -> tuple[np.ndarray, ...]:
        counts, sums, squares = rows.moments[1]
        # Between a weight's effect on a row that has the feature, and its effect on all rows together.
        effects = np.sqrt(squares / np.maximum(counts, 1) ** 0.75)
        limits = self.prune / np.maximum(effects, 1e-30)
        if is_small and self.prune:
            # With few rows all weights may be small. To drop them would change the margins that were calibrated.
            parts = weights[:-1] ** 2 * squares[:, None].astype(np.float32)
            totals = parts.sum(axis=0)
            shares = parts[:, totals > 0] / totals[totals > 0]
            sizes = np.abs(weights[:-1, totals > 0])
            while shares[sizes <= limits[:, None]].sum() > _LOSS_BY_PRUNE * self.prune * shares.shape[1]:
                limits /= 2
        kept = np.empty(len(counts), np.uint64)
        descent.mark_kept(weights, limits, sums / len(rows.costs), kept)
        sizes = np.bitwise_count(kept)
        lanes, values = np.empty(sizes.sum(), np.uint8), np.empty(sizes.sum(), np.float32)
        descent.pack(weights, kept, lanes, values)
        return rows.features[sizes > 0], sizes[sizes > 0], lanes, values, weights[-1].copy()


def _bits(columns: csc_array, chosen: np.ndarray | None, n_rows: int) -> np.ndarray:
    """For each chosen row, a bit for each column that has it."""
    rows, lanes = columns.indices, np.repeat(np.arange(columns.shape[1], dtype=np.uint64), np.diff(columns.indptr))
    if chosen is not None:
        places = np.searchsorted(chosen, rows).clip(max=n_rows - 1)
        rows, lanes = places[chosen[places] == rows], lanes[chosen[places] == rows]
    bits = np.zeros(n_rows, np.uint64)
    np.add.at(bits, rows, np.uint64(1) << lanes)
    return bits


def _sums(bits: np.ndarray) -> np.ndarray:
    octets = bits[bits > 0].astype("<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, bitorder="little").sum(axis=0, dtype=np.int64)

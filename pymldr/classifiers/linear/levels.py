"""The fitted models of one level of a tree, or of a flat classifier, and the search through levels."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array, csc_array, csr_array

from pymldr.classifiers.calibration import KNEE, sigmoids
from pymldr.classifiers.linear.blocks import Block, Rows, Solver, stored_rows
from pymldr.classifiers.linear.lanes import LANES, above, lane_table, larger, load, lowest_bit, store
from pymldr.learning.compiling import compiled


@dataclass(frozen=True)
class Layout:
    """What a level has to learn: which rows have each of its nodes, and where the children of each parent start."""

    positive: csc_array
    unknown: csc_array | None
    bounds: np.ndarray
    above: csc_array | None  # which rows have each parent; None for the root

    @property
    def spans(self) -> list[tuple[int, int, int]]:
        """Each block's parent, first node and end."""
        return [
            (parent, start, min(start + LANES, int(self.bounds[parent + 1])))
            for parent in range(len(self.bounds) - 1)
            for start in range(self.bounds[parent], self.bounds[parent + 1], LANES)
        ]

    def rows_of(self, parent: int) -> np.ndarray | None:
        return None if self.above is None else self.above.indices[slice(*self.above.indptr[parent : parent + 2])]

    def fit(self, solver: Solver, rows: Rows, parent: int, start: int, stop: int, seed: int) -> Block:
        chosen, unknown = self.rows_of(parent), None if self.unknown is None else self.unknown[:, start:stop]
        chosen = None if chosen is None else chosen.astype(np.int64)
        return solver.fit(rows, chosen, self.positive[:, start:stop], unknown, seed)


@dataclass(frozen=True)
class Level:
    """Its blocks one after the other. `nodes` has what each lane stands for: a node of this level, a label, or -1."""

    parents: np.ndarray
    feature_starts: np.ndarray
    weight_starts: np.ndarray
    features: np.ndarray
    counts: np.ndarray
    lanes: np.ndarray
    values: np.ndarray
    nodes: np.ndarray  # this and the next four are blocks × lanes
    bias: np.ndarray
    slopes: np.ndarray
    offsets: np.ndarray
    bends: np.ndarray
    knee: float

    @classmethod
    def of(cls, layout: Layout, blocks: Sequence[Block], names: np.ndarray) -> Self:
        parents, starts, stops = np.array(layout.spans).T
        is_used = np.arange(LANES) < (stops - starts)[:, None]
        nodes, curves = np.full(is_used.shape, -1, np.int32), np.zeros((3, *is_used.shape), np.float32)
        curves[1] = -np.inf
        nodes[is_used] = names
        curves[:, is_used] = sigmoids([each.evidence for each in blocks], np.diff(layout.positive.indptr)).T
        features, counts, lanes, values, bias = list(zip(*blocks, strict=True))[:5]
        ends = [np.cumsum([0, *map(len, parts)]) for parts in (features, values)]
        joined = map(np.concatenate, (features, counts, lanes, values))
        arrays: list[Any] = [np.ascontiguousarray(parents), *ends, *joined, nodes, np.stack(bias), *curves, KNEE]
        return cls(*arrays)

    def weights(self, shape: tuple[int, int]) -> csr_array:
        """Nodes × features."""
        nodes = self.nodes[np.repeat(np.arange(len(self.nodes)), np.diff(self.weight_starts)), self.lanes]
        return coo_array((self.values, (nodes, np.repeat(self.features, self.counts))), shape).tocsr()

    def is_sound(self, n_labels: int, n_features: int) -> bool:
        shape = (len(self.parents), LANES)
        ends = np.append(0, np.cumsum(self.counts, dtype=np.int64))
        tables = (self.bias, self.slopes, self.offsets, self.bends)
        return (
            all(each.shape == shape and each.dtype == np.float32 and each.flags.c_contiguous for each in tables)
            and isinstance(self.knee, float)
            and self.nodes.shape == shape
            and _are_within(self.nodes.ravel(), -1, n_labels - 1, self.nodes.size)
            and _are_within(self.parents, 0, n_labels, shape[0], rising=True)
            and _are_within(self.features, 0, n_features - 1, len(self.counts))
            and _are_within(self.counts, 0, LANES, len(self.counts))
            and _are_within(self.lanes, 0, LANES - 1, ends[-1])
            and self.values.shape == (ends[-1],)
            and _are_within(self.feature_starts, 0, len(self.features), shape[0] + 1, rising=True)
            and np.array_equal(self.weight_starts, ends[self.feature_starts])
        )

    def by_node(self, values: np.ndarray, n_nodes: int, otherwise: float) -> np.ndarray:
        result = np.full(n_nodes, otherwise)
        result[self.nodes[self.nodes >= 0]] = values[self.nodes >= 0]
        return result

    def curves(self, n_nodes: int) -> np.ndarray:
        """As `logits` takes them. A node that it lacks has the probability 0."""
        parts = ((self.slopes, 0.0), (self.offsets, -np.inf), (self.bends, 0.0))
        return np.array(
            [self.by_node(values, n_nodes, otherwise) for values, otherwise in parts] + [[self.knee] * n_nodes]
        )

    def margins(self, X: csr_array, n_nodes: int) -> np.ndarray:
        """Of a level under the root. A node that it lacks has the margin -1."""
        table = np.full((X.shape[0], n_nodes), -1, np.float32)
        self._run(X, *_at_the_root(X.shape[0]), table, np.empty((0, 0), np.int32))
        return table

    def _run(self, X: csr_array, nodes: np.ndarray, scores: np.ndarray, *results: np.ndarray) -> None:
        """For each row, `nodes` has the parents that it has reached, or -1, and `scores` their probabilities."""
        order = np.argsort(nodes, axis=None, kind="stable")
        starts = np.searchsorted(nodes.ravel()[order], np.arange(self.parents[-1] + 2))
        visitors = (starts, order // nodes.shape[1], scores.ravel()[order])
        _visit(
            stored_rows(X),
            tuple(getattr(self, each.name) for each in fields(self)),
            visitors,
            np.zeros(X.shape[1], np.int64),
            lane_table(1),
            *results,
        )


def _are_within(numbers: np.ndarray, least: int, most: int, size: int, *, rising: bool = False) -> bool:
    if numbers.dtype.kind not in "iu" or numbers.shape != (size,) or (rising and (numbers[1:] < numbers[:-1]).any()):
        return False
    return not size or bool(least <= int(numbers.min()) and int(numbers.max()) <= most)


def _at_the_root(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros((n_rows, 1), np.int32), np.ones((n_rows, 1), np.float32)


def best_leaves(
    levels: Sequence[Level], X: csr_array, k: int, beam: int, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rows × k labels, best first and -1 for none, and the products of the probabilities along their paths."""
    nodes, scores = _at_the_root(X.shape[0])
    for level in levels:
        shape = (X.shape[0], k if level is levels[-1] else beam)
        found = np.full(shape, least, np.float32), np.full(shape, -1, np.int32)
        level._run(X, nodes, scores, *found)
        scores, nodes = found
    return nodes, scores


@compiled(allocates=False)
def _visit(
    rows: Any, level: Any, visitors: Any, places: np.ndarray, room: np.ndarray, scores: np.ndarray, best: np.ndarray
) -> None:
    """A block at a time, so that its weights stay in the cache. Without room in `best`, `scores` gets all margins."""
    starts, row_features, row_values = rows
    parents, feature_starts, weight_starts, features, counts, lanes, values = level[:7]
    nodes, bias, slopes, offsets, bends, knee = level[7:]
    visitor_starts, visitor_rows, visitor_scores = visitors
    for block in range(len(parents)):
        first, end = visitor_starts[parents[block]], visitor_starts[parents[block] + 1]
        if first == end:
            continue
        position = weight_starts[block]
        for entry in range(feature_starts[block], feature_starts[block + 1]):
            places[features[entry]] = position * 128 + counts[entry]
            position += counts[entry]
        for visitor in range(first, end):
            row, reached = visitor_rows[visitor], visitor_scores[visitor]
            if len(best) and reached <= scores[row, -1]:
                continue
            store(room, 0, load(bias, block))
            for entry in range(starts[row], starts[row + 1]):
                place, value = places[row_features[np.uint64(entry)]], row_values[np.uint64(entry)]
                for weight in range(place >> 7, (place >> 7) + (place & 127)):
                    room[0, lanes[np.uint64(weight)]] += value * values[np.uint64(weight)]
            if len(best):
                bent = larger(load(room, 0) - knee, 0.0) * load(bends, block)
                store(room, 0, load(room, 0) * load(slopes, block) + load(offsets, block) + bent)
                _keep_best(room, nodes, block, reached, scores, best, row)
            else:
                for lane in range(LANES):
                    if nodes[block, lane] >= 0:
                        scores[row, nodes[block, lane]] = room[0, lane]
        for entry in range(feature_starts[block], feature_starts[block + 1]):
            places[features[entry]] = 0


@compiled(inner=True)
def _keep_best(
    logits: np.ndarray, nodes: np.ndarray, block: int, reached: float, scores: np.ndarray, best: np.ndarray, row: int
) -> None:
    left = above(load(logits, 0), np.log(scores[row, -1] / (reached - scores[row, -1])))
    while left:
        lane = lowest_bit(left)
        left &= left - np.uint64(1)
        score, place = reached / (1 + np.exp(-logits[0, lane])), best.shape[1] - 1
        if score > scores[row, place]:
            while place and score > scores[row, place - 1]:
                scores[row, place], best[row, place] = scores[row, place - 1], best[row, place - 1]
                place -= 1
            scores[row, place], best[row, place] = score, nodes[block, lane]

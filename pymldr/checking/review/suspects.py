"""How much likelier a row's tags are if one was dropped, added or swapped, than if they are right."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pymldr.checking.review.context import Context
from pymldr.core.arrays import ranks_in_rows

_ODDS_OF_A_KIND = 0.1 / 0.9 / 3  # a tenth of the rows are taken to have a mistake, of any of the three kinds
_BY_FREQUENCY = 0.5  # of the tags that are added by mistake, so many go as tags are used; the others are any
_SWAPPED_IN, _SWAPPED_OUT = 5, 10  # of a row's tags, and of those that it lacks


class Suspects(NamedTuple):
    """The odds that each row has a mistake, and that each of the context's cells is one.

    `partners` has, for a cell that is wrong mostly as part of a swap, the other label of that swap; else -1.
    """

    of_rows: np.ndarray
    of_cells: np.ndarray
    partners: np.ndarray


def suspects_in(context: Context) -> Suspects:
    cells = context.cells
    n_rows, n_labels = context.labels.shape
    rows = cells.rows
    present = cells.present
    sizes = context.sizes[cells.rows]
    log_odds = context.log_odds(cells)
    chosen = (1 - _BY_FREQUENCY) / np.maximum(n_labels - cells.n_others, 1)
    chosen += _BY_FREQUENCY * context.counts[cells.labels] / context.counts.sum()
    alone = _ODDS_OF_A_KIND * np.where(present, np.exp(-log_odds) * chosen, np.exp(log_odds) / (sizes + 1))

    wrong, right = _pairs(rows, alone, present, n_rows)
    lacking = cells.take(right)
    lacking = lacking._replace(support=lacking.support - context.evidence(lacking, cells.labels[wrong]))
    swaps = alone[wrong] * np.exp(context.log_odds(lacking._replace(n_others=lacking.n_others - 1))) / sizes[wrong]
    of_rows = np.bincount(rows, alone, n_rows) + np.bincount(rows[wrong], swaps, n_rows)
    ends = np.append(wrong, right)
    twice = np.tile(swaps, 2)
    own = alone + np.bincount(ends, twice, len(rows))

    # Other explanations of a row compete with a cell's own, except as far as the row has room for both mistakes.
    moved = context.log_odds(cells._replace(n_others=np.maximum(cells.n_others + np.where(present, -1, 1), 0)))
    room = np.exp(np.minimum(np.where(present, log_odds - moved, moved - log_odds), 0))
    with_another = room * alone * _of_the_others(alone, 2 * rows + present)
    also_dropped = _ODDS_OF_A_KIND * np.exp(context.log_odds(lacking)) / (sizes[wrong] + 1)
    with_another += np.bincount(right, swaps * _of_the_others(also_dropped, wrong), len(rows))
    of_cells = (own + with_another) / (1 + np.maximum(of_rows[rows] - own, 0))

    partners = np.full(len(rows), -1)
    is_main = 2 * twice > own[ends]
    partners[ends[is_main]] = cells.labels[np.append(right, wrong)[is_main]]
    return Suspects(of_rows, of_cells, partners)


def _of_the_others(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.maximum(np.bincount(groups, values)[groups] - values, 0)


def _pairs(rows: np.ndarray, odds: np.ndarray, present: np.ndarray, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Places of cells: each row's most doubtful tags, each with the likeliest ones that the row lacks."""

    def likeliest(among: np.ndarray, most: int) -> csr_array:
        places = np.flatnonzero(among)
        by_row = csr_array((odds[places], places, np.searchsorted(rows[places], np.arange(n_rows + 1))), shape)
        kept = places[ranks_in_rows(by_row) < most]
        return csr_array((np.ones(len(kept), bool), (rows[kept], kept)), shape)

    shape = (n_rows, len(rows))
    wrong, right = (likeliest(present, _SWAPPED_IN).T @ likeliest(~present, _SWAPPED_OUT)).nonzero()
    return wrong, right

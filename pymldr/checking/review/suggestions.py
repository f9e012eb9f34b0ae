"""The cells that are likeliest wrong, each with its reasons in words."""

import numpy as np
import pandas as pd

from pymldr.checking.review.context import Context, JudgedCells
from pymldr.checking.review.scoring import Scored
from pymldr.checking.review.suspects import Suspects
from pymldr.core.data import Data
from pymldr.report.finding import quoted

_LEAST_SURE = 0.2
_MOST_SURE = 0.99
_TELLING = 0.7  # in log odds, of another tag


def suggested(data: Data, scored: Scored, context: Context, found: Suspects, twins: pd.DataFrame) -> pd.DataFrame:
    """Those of a row stand together, and the rows go by their surest."""
    sure = found.of_cells / (1 + found.of_cells)
    chosen = np.flatnonzero(sure >= _LEAST_SURE)
    rows = context.cells.rows[chosen]
    chosen = chosen[np.lexsort((-sure[chosen], rows, -pd.Series(sure[chosen]).groupby(rows).transform("max")))]
    cells = context.cells.take(chosen)
    names = np.array(data.schema.label_names, object)
    words = np.full(len(chosen), "", object)
    words[~cells.present] = scored.words_for(data, cells.rows[~cells.present], cells.labels[~cells.present])
    sentences = zip(
        [
            f"The model scores it {_score(score)}{f', by {own}' * bool(own)}."
            for score, own in zip(cells.scores, words, strict=True)
        ],
        _of_swaps(cells, found.partners[chosen], names),
        _of_other_tags(cells, context, found.partners[chosen], names),
        _of_twins(cells, data, twins),
        strict=True,
    )
    why = [" ".join(filter(None, each)) for each in sentences]
    actions = np.where(cells.present, "remove", "add")
    columns = {
        "row": cells.rows,
        "action": actions,
        "tag": names[cells.labels],
        "sure": np.minimum(sure[chosen], _MOST_SURE),
        "why": why,
    }
    return pd.DataFrame(columns).astype({"action": str, "tag": str, "why": str})


def _score(score: float) -> str:
    return "under 0.01" if score < 0.005 else f"{score:.2f}"


def _of_swaps(cells: JudgedCells, partners: np.ndarray, names: np.ndarray) -> list[str]:
    forms = ("It fits better than {}.", "{} fits better.")
    return [
        forms[present].format(quoted(names[partner])) if partner >= 0 else ""
        for present, partner in zip(cells.present.tolist(), partners, strict=True)
    ]


def _of_other_tags(cells: JudgedCells, context: Context, partners: np.ndarray, names: np.ndarray) -> np.ndarray:
    found = np.full(len(cells.rows), "", object)
    found[(cells.n_others == 0) & ~cells.present] = "The row has no tag."
    for places, others in context.beside(cells):
        own = cells.take(places)
        strength = np.where(own.present, -1, 1) * context.evidence(own, others) * (others != partners[places])
        order = np.lexsort((-strength, places))
        best = order[np.unique(places[order], return_index=True)[1]]
        best = best[strength[best] >= _TELLING]
        for at, have, among in zip(best, *context.on_other_rows(own.take(best), others[best]), strict=True):
            if (2 * have < among) == own.present[at]:
                rows = f"Of {among:,.0f} other rows with {quoted(names[others[at]])}"
                found[places[at]] = f"{rows}, {f'{have:,.0f}' if have else 'none'} {'have' if have > 1 else 'has'} it."
    return found


def _of_twins(cells: JudgedCells, data: Data, twins: pd.DataFrame) -> np.ndarray:
    found = np.full(len(cells.rows), "", object)
    twin = twins.set_index("row")["twin"].reindex(cells.rows).to_numpy()
    if len(places := np.flatnonzero(~np.isnan(twin))):
        theirs = data.label_values[twin[places].astype(np.intp), cells.labels[places]]
        for at in places[theirs == ~cells.present[places]]:
            found[at] = f"A row that is nearly the same {'lacks' if cells.present[at] else 'has'} it."
    return found

"""Rows as a person reads them."""

import numpy as np

from pymldr.core.columns.roles import identifiers
from pymldr.core.data import Data
from pymldr.core.tags.matrix import tag_lists
from pymldr.core.to_frames import table_frame
from pymldr.formats.tables.writing import cells_of

_LETTERS = 300


def row_tags(data: Data, rows: np.ndarray) -> list[str]:
    return list(map("; ".join, tag_lists(data.labels[rows], data.schema.label_names)))


def row_texts(data: Data, rows: np.ndarray) -> list[str]:
    """Each row's identifiers and free texts, on one line."""
    names = set(identifiers(data.feature_table))
    places = [at for at, each in enumerate(data.schema.features) if each.name in names or each.kind == "string"]
    frame = table_frame(data.feature_table.take(places)[rows])
    columns = [
        ["" if cell is None else str(cell)[: 2 * _LETTERS] for cell in cells_of(own)] for _, own in frame.items()
    ]
    lines = (
        " ".join(" · ".join(filter(None, cells)).split()) for cells in zip([""] * len(rows), *columns, strict=True)
    )
    return [line if len(line) <= _LETTERS else f"{line[: _LETTERS - 1]}…" for line in lines]

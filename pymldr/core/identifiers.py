"""Features that name a row rather than describe it."""

import re
from collections.abc import Mapping

import numpy as np

from pymldr.core.arrays import Matrix, columns_of, stored_counts
from pymldr.core.schema import Attribute

_FEWEST_ROWS = 10
_DISTINCT_SHARE = 0.95
_CODE = re.compile(r"[!-~]{1,64}")
_NAME_OF_AN_ID = re.compile(r"(?i:(?:.*[\W_])?(?:id|key|uuid|index)|unnamed: \d+)|.*[a-z]I[dD]")


def identifiers(features: tuple[Attribute, ...], matrix: Matrix, texts: Mapping[str, np.ndarray]) -> list[str]:
    """Those of nearly all distinct values that are one-word codes, row numbers, or whole numbers named as an id."""
    n_rows = matrix.shape[0]
    if n_rows < _FEWEST_ROWS:
        return []
    filled = stored_counts(matrix)
    full = [
        place for place, each in enumerate(features) if each.is_text or filled[place] >= _DISTINCT_SHARE * n_rows - 1
    ]
    return [
        features[place].name
        for place, values in zip(full, columns_of(matrix[:, full]), strict=True)
        if _is_identifier(features[place], texts.get(features[place].name, values))
    ]


def _is_identifier(feature: Attribute, values: np.ndarray) -> bool:
    if feature.kind == "date" or len(set(values[values == values].tolist()) - {None}) < _DISTINCT_SHARE * len(values):
        return False
    if feature.kind == "numeric":
        row_numbers = values[0] in (0, 1) and (np.diff(values) == 1).all()
        return bool(row_numbers or (_NAME_OF_AN_ID.fullmatch(feature.name) and (values == np.rint(values)).all()))
    return all(text is None or _CODE.fullmatch(text) for text in feature.values or values)

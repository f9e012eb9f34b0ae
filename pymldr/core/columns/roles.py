"""What a typed column is to a learner: one that only names its row, or a category that is really a sentence."""

import re

import numpy as np

from pymldr.core.arrays import columns_of, stored_counts
from pymldr.core.feature_table import FeatureTable
from pymldr.core.schema import Attribute

_FEWEST_ROWS = 10
_DISTINCT_SHARE = 0.95
_DISTINCT_SHARE_OF_AN_ID = 0.3  # as its rows may stand several times
_TELLING_REPEATS = 8  # that so many would be expected, and nearly none is seen, is no chance
_CODE = re.compile(r"[!-~]+|(?=.*\d)[ -`]{1,32}")  # without spaces, or with a digit and no small letter
_SURE_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid))|.*[a-z]I[dD]")
_FILE_NAME = re.compile(r"(?:\S+ ){0,5}\S*[^\s.]\.(?=\d?[A-Za-z])[A-Za-z\d]{2,4}")
_ID_WORDS = "id|key|uuid|guid|index|idx|no|nr|num|number|ref|reference|code|serial|ticket|row|case|record"
_NAME_OF_AN_ID = re.compile(
    rf"(?i:(?:.*[\W_])?(?:{_ID_WORDS})\.?|.*(?:nummer|#|№)|unnamed: \d+)|.*[a-z](?:I[dD]|N[or])"
)
_QUANTITIES = "year|jahr|age|day|week|month|hour|rank|price|cost|amount|paid|score|size|count|length|weight|value"
_NAME_OF_A_QUANTITY = re.compile(rf"(?i)(?:^|[\W_])(?:{_QUANTITIES})s?(?:$|[\W_])")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def identifiers(table: FeatureTable) -> list[str]:
    """The features of nearly all distinct values that are codes, file names, running numbers, or named as an id."""
    if len(table) < _FEWEST_ROWS:
        return []
    filled = stored_counts(table.matrix)
    full = [
        place
        for place, each in enumerate(table.attributes)
        if each.is_text or (each.kind != "date" and filled[place] >= _DISTINCT_SHARE * len(table) - 1)
    ]
    return [
        table.attributes[place].name
        for place, values in zip(full, columns_of(table.matrix[:, full]), strict=True)
        if _is_identifier(table.attributes[place], table.texts.get(table.attributes[place].name, values))
    ]


def is_named_as_id(name: str) -> bool:
    return bool(_NAME_OF_AN_ID.fullmatch(name))


def is_wordy(feature: Attribute) -> bool:
    """Whether a nominal's values are sentences that happen to repeat, so that new rows will have others."""
    if feature.kind != "nominal" or not feature.values:
        return False
    words = np.mean([len(each.split()) + len(_UNSPACED.findall(each)) / 2 for each in feature.values[:1000]])
    return bool(words > 3 + 2 * (len(feature.values) < 6))


def _is_identifier(feature: Attribute, values: np.ndarray) -> bool:
    known = np.array([each for each in values if each], object) if feature.is_text else values[~np.isnan(values)]
    if feature.kind == "numeric" and (known != np.rint(known)).any():
        return False
    n_distinct = len(set(known.tolist()))
    is_named = is_named_as_id(feature.name)
    least_share = _DISTINCT_SHARE_OF_AN_ID if _SURE_NAME.fullmatch(feature.name) else _DISTINCT_SHARE
    if len(known) < _FEWEST_ROWS or n_distinct < max(least_share * len(known), _FEWEST_ROWS - 1):
        return False
    if feature.kind == "numeric":
        return is_named or (
            not _NAME_OF_A_QUANTITY.search(feature.name) and _is_running(known, len(known) - n_distinct)
        )
    texts = feature.values or known
    is_short = is_named and all(len(text.split()) <= 3 and len(text) <= 32 for text in texts)
    if _SURE_NAME.fullmatch(feature.name):
        is_short = all(len(text) <= 64 for text in texts)
    return is_short or all(_CODE.fullmatch(text) or _FILE_NAME.fullmatch(text) for text in texts)


def _is_running(numbers: np.ndarray, n_repeats: int) -> bool:
    """Measurements that lie this close together would repeat. It holds for any sample of the rows, in any order."""
    if not np.isfinite(numbers).all():
        return False
    low, high = np.quantile(numbers, [0.25, 0.75])
    expected = len(numbers) ** 2 / (4 * (high - low) + 2)
    counts_up = (np.diff(numbers) == 1).all()
    return bool(counts_up or (expected >= _TELLING_REPEATS and n_repeats <= (expected - _TELLING_REPEATS) / 20))

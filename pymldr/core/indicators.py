"""Raw label values -> the stored label matrix, with the one treatment of bad and missing ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.data import Data
from pymldr.core.errors import MissingLabelsWarning, counted, show, warn
from pymldr.core.messages import Message
from pymldr.core.schema import truth_of

MissingLabels = Literal["zero", "drop", "error"]

CROSSES = {"x", "✓", "✔", "✔️", "√", "×", "☑", "✅"}
LABEL_VALUES = "0/1, true/false, yes/no, or x and blank"
_SHORT_FORMS = {"y": 1, "n": 0, "t": 1, "f": 0, "1,0": 1, "0,0": 0, "1.00": 1, "0.00": 0, "1,00": 1, "0,00": 0}

# Makes the error for a problem in a row and a label, in the terms of the source.
ErrorAt = Callable[[str, int, str], Exception]


def marked(cell: str) -> int | None:
    """1 or 0 for the ways in which a table says that a label is present or absent; None for any other text."""
    word = cell.strip().lower()
    return 1 if word in CROSSES else _SHORT_FORMS.get(word, truth_of(word))


def error_in_row(problem: str, row: int, label: str) -> Exception:
    return ValueError(f"row {row}, label {show(label)}: " + problem)


def settle_labels(raw: Data, missing_labels: MissingLabels, error_at: ErrorAt = error_in_row) -> Data:
    """Turn data whose label matrix holds any numbers, NaN for missing, into data that holds only ones."""
    if missing_labels not in get_args(MissingLabels):
        raise ValueError(f"missing_labels must be 'zero', 'drop' or 'error', got {show(missing_labels)}.")
    entries, names = raw.labels, raw.schema.label_names
    missing = np.isnan(entries.data)
    wrong = np.flatnonzero((entries.data != 0) & (entries.data != 1) & ~missing)
    if wrong.size:
        problem = (
            f"a label is 0 or 1, but this is {entries.data[wrong[0]]:g}. "
            "Choose other columns as the labels, or recode this one."
        )
        raise error_at(problem, *_locate(entries, wrong[0], names))
    if missing_labels == "error" and missing.any():
        problem = Message(
            "the label is missing.", 'Pass {missing_labels="zero"} to count it as absent, or "drop" to skip such rows.'
        )
        raise error_at(problem, *_locate(entries, int(missing.argmax()), names))

    ones = csr_array(((entries.data == 1).astype(np.int8), entries.indices, entries.indptr), entries.shape, copy=True)
    ones.eliminate_zeros()
    data = replace(raw, labels=ones)
    if not missing.any():
        return data
    incomplete = np.unique(np.searchsorted(entries.indptr, np.flatnonzero(missing), side="right") - 1)
    if missing_labels == "drop":
        return data.take_rows(np.delete(np.arange(len(data)), incomplete))
    warn(
        Message(
            f"{raw.name}: {counted(int(missing.sum()), 'missing label value')} in "
            f"{counted(len(incomplete), 'instance')} taken as 0.",
            'Pass {missing_labels="drop"} to skip those instances, or "error" to refuse them.',
        ),
        MissingLabelsWarning,
    )
    return data


def _locate(entries: csr_array, entry: int, names: Sequence[str]) -> tuple[int, str]:
    return int(np.searchsorted(entries.indptr, entry, side="right")) - 1, names[entries.indices[entry]]

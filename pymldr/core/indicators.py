"""Raw label values -> the stored label matrix, with the one treatment of bad and missing ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast, get_args

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import dense, entries_where
from pymldr.core.data import Data
from pymldr.core.errors import MissingLabelsWarning, counted, show, warn
from pymldr.core.messages import Message, Remedy
from pymldr.core.schema import truth_of

MissingLabels = Literal["zero", "keep", "drop", "error"]
CROSSES = {"x", "✓", "✔", "✔️", "√", "×", "☑", "✅"}
LABEL_VALUES = "0/1, true/false, yes/no, checked/unchecked, ±1, or x and blank"

_WORDS = {
    1: "y,t,checked,selected,ticked,quoted,wahr,ja,vrai,oui,verdadero,verdadeiro,vero,sí,si,sì,sim,waar,sant,prawda,"
    "tak,истина,да,是,はい,예",
    0: "n,f,unchecked,not checked,unselected,not selected,unticked,not quoted,falsch,nein,faux,non,falso,não,onwaar,"
    "nee,falskt,usant,nej,nei,fałsz,nie,ложь,нет,否,いいえ,아니요,☐",
}
_MARKS = {word: value for value, words in _WORDS.items() for word in words.split(",")}
_MARKS |= {
    f"{digits}{zeros}": int(digits) for digits in ("0", "1", "+1", "-1") for zeros in ("", ".0", ".00", ",0", ",00")
}

# Makes the error for a problem in a row and a label, in the terms of the source.
ErrorAt = Callable[[str, int, str], Exception]


class _Unstated(str):
    """Reads as "zero", which is the rule unless the source has one of its own."""


UNSTATED = cast(MissingLabels, _Unstated("zero"))


@dataclass(frozen=True)
class Gaps:
    """The arguments that say which label cells are missing, and what becomes of them."""

    missing_labels: MissingLabels = UNSTATED
    missing_value: Any = None

    def __post_init__(self) -> None:
        if self.missing_labels not in get_args(MissingLabels):
            raise ValueError(
                f"missing_labels must be 'zero', 'keep', 'drop' or 'error', got {show(self.missing_labels)}."
            )
        if not all(isinstance(each, str | int | float | np.number) for each in self._values):
            raise ValueError(f"missing_value is a number, a word or a list of such, got {show(self.missing_value)}.")

    @property
    def rule(self) -> MissingLabels:
        return "keep" if self._values and self.missing_labels is UNSTATED else self.missing_labels

    def unless_stated(self, rule: MissingLabels) -> "Gaps":
        return replace(self, missing_labels=rule) if self.missing_labels is UNSTATED else self

    @property
    def numbers(self) -> list[float]:
        texts = (str(each).strip().replace("−", "-") for each in self._values)
        return [float(text) for text in texts if text.lstrip("+-").replace(".", "", 1).isdecimal()]

    def value_of(self, cell: str) -> float | None:
        """As `marked`, with NaN for a cell that is stated to be missing."""
        word = cell.strip().lower()
        is_number = word.lstrip("+-").replace(".", "", 1).isdecimal() and word[1:2] not in ("+", "-")
        if word in (str(each).strip().lower() for each in self._values) or (is_number and float(word) in self.numbers):
            return np.nan
        return marked(word)

    def remembered(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None and value is not UNSTATED}

    @property
    def _values(self) -> list[Any]:
        given = self.missing_value
        return [] if given is None else list(given) if isinstance(given, list | tuple | set) else [given]


def marked(cell: str) -> int | None:
    """1, 0 or -1 for the ways in which a table says that a label is present or absent; None for any other text."""
    word = cell.strip().lower().replace("−", "-")
    return 1 if word in CROSSES else _MARKS.get(word, truth_of(word))


def not_a_mark(cell: str) -> Message:
    return Message(
        f"a label is {LABEL_VALUES}, but this is {show(cell)}.",
        "Correct it, pass it as {missing_value} if it means unknown, or pass the columns as {tags} if they hold tags.",
    )


def error_in_row(problem: str, row: int, label: str) -> Exception:
    return ValueError(f"row {row}, label {show(label)}: " + problem)


def settle_labels(raw: Data, gaps: Gaps, error_at: ErrorAt = error_in_row) -> Data:
    """Turn data whose label matrix holds any numbers, NaN for missing, into data that holds only ones."""
    entries, names = raw.labels, raw.schema.label_names
    if gaps.numbers:
        entries = csr_array(np.where(dense(entries) == 0, np.nan, dense(entries))) if 0 in gaps.numbers else entries
        values = np.where(np.isin(entries.data, gaps.numbers), np.nan, entries.data)
        entries = csr_array((values, entries.indices, entries.indptr), entries.shape)
    missing, has_zeros = np.isnan(entries.data), np.count_nonzero(entries.data) < np.prod(entries.shape, dtype=float)
    wrong = np.flatnonzero(~np.isin(entries.data, (0, 1) if has_zeros else (-1, 1)) & ~missing)
    if wrong.size:
        raise error_at(_not_a_label(entries.data[wrong[0]]), *_locate(entries, wrong[0], names))
    if gaps.rule == "error" and missing.any():
        remedy = 'Pass {missing_labels="keep"} to leave it unknown, "zero" to count it as absent, or "drop" to skip it.'
        raise error_at(Message("the label is missing.", remedy), *_locate(entries, int(missing.argmax()), names))

    options = {**raw.read_options, **gaps.remembered()}
    data = replace(raw, labels=entries_where(entries, entries.data == 1).astype(np.int8), read_options=options)
    if not missing.any():
        return data
    unknown = entries_where(entries, missing)
    if gaps.rule == "keep":
        return replace(data, unknown=unknown)
    is_complete = np.diff(unknown.indptr) == 0
    if gaps.rule == "drop":
        return data.take_rows(np.flatnonzero(is_complete))
    warn(
        Message(
            f"{raw.name}: {counted(unknown.nnz, 'missing label value')} in "
            f"{counted(int((~is_complete).sum()), 'instance')} taken as 0.",
            Remedy(
                'Pass {missing_labels="keep"} to leave them unknown, "drop" to skip those instances, or "error" to '
                "refuse them.",
                gui="With {missing_labels} they can stay unknown, or drop their rows.",
            ),
        ),
        MissingLabelsWarning,
    )
    return data


def _not_a_label(value: float) -> Message:
    if value == -1:
        return Message(
            "this is -1, and other labels are 0, so it does not simply mean absent.",
            "If it means unknown, pass {missing_value=-1}; if 0 does, pass {missing_value=0}.",
        )
    return Message(
        f"a label is 0 or 1, but this is {value:g}.",
        "Choose other columns as the labels, recode this one, or pass it as {missing_value} if it means unknown.",
    )


def _locate(entries: csr_array, entry: int, names: Sequence[str]) -> tuple[int, str]:
    return int(np.searchsorted(entries.indptr, entry, side="right")) - 1, names[entries.indices[entry]]

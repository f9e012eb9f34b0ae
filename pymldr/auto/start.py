"""The learner that `train` chooses, and from which AutoEnsemble starts: by the data's shape, then on held-out rows."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pymldr.classifiers import KernelClassifier, LabelTree, LinearClassifier
from pymldr.classifiers.linear.lanes import LANES
from pymldr.core.arrays import Matrix, stack_rows

Split = tuple[np.ndarray, np.ndarray]

LADDERS = {"C": (0.02, 0.06, 0.2, 0.5, 1.5, 4.0, 12.0, 40.0), "gamma": (0.4, 1.0, 2.5, 6.0, 15.0, 40.0)}
_TELLING_GAIN = 0.001
_HOPELESS = 0.03  # how far behind the linear model a kernel is not tuned

_MOST_FLAT_LABELS = 1000
_MOST_FLAT_WORK = 2e8  # stored values × blocks of labels
_MOST_KERNEL_FEATURES = 2000
_KERNEL_CELLS = 8_000_000  # rows × landmarks
_LANDMARKS = (200, 2000)

_ROWS_TO_CHOOSE_ON = 2000
_REFIT = 1.7  # folds, in time


@dataclass(frozen=True)
class Choice:
    kind: type
    settings: dict[str, Any]

    def build(self, **options: Any) -> Any:
        return self.kind(**self.settings, **options)

    def moved(self, name: str, steps: int) -> "Choice | None":
        place = LADDERS[name].index(self.settings[name]) + steps
        return (
            Choice(self.kind, self.settings | {name: LADDERS[name][place]}) if 0 <= place < len(LADDERS[name]) else None
        )

    def __str__(self) -> str:
        return f"{self.kind.__name__}({', '.join(f'{name}={value:g}' for name, value in self.settings.items())})"


@dataclass(frozen=True)
class Start:
    """With its scores of the rows that `splits` hold out, one split after the other."""

    choice: Choice
    splits: list[Split]
    scores: Matrix
    n_tried: int


def first_choices(X: Matrix, n_labels: int, *, has_words: bool) -> list[Choice]:
    """A linear model, and for a table that is small enough a kernel too."""
    work = X.size * math.ceil(n_labels / LANES)  # of a sparse matrix, the size is that of its stored values
    if n_labels > _MOST_FLAT_LABELS or (n_labels > 2 * LANES and work > _MOST_FLAT_WORK):
        return [Choice(LabelTree, {"C": 0.5})]
    n_landmarks, linear = _KERNEL_CELLS // X.shape[0], Choice(LinearClassifier, {"C": 0.5})
    if has_words or X.shape[1] > _MOST_KERNEL_FEATURES or X.shape[0] * _LANDMARKS[0] > 5 * _KERNEL_CELLS:
        return [linear]
    fewer = {"n_landmarks": max(n_landmarks, _LANDMARKS[0])} if n_landmarks < _LANDMARKS[1] else {}
    return [linear, Choice(KernelClassifier, {"C": 1.5, "gamma": 2.5} | fewer)]


class Chooser:
    """`score` fits a choice on a split, and scores its held-out rows. `judge` rates the scores of some rows.

    Once it is `hurry` by `time.monotonic`, nothing more is tuned. Folds are left out to leave time for a last fit
    before `end`.
    """

    def __init__(
        self,
        splits: Sequence[Split],
        score: Callable[[Choice, np.ndarray, np.ndarray], Matrix],
        judge: Callable[[np.ndarray, Matrix], float],
        *,
        hurry: float = math.inf,
        end: float = math.inf,
    ) -> None:
        self._splits, self._score, self._judge, self._hurry, self._end = splits, score, judge, hurry, end
        self._fold_seconds = 0.0
        self._tried: dict[str, tuple[float, list[Matrix]]] = {}

    def start(self, firsts: Sequence[Choice]) -> Start:
        usual = self._value(firsts[0])
        hopeful = [each for each in firsts[1:] if self._value(each) > usual - _HOPELESS]
        best = firsts[0]
        for found in map(self._climbed, [firsts[0], *hopeful]):
            best = found if self._value(found) > self._value(best) + _TELLING_GAIN else best
        scores = self._tried[str(best)][1]
        scores += self._folds(best, len(scores), math.inf)
        return Start(best, list(self._splits[: len(scores)]), stack_rows(scores), len(self._tried))

    def _climbed(self, best: Choice) -> Choice:
        for name in [name for name in LADDERS if name in best.settings]:
            for steps in (1, -1):
                while (other := best.moved(name, steps)) and self._value(other) > self._value(best) + _TELLING_GAIN:
                    best = other
        return best

    def _value(self, choice: Choice) -> float:
        """Every choice is judged on the same folds as the first."""
        if str(choice) not in self._tried:
            n_folds = len(next(iter(self._tried.values()))[1]) if self._tried else 0
            if n_folds and time.monotonic() + n_folds * self._fold_seconds > self._hurry:
                return -math.inf
            scores = list(self._folds(choice, 0, _ROWS_TO_CHOOSE_ON))
            if len(scores) < n_folds:
                return -math.inf
            scores = scores[: n_folds or None]
            rows = np.concatenate([test for _, test in self._splits[: len(scores)]])
            self._tried[str(choice)] = (np.nan_to_num(self._judge(rows, stack_rows(scores)), nan=-1e9), scores)
        return self._tried[str(choice)][0]

    def _folds(self, choice: Choice, n_done: int, enough: float) -> Iterator[Matrix]:
        for place in range(n_done, len(self._splits)):
            start = time.monotonic()
            is_late = start + (1 + _REFIT) * self._fold_seconds > self._end
            if place and (is_late or sum(len(test) for _, test in self._splits[:place]) >= enough):
                return
            yield self._score(choice, *self._splits[place])
            self._fold_seconds = time.monotonic() - start

"""Many tokens at once, as stretches of one buffer: a Python string for each would cost most of a read."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

_PADDING = b" " * 24  # lets a read run past the last word
_FIRST_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], dtype=np.uint64)
_LONGEST_NUMBER = 23  # so at most 22 decimals, whose power of ten is exact as a float
_POWERS_OF_TEN = np.array([float(10**power) for power in range(_LONGEST_NUMBER)])
_HAS_WIDE_FLOATS = np.finfo(np.longdouble).nmant in (63, 112)  # not on Windows or Apple's processors


@dataclass(frozen=True)
class SplitText:
    raw: bytes  # UTF-8
    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def between(cls, separators: bytes, raw: bytes) -> "SplitText":
        """The runs of bytes that are not separators."""
        table = bytes(octet not in separators for octet in range(256))
        is_word = np.frombuffer(b"\0" + raw.translate(table) + b"\0", bool)
        starts, stops = np.flatnonzero(is_word[1:] != is_word[:-1]).reshape(-1, 2).T
        return cls(raw + _PADDING, starts, stops)

    @classmethod
    def of(cls, tokens: list[str]) -> "SplitText":
        """From tokens that are not empty and hold no line break."""
        return cls.between(b"\n", "\n".join(tokens).encode())

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, key: Any) -> "SplitText":
        return SplitText(self.raw, self.starts[key], self.stops[key])

    def as_bytes(self) -> list[bytes]:
        raw = self.raw
        return [raw[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True)]

    def texts(self) -> list[str]:
        return [word.decode() for word in self.as_bytes()]

    def factorize(self) -> tuple[np.ndarray, list[str]]:
        """Each word's code, and the distinct words."""
        lengths = self.stops - self.starts
        keys = np.ndarray(len(self.raw) - 7, "<u8", self.raw, strides=(1,))[self.starts]
        keys &= _FIRST_BYTES[np.minimum(lengths, 8)]
        if (long := np.flatnonzero(lengths > 8)).size:
            seen: defaultdict[bytes, int] = defaultdict(itertools.count().__next__)
            numbers = np.fromiter(map(seen.__getitem__, self[long].as_bytes()), np.uint64, len(long))
            keys[long] = (numbers << 8) | 0xFF  # no UTF-8 starts with this byte
        codes, distinct = pd.factorize(keys)
        examples = np.empty(len(distinct), np.intp)
        examples[codes] = np.arange(len(codes))
        return codes, self[examples].texts()

    def decimals(self) -> np.ndarray:
        """Exactly what `float` gives for nearly all words such as -12.5 of up to 19 digits, and NaN for any other."""
        octets, size = np.frombuffer(self.raw, np.uint8), len(self)
        lengths = np.minimum(self.stops - self.starts, 255).astype(np.uint8)
        negative = octets[self.starts] == ord("-")
        mantissa, places = np.zeros(size, np.uint64), self.starts.copy()
        digits, points, decimals = np.zeros((3, size), np.uint8)
        fits = np.ones(size, bool)
        for offset in range(lengths[lengths <= _LONGEST_NUMBER].max(initial=0)):
            octet, inside = octets.take(places), lengths > offset
            digit = octet - np.uint8(ord("0"))
            is_digit = ((digit < 10) & inside).view(np.uint8)
            if offset >= 19:
                fits &= (mantissa < 10**18) | ~inside
            mantissa *= 1 + 9 * is_digit
            mantissa += digit * is_digit
            digits += is_digit
            decimals += is_digit & points
            points += (octet == ord(".")) & inside
            places += 1
        plain = (digits + points + negative == lengths) & (points <= 1) & (digits > 0) & fits
        numbers = _quotients(mantissa, _POWERS_OF_TEN[decimals])
        return np.where(plain, np.where(negative, -numbers, numbers), np.nan)


def _quotients(whole: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """Correctly rounded, as one division of two exact numbers is, or else NaN."""
    quotients, long = whole / powers, np.flatnonzero(whole > 2**53)
    if not _HAS_WIDE_FLOATS:
        quotients[long] = np.nan
        return quotients
    wide = whole[long].astype(np.longdouble) / powers[long]
    rounded = wide.astype(float)
    # Rounding a second time can go wrong only from exactly half-way between two floats.
    mirrored = 2 * wide - rounded
    quotients[long] = np.where((mirrored != rounded) & (mirrored == mirrored.astype(float)), np.nan, rounded)
    return quotients


def spelled(numbers: np.ndarray, infinity: str) -> np.ndarray:
    """The shortest text that reads back as each number."""
    codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
    return np.array([repr(each).removesuffix(".0").replace("inf", infinity) for each in distinct.tolist()], object)[
        codes
    ]

"""A stretch of lines -> their labels, indices and values, with no Python object for each."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pymldr.core.errors import FormatError, show
from pymldr.formats.limits import check_limit
from pymldr.formats.source import Source
from pymldr.formats.words import SplitText

_IGNORED = re.compile(rb"(?m)^[ \t]*#.*|#.*|\bqid:\d+")
_SEPARATORS = b" \t\n,:"
A_ROW = "a row is labels, then features, as in 1,3 4:0.5 7:1"


class ParsedLines(NamedTuple):
    label_counts: np.ndarray
    labels: np.ndarray
    feature_counts: np.ndarray
    features: np.ndarray
    values: np.ndarray


def parse_block(block: str, first_line: int, source: Source, *, keeps_blank_lines: bool) -> ParsedLines:
    raw = b"\n" + block.removesuffix("\n").encode() + b"\n"
    is_row: Any = keeps_blank_lines
    if b"#" in raw or b"q" in raw:
        is_row = is_row & np.array([not line.lstrip().startswith(b"#") for line in raw.split(b"\n")[1:-1]])
        raw = _IGNORED.sub(b"", raw)
    words = SplitText.between(_SEPARATORS, raw)
    octets = np.frombuffer(raw, np.uint8)
    word_counts = np.diff(np.searchsorted(words.starts, np.flatnonzero(octets == ord("\n"))))
    lines = np.repeat(np.arange(len(word_counts)), word_counts)

    def refuse(wrong: np.ndarray, among: Any, problem: str) -> None:
        if wrong.any():
            word = np.arange(len(words))[among][wrong.argmax()]
            token = raw[: words.starts[word] + 1].split()[-1][:-1] + raw[words.starts[word] :].split(None, 1)[0]
            raise FormatError(problem.format(show(token.decode(errors="replace"))), line=first_line + int(lines[word]))

    after, everyone = octets[words.stops], slice(None)
    is_index, is_value = after == ord(":"), octets[words.starts - 1] == ord(":")
    is_label, is_later = ~(is_index | is_value), np.append(False, np.diff(lines) == 0)[: len(words)]
    unparted = is_label & is_later & ~np.roll(is_label & (after == ord(",")), 1)
    unpaired = (
        (is_index & is_value) | (is_index != np.append(is_value[1:] & is_later[1:], False)) | (is_value & ~is_later)
    )
    refuse(unparted | unpaired, everyone, f"cannot read {{}}; {A_ROW}, with a point in decimals.")

    numbers = words.decimals()
    unusual = np.flatnonzero(np.isnan(numbers))
    spellings = words[unusual].as_bytes()
    try:
        numbers[unusual] = list(map(_number if b"_" in raw else float, spellings))
    except ValueError:
        refuse(np.array([not _is_number(each) for each in spellings]), unusual, f"{{}} is not a number; {A_ROW}.")
    whole = numbers[~is_value]
    wrong = ~((whole >= 0) & (whole == np.floor(whole)))
    refuse(wrong, ~is_value, "cannot read {}; labels and features are numbered from 0 or 1, without signs or decimals.")
    if whole.size:
        line = first_line + int(lines[~is_value][whole.argmax()])
        check_limit(source.limits, "sparse_index", whole.max(), f"it has the index {whole.max():,.0f}", line)
        refuse(whole >= 2**31, ~is_value, "the index in {} is too large to store; number the features and labels anew.")

    features, values, rows = numbers[is_index].astype(np.int32), numbers[is_value], lines[is_index]
    if ((np.diff(features) <= 0) & (np.diff(rows) == 0)).any():
        order = np.lexsort((features, rows))
        features, values = features[order], values[order]
        twice = np.append(False, (np.diff(features) == 0) & (np.diff(rows) == 0))
        refuse(twice, np.flatnonzero(is_index)[order], "the row gives the feature of {} twice; keep one.")
    kept = (word_counts > 0) | is_row
    label_counts, feature_counts = (np.bincount(each, minlength=len(kept))[kept] for each in (lines[is_label], rows))
    return ParsedLines(label_counts, numbers[is_label].astype(np.int32), feature_counts, features, values)


def _number(word: bytes) -> float:
    return float(word.replace(b"_", b"?"))  # Python alone reads 1_000


def _is_number(word: bytes) -> bool:
    with suppress(ValueError):
        _number(word)
        return True
    return False

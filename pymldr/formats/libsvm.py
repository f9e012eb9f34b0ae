"""Multi-label LibSVM, ``1,3 4:0.5 7:1``, and its variant for extreme classification, which starts with its sizes."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core import numeric
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, LossWarning, counted, show, warn
from pymldr.core.schema import Attribute, Schema
from pymldr.formats.files import write_whole
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.words import Words, spelled

_SIZES = re.compile(r"(?:\s|#[^\n]*+)*+(\d{1,18})[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\n|\Z)", re.ASCII)
_IGNORED = re.compile(rb"(?m)^[ \t]*#.*|#.*|\bqid:\d+")
_SEPARATORS = b" \t\n,:"
_ROW = "a row is labels, then features, as in 1,3 4:0.5 7:1"
_BATCH_ENTRIES = 500_000


class _Block(NamedTuple):
    label_counts: np.ndarray
    labels: np.ndarray
    feature_counts: np.ndarray
    features: np.ndarray
    values: np.ndarray


@reader("xc", ".xc")
@reader("libsvm", ".libsvm", ".svm", ".svmlight")
def read_libsvm(
    source: Source,
    *,
    label_names: Any = None,
    label_amount: int | None = None,
    n_features: int | None = None,
    zero_based: bool | None = None,
    missing_labels: str = "zero",  # none can be missing
) -> Data:
    text, n_rows, start = source.text(), None, 0
    names = (
        None if label_names is None else [label_names] if isinstance(label_names, str) else list(map(str, label_names))
    )
    n_labels = label_amount if names is None else len(names)
    if sizes := _SIZES.match(text):
        n_rows, start = int(sizes[1]), sizes.end()
        n_features, n_labels = n_features or int(sizes[2]), n_labels or int(sizes[3])
    if zero_based is None and (said := re.search(r"# Column indices are (zero|one)-based", text[:1000])):
        zero_based = said[1] == "zero"  # as scikit-learn writes it
    _check_size(source, n_features or 0, n_labels or 0)

    blocks, line = [], 1 + text.count("\n", 0, start)
    for block in source.blocks(text, start):
        blocks.append(_parse(block, line, source, keeps_blank_lines=sizes is not None))
        line += block.count("\n")
    del text, sizes
    if not blocks and n_rows is None:
        raise FormatError(f"the file is empty; {_ROW}.")
    rows = _joined(blocks, n_rows)

    if zero_based is None:
        zero_based = _counts_from_zero(rows.features, n_features, has_sizes=n_rows is not None)
    first_label = int(rows.labels.min(initial=1) > 0 and (n_labels is None or rows.labels.max(initial=0) == n_labels))
    features = _matrix(rows.values, rows.features, rows.feature_counts, int(not zero_based), n_features, "feature")
    labels = _matrix(np.ones(len(rows.labels), np.int8), rows.labels, rows.label_counts, first_label, n_labels, "label")
    if not labels.shape[1]:
        raise FormatError(f"no row has a label; {_ROW}. Pass label_amount= if that is as it should be.")
    _check_size(source, features.shape[1], labels.shape[1])
    labels.sum_duplicates()
    labels.data[:] = 1
    features.eliminate_zeros()
    names = names or [f"y{first_label + place}" for place in range(labels.shape[1])]
    attributes = tuple(Attribute(f"x{place}") for place in range(features.shape[1]))
    positions = tuple(range(len(attributes), len(attributes) + len(names)))
    return Data(source.stem, Schema(attributes, tuple(map(Attribute.label, names)), positions), features, labels)


def _check_size(source: Source, n_features: int, n_labels: int) -> None:
    source.limits._check("attributes", n_features + n_labels, f"it has {n_features + n_labels:,} features and labels")


def _parse(block: str, first_line: int, source: Source, *, keeps_blank_lines: bool) -> _Block:
    raw = b"\n" + block.removesuffix("\n").encode() + b"\n"
    is_row: Any = keeps_blank_lines
    if b"#" in raw or b"q" in raw:
        is_row = is_row & np.array([not line.lstrip().startswith(b"#") for line in raw.split(b"\n")[1:-1]])
        raw = _IGNORED.sub(b"", raw)
    words = Words.between(_SEPARATORS, raw)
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
    refuse(unparted | unpaired, everyone, f"cannot read {{}}; {_ROW}, with a point in decimals.")

    numbers = words.decimals()
    unusual = np.flatnonzero(np.isnan(numbers))
    try:
        numbers[unusual] = list(
            map(_number, words[unusual].as_bytes()) if b"_" in raw else map(float, words[unusual].as_bytes())
        )
    except ValueError:
        refuse(
            np.array([not _is_number(each) for each in words[unusual].as_bytes()]),
            unusual,
            f"{{}} is not a number; {_ROW}.",
        )
    whole = numbers[~is_value]
    wrong = ~((whole >= 0) & (whole == np.floor(whole)))
    refuse(wrong, ~is_value, "cannot read {}; labels and features are numbered from 0 or 1, without signs or decimals.")
    if whole.size:
        line = first_line + int(lines[~is_value][whole.argmax()])
        source.limits._check("sparse_index", whole.max(), f"it has the index {whole.max():,.0f}", line)
        refuse(whole >= 2**31, ~is_value, "the index in {} is too large to store; number the features and labels anew.")

    features, values, rows = numbers[is_index].astype(np.int32), numbers[is_value], lines[is_index]
    if ((np.diff(features) <= 0) & (np.diff(rows) == 0)).any():
        order = np.lexsort((features, rows))
        features, values = features[order], values[order]
        twice = np.append(False, (np.diff(features) == 0) & (np.diff(rows) == 0))
        refuse(twice, np.flatnonzero(is_index)[order], "the row gives the feature of {} twice; keep one.")
    kept = (word_counts > 0) | is_row
    label_counts, feature_counts = (np.bincount(each, minlength=len(kept))[kept] for each in (lines[is_label], rows))
    return _Block(label_counts, numbers[is_label].astype(np.int32), feature_counts, features, values)


def _number(word: bytes) -> float:
    return float(word.replace(b"_", b"?"))  # Python alone reads 1_000


def _is_number(word: bytes) -> bool:
    with suppress(ValueError):
        _number(word)
        return True
    return False


def _joined(blocks: list[_Block], n_rows: int | None) -> _Block:
    """Where the first line gives the rows, a blank line is one of them only if that makes their number right."""
    parts = [list(each) for each in zip(*blocks, strict=True)] or [[np.empty(0, np.int32)] for _ in _Block._fields]
    blocks.clear()
    rows = _Block(*(np.concatenate(parts.pop(0)) for _ in _Block._fields))  # freeing each part as it is joined
    if n_rows is None:
        return rows
    filled = rows.label_counts + rows.feature_counts > 0
    kept: Any = filled if filled.sum() == n_rows else slice(n_rows)
    if filled.sum() != n_rows and (len(filled) < n_rows or filled[n_rows:].any()):
        raise FormatError(
            f"its first line announces {counted(n_rows, 'row')}, but it has {filled.sum():,}; "
            "get the whole file, or correct that line."
        )
    return rows._replace(label_counts=rows.label_counts[kept], feature_counts=rows.feature_counts[kept])


def _counts_from_zero(indices: np.ndarray, n_features: int | None, *, has_sizes: bool) -> bool:
    if indices.min(initial=1) == 0 or n_features is None or indices.max(initial=0) >= n_features:
        return bool(indices.min(initial=1) == 0)
    if has_sizes or not indices.size:
        return True
    raise FormatError(
        f"it uses neither the index 0 nor {n_features}, so its features may count from 0 or from 1. "
        "Pass zero_based=False, as for most LibSVM files, or zero_based=True."
    )


def _matrix(
    values: np.ndarray, indices: np.ndarray, counts: np.ndarray, first: int, width: int | None, noun: str
) -> csr_array:
    starts = np.append(0, np.cumsum(counts))
    indices -= first
    width = int(indices.max(initial=-1)) + 1 if width is None else width
    if indices.size and (indices.min() < 0 or indices.max() >= width):
        entry = indices.argmin() if indices.min() < 0 else indices.argmax()
        raise FormatError(
            f"row {np.searchsorted(starts, entry, 'right'):,} has the {noun} {indices[entry] + first}, outside "
            f"{first} to {width - 1 + first}. Correct it, or the sizes that the first line or the arguments give."
        )
    return csr_array(
        (
            values.astype(float, copy=False) if noun == "feature" else values,
            indices,
            starts.astype(np.int32 if len(indices) < 2**31 else np.int64),
        ),
        (len(counts), width),
    )


@writer("libsvm", ".libsvm", ".svm", ".svmlight")
def write_libsvm(data: Data, path: Path) -> None:
    """Features count from 1 and labels from 0."""
    write_whole({path: _rows(data, first_feature=1)})
    unseen = not (data.statistics.counts[0] and data.statistics.counts[-1])
    _announce_losses(
        data, path, [f"the number of labels (read it with label_amount={len(data.schema.labels)})"] * unseen
    )


@writer("xc", ".xc")
def write_extreme(data: Data, path: Path) -> None:
    """Both count from 0."""
    sizes = f"{len(data)} {numeric.encoded_widths(data.schema.features).sum()} {len(data.schema.labels)}\n"
    write_whole({path: itertools.chain([sizes.encode()], _rows(data, first_feature=0))})
    _announce_losses(data, path, [])


def _rows(data: Data, first_feature: int) -> Iterator[bytes]:
    features = data.schema.features
    width = int(numeric.encoded_widths(features).sum())
    are_numbers = all(feature.kind == "numeric" for feature in features)
    prefixes = np.array([f" {first_feature + place}:" for place in range(width)], "S")
    label_numbers = np.array([f",{place}" for place in range(len(data.schema.labels))], "S")
    nothing = f" {first_feature}:0".encode() if width else b""  # most readers skip a blank line
    step = max(1, _BATCH_ENTRIES * len(data) // max(1, data.features.size + data.labels.nnz + len(data)))
    for start in range(0, len(data), step):
        block, labels = csr_array(data.features[start : start + step]), data.labels[start : start + step]
        block = csr_array(block if are_numbers else numeric.encode(block, features)).sorted_indices()
        codes, distinct = pd.factorize(block.data, use_na_sentinel=False)
        entries = _by_row(np.strings.add(prefixes[block.indices], spelled(distinct, "inf").astype("S")[codes]), block)
        if not start and first_feature and width and width - 1 not in block.indices[: block.indptr[1]]:
            entries[0] += f" {width}:0".encode()  # the only way to tell how many features there are
        tags = _by_row(label_numbers[labels.indices], labels)
        yield b"".join((each[1:] + row or nothing) + b"\n" for each, row in zip(tags, entries, strict=True))


def _by_row(entries: np.ndarray, matrix: csr_array) -> list[bytes]:
    """Joins each row's entries, which NumPy has padded with zero bytes, without a Python object for each."""
    padded = entries.tobytes()
    places = (matrix.indptr.astype(np.int64) * entries.itemsize).tolist()
    return [padded[start:stop].translate(None, b"\0") for start, stop in itertools.pairwise(places)]


def _announce_losses(data: Data, path: Path, more: list[str]) -> None:
    schema = data.schema
    are_numbered = all(name == f"x{place}" for place, name in enumerate(schema.feature_names)) and all(
        name == f"y{place}" for place, name in enumerate(schema.label_names)
    )
    losses = {
        "the names": not are_numbered,
        "the types (the features are as in to_xy)": any(each.kind in ("nominal", "date") for each in schema.features),
        "the text": bool(data.texts),
        "the weights": data.weights is not None,
    }
    if lost := [what for what, is_lost in losses.items() if is_lost] + more:
        warn(f"{path.name} does not hold {', '.join(lost)}; ARFF and Parquet keep everything.", LossWarning)

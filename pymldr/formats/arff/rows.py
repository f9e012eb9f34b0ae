"""The lines after @data -> one matrix of all the columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import Matrix, stack_rows
from pymldr.core.errors import FormatError, counted, show
from pymldr.core.schema import Attribute
from pymldr.formats.arff.header import Lines
from pymldr.formats.arff.tokens import split, unquote
from pymldr.formats.arff.values import BadToken, Converter
from pymldr.formats.words import SplitText

_BATCH_CHARACTERS = 2**18
_SEPARATORS = bytes(range(33)) + b",{}"


@dataclass(frozen=True)
class DataSection:
    values: Matrix  # sparse if any row is
    texts: dict[str, np.ndarray]
    weights: np.ndarray | None
    lines: list[int]


@dataclass
class _Tokenized:
    """Rows of one layout that await conversion."""

    rows: list[int] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    tokens: list[str] = field(default_factory=list)


def read_rows(lines: Lines, attributes: Sequence[Attribute]) -> DataSection:
    reader = _RowReader(attributes)
    for numbers, batch in _batches(lines):
        if not reader.read_plain(numbers, batch):
            reader.read_any(numbers, batch)
    return reader.finish()


def _batches(lines: Lines) -> Iterator[tuple[list[int], list[str]]]:
    numbers, batch, size = [], [], 0
    for number, padded in lines:
        line = padded.strip(" \t")
        if line and line[0] != "%":
            numbers.append(number)
            batch.append(line)
            size += len(line)
            if size > _BATCH_CHARACTERS:
                yield numbers, batch
                numbers, batch, size = [], [], 0
    if batch:
        yield numbers, batch


class _RowReader:
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self._attributes = attributes
        self._converter = Converter(attributes)
        self._is_text = np.array([attribute.is_text for attribute in attributes])
        self._blocks: list[Matrix] = []
        self._rows_of_blocks: list[int] = []
        self._lines: list[int] = []
        self._weights: dict[int, float] = {}
        self._texts: dict[int, dict[int, str | None]] = {int(place): {} for place in np.flatnonzero(self._is_text)}

    def read_plain(self, numbers: list[int], lines: list[str]) -> bool:
        """Read the lines at one go, if they are all dense or all sparse, well formed and without quotes or weights."""
        raw = "\n".join(lines).encode() + b"\n"
        if b"'" in raw or b'"' in raw or b"%" in raw:
            return False
        octets = np.frombuffer(raw, np.uint8)
        ends = np.flatnonzero(octets == ord("\n"))
        is_sparse = b"{" in raw or b"}" in raw
        if is_sparse and not (
            np.array_equal(np.flatnonzero(octets == ord("{")), np.append(0, ends[:-1] + 1))
            and np.array_equal(np.flatnonzero(octets == ord("}")), ends - 1)
        ):
            return False
        words = SplitText.between(_SEPARATORS, raw)
        sizes = np.diff(np.searchsorted(words.starts, ends), prepend=0)
        if (sizes % 2 if is_sparse else sizes != len(self._attributes)).any():
            return False
        rows = self._new_rows(numbers)
        self._keep(self._sparse_block(rows, sizes, words) if is_sparse else self._dense_block(rows, words), rows)
        return True

    def read_any(self, numbers: list[int], lines: list[str]) -> None:
        dense, sparse = _Tokenized(), _Tokenized()
        try:
            for number, line in zip(numbers, lines, strict=True):
                if tokens := split(line, number):
                    self._add(tokens, number, dense, sparse)
        finally:  # a bad value in an earlier line comes before a malformed row
            if dense.rows:
                self._keep(self._dense_block(dense.rows, SplitText.of(dense.tokens)), dense.rows)
            if sparse.rows:
                block = self._sparse_block(sparse.rows, np.array(sparse.sizes), SplitText.of(sparse.tokens))
                self._keep(block, sparse.rows)

    def finish(self) -> DataSection:
        size = len(self._lines)
        values = stack_rows(self._blocks or [np.empty((0, len(self._attributes)))])
        if (np.diff(self._rows_of_blocks) < 0).any():
            values = values[np.argsort(self._rows_of_blocks)]
        texts = {
            self._attributes[column].name: np.array([cells.get(row, "") for row in range(size)], dtype=object)
            for column, cells in self._texts.items()
        }
        weights = np.array([self._weights.get(row, 1.0) for row in range(size)]) if self._weights else None
        return DataSection(values, texts, weights, self._lines)

    def _new_rows(self, lines: list[int]) -> range:
        self._lines += lines
        return range(len(self._lines) - len(lines), len(self._lines))

    def _keep(self, block: Matrix, rows: Sequence[int]) -> None:
        self._blocks.append(block)
        self._rows_of_blocks += rows

    def _add(self, tokens: list[str], line: int, dense: _Tokenized, sparse: _Tokenized) -> None:
        (row,) = self._new_rows([line])
        if tokens[-1] == "}" and len(tokens) > 3 and tokens[-3] == "{":
            self._weights[row] = _weight(tokens[-2], line)
            del tokens[-3:]
        if tokens[0] == "{":
            if tokens[-1] != "}" or len(tokens) % 2:
                raise FormatError(
                    "a sparse row is pairs of an index and a value in braces, such as {0 1.5, 3 'two words'}; "
                    "look for a lost brace or value, or a value that needs quotes.",
                    line=line,
                )
            batch, tokens = sparse, tokens[1:-1]
        elif len(tokens) == len(self._attributes):
            batch = dense
        else:
            raise self._wrong_length(tokens, line)
        batch.rows.append(row)
        batch.sizes.append(len(tokens))
        batch.tokens += tokens

    def _dense_block(self, rows: Sequence[int], words: SplitText) -> np.ndarray:
        width = len(self._attributes)
        return self._convert(words, np.repeat(rows, width), np.tile(np.arange(width), len(rows))).reshape(-1, width)

    def _sparse_block(self, block_rows: Sequence[int], word_counts: np.ndarray, words: SplitText) -> csr_array:
        width, sizes = len(self._attributes), word_counts // 2
        rows, indices = np.repeat(block_rows, sizes), words[::2].decimals()
        if (outside := np.flatnonzero(~((indices >= 0) & (indices < width) & (indices == np.rint(indices))))).size:
            raise FormatError(
                f"{show(words[::2][outside[:1]].texts()[0])} is not the index of an attribute. "
                f"Indices count from 0, so here they run to {width - 1}.",
                line=self._lines[rows[outside[0]]],
            )
        columns = indices.astype(np.int32)
        numbers = self._convert(words[1::2], rows, columns)
        block = csr_array((numbers, columns, np.append(0, np.cumsum(sizes)).astype(np.int32)), (len(sizes), width))
        block.sort_indices()
        if (twice := np.flatnonzero((np.diff(block.indices) == 0) & (np.diff(rows) == 0))).size:
            raise self._error("the row gives it twice; keep one.", rows[twice[0]], block.indices[twice[0]])
        block.eliminate_zeros()
        return block

    def _convert(self, words: SplitText, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        try:
            numbers = self._converter.convert(words, columns)
        except BadToken as error:
            raise self._error(str(error), rows[error.position], columns[error.position]) from None
        if self._texts:
            text = self._is_text[columns]
            for row, column, token in zip(
                rows[text].tolist(), columns[text].tolist(), words[text].texts(), strict=True
            ):
                self._texts[column][row] = None if token == "?" else unquote(token)
        return numbers

    def _error(self, problem: str, row: int, column: int) -> FormatError:
        return FormatError(problem, line=self._lines[row], attribute=self._attributes[column].name)

    def _wrong_length(self, tokens: list[str], line: int) -> FormatError:
        if any(";" in token and token[0] not in "'\"" for token in tokens):
            remedy = "Separate values by commas, not semicolons."
        elif len(tokens) < len(self._attributes):
            remedy = "Write ? for a missing value, and keep each row on one line."
        else:
            remedy = "Quote values that hold blanks or commas, and write decimals with a point."
        problem = f"the row has {counted(len(tokens), 'value')} for {counted(len(self._attributes), 'attribute')}."
        return FormatError(f"{problem} {remedy}", line=line)


def _weight(token: str, line: int) -> float:
    try:
        weight = float(token)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise FormatError(f"the weight {show(token)} is not a number from 0 up; write one such as {{2}}.", line=line)
    return weight

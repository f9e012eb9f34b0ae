"""Stored data -> an ARFF file that reads back equal."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse as sp
from scipy.sparse import csr_array

from pymldr.core.arrays import dense
from pymldr.core.columns import date_patterns
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, LossWarning, listing, warn
from pymldr.core.messages import Message
from pymldr.core.schema import Attribute
from pymldr.formats.arff import meka, mulan
from pymldr.formats.arff.header import declaration_lines
from pymldr.formats.arff.tokens import quote, quote_name
from pymldr.formats.files import require_room_for_cells, write_whole
from pymldr.formats.registry import writer
from pymldr.formats.source import Source
from pymldr.formats.words import spelled

_BATCH_CELLS = 500_000


@writer("arff")
@writer("mulan", ".arff")
def write_mulan(data: Data, path: Path, *, sparse: bool | None = None) -> None:
    xml = mulan.own_xml(path)
    if xml == path:
        raise ValueError(f"{path} is the name that the XML file of labels needs; end the name in .arff.")
    _refuse_anothers_xml(path, data)
    labels = mulan.xml_text(data.schema.labels).encode()
    write_whole({path: _arff(data, path, meka.join_relation(data.name, None), sparse), xml: [labels]})


@writer("meka")
def write_meka(data: Data, path: Path, *, sparse: bool | None = None) -> None:
    """Labels that stand last stay there. Any others go first, as MEKA knows only those two places."""
    schema = data.schema
    amount, names = len(schema.labels), set(schema.label_names)
    if schema.features and schema.label_positions[0] == len(schema.features):
        amount = -amount
    else:
        data = replace(data, schema=replace(schema, label_positions=tuple(range(amount))))
    contents = {path: _arff(data, path, meka.join_relation(data.name, amount), sparse)}
    if _other_labels_beside(path, data):  # an XML file outranks -C, so it must not name other labels
        _refuse_anothers_xml(path, data)
        contents[mulan.own_xml(path)] = iter([mulan.xml_text(schema.labels).encode()])
    elif nested := [label.name for label in schema.labels if label.parent in names]:
        cause = f"MEKA's format has no hierarchy, so {path.name} does not keep the parents of {listing(nested)};"
        warn(Message(cause, 'to keep them, use {format="mulan"}.'), LossWarning)
    write_whole(contents)


def _refuse_anothers_xml(path: Path, data: Data) -> None:
    """Nobody has named it. It may go if it lists the labels of the file that is being replaced, or the same ones."""
    xml = mulan.own_xml(path)
    if not xml.is_file():
        return
    with suppress(FormatError):
        listed = mulan.read_xml(Source(xml))
        if listed and (path.exists() or listed == {each.name: each.parent for each in data.schema.labels}):
            return
    raise FileExistsError(
        f"the labels of {path.name} would replace {xml}, which holds something else; move it, or choose another name."
    )


def _other_labels_beside(path: Path, data: Data) -> bool:
    xml = mulan.find_xml(path)
    with suppress(FormatError):
        return xml is not None and mulan.read_xml(Source(xml)).keys() != set(data.schema.label_names)
    return True


def _arff(data: Data, path: Path, relation: str, sparse: bool | None) -> Iterator[bytes]:
    if data.is_sparse and sparse is False:
        require_room_for_cells(len(data), len(data.schema.columns), path)
    columns = _as_written(data)
    declarations = itertools.chain.from_iterable(map(declaration_lines, columns))
    yield "\n".join([f"@relation {quote_name(relation)}", "", *declarations, "", "@data", ""]).encode()
    yield from row_lines(data, sparse=data.is_sparse if sparse is None else sparse)


def row_lines(data: Data, *, sparse: bool) -> Iterator[bytes]:
    columns = _as_written(data)
    stored_per_row = (data.features.size + data.labels.nnz) // max(len(data), 1) + len(data.texts)
    step = max(1, _BATCH_CELLS // max(1, stored_per_row if sparse else len(columns)))
    spelling = _RowSpeller(columns)
    for batch in data.batches(step):
        rows = spelling.sparse_rows(batch) if sparse else spelling.dense_rows(batch)
        if batch.weights is not None:
            weights = spelled(batch.weights, "Infinity")
            rows = [row if w == "1" else f"{row},{{{w}}}" for row, w in zip(rows, weights, strict=True)]
        yield ("\n".join(rows) + "\n").encode()


def _as_written(data: Data) -> list[Attribute]:
    """The columns, with dates in ISO 8601 (a declared pattern may not hold every value) and only true integers."""
    features = list(data.schema.features)
    doubtful = [place for place, feature in enumerate(features) if feature.kind == "date" or feature.whole]
    units = np.array([1000 if features[place].kind == "date" else 1 for place in doubtful])
    entries = sp.coo_array(data.features[:, doubtful])
    with np.errstate(invalid="ignore"):
        uneven = set(entries.col[(entries.data % units[entries.col] != 0) & ~np.isnan(entries.data)].tolist())
    for column, place in enumerate(doubtful):
        if features[place].kind == "date":
            features[place] = replace(
                features[place], date_pattern=date_patterns.ISO_PATTERN + ".SSS" * (column in uneven)
            )
        elif column in uneven:
            features[place] = replace(features[place], whole=False)
    return list(replace(data.schema, features=tuple(features)).columns)


class _RowSpeller:
    """Turns the cells of a batch of rows into tokens."""

    def __init__(self, columns: list[Attribute]) -> None:
        self._columns = columns
        self._kinds = np.array([column.kind for column in columns])
        self._has_milliseconds = np.array([(column.date_pattern or "").endswith("S") for column in columns])
        self._text_columns = [place for place, column in enumerate(columns) if column.is_text]
        self._prefixes = np.array([f"{place} " for place in range(len(columns))], dtype=object)
        sizes = np.array([len(column.values) for column in columns])
        self._first_value = np.cumsum(sizes) - sizes
        self._values = np.array([quote(value) for column in columns for value in column.values], dtype=object)

    def dense_rows(self, batch: Data) -> list[str]:
        matrix = np.hstack([dense(batch.features), batch.label_values.toarray()])[:, batch.schema.column_order]
        columns = np.tile(np.arange(matrix.shape[1]), len(batch))
        return [",".join(row) for row in self._tokens(matrix.ravel(), columns, batch).reshape(matrix.shape).tolist()]

    def sparse_rows(self, batch: Data) -> list[str]:
        matrix = sp.hstack([csr_array(batch.features), batch.label_values], "csr", float)[:, batch.schema.column_order]
        if self._text_columns:  # always written: Weka takes an omitted string for the first that it has seen
            rows, places = np.divmod(np.arange(len(batch) * len(self._text_columns)), len(self._text_columns))
            matrix += csr_array((np.ones(len(rows)), (rows, np.array(self._text_columns)[places])), matrix.shape)
        matrix.sort_indices()
        entries = (self._prefixes[matrix.indices] + self._tokens(matrix.data, matrix.indices, batch)).tolist()
        return ["{" + ",".join(entries[start:stop]) + "}" for start, stop in itertools.pairwise(matrix.indptr.tolist())]

    def _tokens(self, numbers: np.ndarray, columns: np.ndarray, batch: Data) -> np.ndarray:
        tokens = np.full(len(numbers), "?", dtype=object)
        present = ~np.isnan(numbers)
        numeric, nominal, date = (present & (self._kinds == kind)[columns] for kind in ("numeric", "nominal", "date"))
        tokens[numeric] = spelled(numbers[numeric], "Infinity")
        tokens[nominal] = self._values[self._first_value[columns[nominal]] + numbers[nominal].astype(np.intp)]
        moments = numbers[date].astype(np.int64).astype("datetime64[ms]")
        precise, plain = (np.datetime_as_string(moments, unit) for unit in ("ms", "s"))
        tokens[date] = np.where(self._has_milliseconds[columns[date]], precise, plain)
        for place in self._text_columns:
            texts = batch.texts[self._columns[place].name]
            tokens[columns == place] = np.array(["?" if text is None else quote(text) for text in texts], dtype=object)
        return tokens

"""An ARFF file -> stored data: finding the labels and parting them from the features."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.data import Data, Matrix
from pymldr.core.errors import FormatError, counted, listing, show, suggestion
from pymldr.core.indicators import MissingLabels, settle_labels
from pymldr.core.schema import Schema, truth_of
from pymldr.core.selection import checked_positions, named_positions
from pymldr.formats.arff import meka, mulan
from pymldr.formats.arff.header import Header, read_header
from pymldr.formats.arff.rows import read_rows
from pymldr.formats.files import read_text, uncompressed_name
from pymldr.formats.registry import reader


@reader("mulan")
@reader("meka")
@reader("arff", ".arff")
def read_arff(
    path: Path,
    *,
    label_indices: Any = None,
    label_names: Any = None,
    label_amount: int | None = None,
    xml_file: str | PathLike[str] | None = None,
    missing_labels: MissingLabels = "zero",
    encoding: str | None = None,
) -> Data:
    text = read_text(path, encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = enumerate(text.split("\n"), 1)
    del text
    header = read_header(lines)
    attributes = header.attributes
    names = [attribute.name for attribute in attributes]
    name, meka_amount = meka.split_relation(header.relation)

    if label_indices is not None or label_names is not None or label_amount is not None:
        positions = _chosen_by_user(names, label_indices, label_names, label_amount)
    elif xml := Path(xml_file).expanduser() if xml_file is not None else mulan.find_xml(path):
        parents = _as_declared(mulan.read_xml(xml, encoding), names)
        positions = _listed_in_xml(names, list(parents), xml)
        attributes = [
            replace(each, parent=parents[each.name]) if parents.get(each.name) else each for each in attributes
        ]
    else:
        positions = _given_by_meka(names, meka_amount, path)
    flipped = np.array([_declares_one_first(header, position) for position in sorted(positions)])
    schema = Schema.from_columns(attributes, positions)

    rows = read_rows(lines, attributes)
    features = rows.values[:, np.array(schema.feature_positions, dtype=np.intp)]
    labels = _label_values(rows.values[:, np.array(schema.label_positions)], flipped)
    return settle_labels(
        Data(name or uncompressed_name(path).stem, schema, features, labels, rows.texts, rows.weights),
        missing_labels,
        lambda problem, row, label: FormatError(problem, line=rows.lines[row], attribute=label),
    )


def _chosen_by_user(names: list[str], indices: Any, chosen: Any, amount: int | None) -> list[int]:
    option = "label_indices" if indices is not None else "label_names" if chosen is not None else "label_amount"
    try:
        if indices is not None:
            positions = named_positions(checked_positions(indices, len(names), "attribute"), names, "attribute")
        elif chosen is not None:
            positions = named_positions(chosen, names, "attribute")
        elif isinstance(amount, int | np.integer) and 0 < amount <= len(names):
            positions = np.arange(len(names) - amount, len(names))
        else:
            raise ValueError(f"it must be a whole number from 1 to the {counted(len(names), 'attribute')}.")
    except (LookupError, ValueError) as error:
        raise FormatError(f"{option} does not fit this file: {error.args[0]}") from None
    if not positions.size:
        raise FormatError(f"{option} is empty; name at least one label.")
    return positions.tolist()


def _as_declared(parents: dict[str, str | None], names: list[str]) -> dict[str, str | None]:
    """Some XML files, that of delicious among them, copy ARFF's backslash before a quote."""
    known = set(names)
    return {label if label in known else label.replace("\\'", "'"): parent for label, parent in parents.items()}


def _listed_in_xml(names: list[str], labels: list[str], xml: Path) -> list[int]:
    places = {name: place for place, name in enumerate(names)}
    if absent := [label for label in labels if label not in places]:
        raise FormatError(
            f"{xml.name} lists {listing(absent)}, absent from this file; {suggestion(absent[0], names)} "
            "Correct the XML file, or pass label_names= to choose the labels."
        )
    return [places[label] for label in labels]


def _given_by_meka(names: list[str], amount: int | None, path: Path) -> list[int]:
    if amount is None:
        raise FormatError(
            f"nothing says which attributes are the labels: there is no {mulan.own_xml(path).name} beside it and no "
            "-C in its @relation. Pass xml_file=, label_amount= (the last n), label_names= or label_indices=."
        )
    if not 0 < abs(amount) <= len(names):
        raise FormatError(
            f"its @relation says -C {amount}, but it has {counted(len(names), 'attribute')}; "
            "correct that, or pass label_amount= or label_names=."
        )
    return list(range(amount) if amount > 0 else range(len(names) + amount, len(names)))


def _declares_one_first(header: Header, position: int) -> bool:
    """Whether a label is declared as {1,0}, so that what a sparse row omits is present. Refuses what is no label."""
    attribute = header.attributes[position]
    truths = [truth_of(value) for value in attribute.values]
    if attribute.kind == "numeric" or truths in ([0, 1], [0]):
        return False
    if truths in ([1, 0], [1]):
        return True
    declared = (
        f"has the values {listing(attribute.values)}" if attribute.values else f"is of type {show(attribute.kind)}"
    )
    raise FormatError(
        f"a label is {{0,1}}, but this {declared}. Multi-target data is not supported: "
        "pass label_names= to choose the binary labels, or recode this one.",
        line=header.lines[position],
        attribute=attribute.name,
    )


def _label_values(stored: Matrix, flipped: np.ndarray) -> csr_array:
    if not flipped.any():
        return csr_array(stored)
    by_column = sparse.csc_array(stored)
    columns = sparse.hstack([by_column[:, ~flipped], sparse.csc_array(1 - by_column[:, flipped].toarray())], "csc")
    return columns[:, np.argsort(np.argsort(flipped, kind="stable"))].tocsr()

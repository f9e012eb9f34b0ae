"""What the features show, alone or beside the labels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.arrays import by_falling
from pymldr.core.columns.roles import identifiers
from pymldr.core.data import Data
from pymldr.report.finding import Finding, agreeing, drop_code, in_words, percent, quoted
from pymldr.report.leaks import leaks

_FEWEST_ROWS = 5  # for sameness to mean anything
_VALUES_AT_ONCE = 2**21


def feature_findings(data: Data, attributes: pd.DataFrame) -> Iterator[Finding]:
    """`attributes` is the table of `summaries.attribute_table`."""
    names = tuple(identifiers(data.feature_table))
    described = np.flatnonzero(~attributes["attribute"].isin(names))
    rest = data.take_columns(features=described) if names else data
    yield from leak_findings(rest)
    yield from _identifiers(names, len(data))
    yield from _conflicts(rest, names)
    yield from _constant(attributes, len(data))
    yield from _missing(attributes, len(data))


def leak_findings(data: Data) -> Iterator[Finding]:
    found, n_rows = leaks(data)
    if names := tuple(dict.fromkeys(each.feature for each in found)):
        listed = [
            f"{quoted(each.feature)} gives {quoted(each.label)} on {n_rows - each.mistakes:,} of {n_rows:,} rows"
            for each in found[:9]
        ]
        yield Finding(
            kind="leak",
            severity="problem",
            title=f"{agreeing(len(names), 'feature', 'gives', 'give')} a label away",
            text=f"By itself, {in_words(listed, len(found))}. "
            "If a feature was recorded after the labelling, scores will be far too good.",
            next_step="Drop any feature that will not be known when you predict.",
            code=drop_code("features", names, "leak"),
            names=names,
        )


def _identifiers(names: tuple[str, ...], n_rows: int) -> Iterator[Finding]:
    if names:
        yield Finding(
            kind="identifier_features",
            severity="problem",
            title=f"{agreeing(len(names), 'feature', 'only names', 'only name')} the row",
            text=f"Nearly all of the {n_rows:,} rows have their own value of {in_words(list(map(quoted, names)))}. "
            "A model can memorise that, but learns nothing from it.",
            next_step="Drop identifiers before learning.",
            code=drop_code("features", names, "identifier_features"),
            names=names,
        )


def _row_hashes(data: Data) -> np.ndarray:
    keys = np.random.default_rng(0).integers(2**64, size=len(data.schema.features), dtype=np.uint64)
    step, parts = max(1, _VALUES_AT_ONCE * len(data) // max(1, data.features.size)), []
    for start in range(0, len(data), step):
        block = csr_array(data.features[start : start + step])
        values = np.where(np.isnan(block.data), np.nan, block.data).view(np.uint64)  # NaN has several spellings
        running = np.append(
            np.uint64(0), np.cumsum(pd.util.hash_array(pd.util.hash_array(values) ^ keys[block.indices]))
        )
        parts.append(np.diff(running[block.indptr]))
    codes = {name: pd.factorize(texts)[0] for name, texts in data.texts.items()}
    return pd.util.hash_pandas_object(
        pd.DataFrame(dict(enumerate([np.concatenate(parts), *codes.values()]))), index=False
    ).to_numpy()


def _conflicts(data: Data, ignored: tuple[str, ...]) -> Iterator[Finding]:
    if not data.schema.features:
        return
    rows = pd.DataFrame(
        {"group": pd.factorize(_row_hashes(data))[0], "labelset": data.statistics.labelsets.of_instance}
    )
    distinct = rows.drop_duplicates()
    if not len(differing := distinct[distinct.duplicated("group")]):
        return
    involved = rows[rows["group"].isin(differing["group"])]
    unavoidable = len(involved) - involved.value_counts().groupby(level="group").max().sum()
    example = involved.index[involved["group"] == differing["group"].iloc[0]][0], differing.index[0]
    aside = f", apart from {in_words(list(map(quoted, ignored)))}," if ignored else ""
    yield Finding(
        kind="conflicting_rows",
        severity="note",
        title=f"{len(involved):,} rows have a twin with other labels",
        text=f"Rows with identical features{aside} differ in their labels, such as rows {example[0] + 1:,} and "
        f"{example[1] + 1:,} (counting from 1). "
        f"Any classifier must get at least {unavoidable:,} of the rows ({percent(unavoidable / len(data))}) wrong.",
        next_step="Check how they were labelled and merge them, or add a feature that tells them apart.",
    )


def _constant(attributes: pd.DataFrame, n_rows: int) -> Iterator[Finding]:
    is_constant = attributes["distinct"] + (attributes["missing"] > 0) <= 1
    if n_rows >= _FEWEST_ROWS and (names := tuple(attributes["attribute"][is_constant])):
        yield Finding(
            kind="constant_features",
            severity="note",
            title=f"{agreeing(len(names), 'feature', 'never varies', 'never vary')}",
            text=f"All {n_rows:,} rows agree on {in_words(list(map(quoted, names)))}.",
            next_step="Drop what is constant; it only costs time.",
            code=drop_code("features", names, "constant_features"),
            names=names,
        )


def _missing(attributes: pd.DataFrame, n_rows: int) -> Iterator[Finding]:
    gaps = attributes[attributes["missing"] > 0]
    gaps = gaps.iloc[by_falling(gaps["missing"].to_numpy())]
    if len(gaps):
        listed = [
            f"{quoted(name)} ({percent(count / n_rows)} of the rows)"
            for name, count in zip(gaps["attribute"], gaps["missing"], strict=True)
        ]
        yield Finding(
            kind="missing_values",
            severity="note",
            title=f"{agreeing(int(gaps['missing'].sum()), 'value', 'is', 'are')} missing",
            text=f"There are gaps in {in_words(listed)}.",
            next_step="Training fills them in from the training rows. Drop features that are mostly empty.",
            code="pymldr.train(mld)",
            names=tuple(gaps["attribute"]),
        )

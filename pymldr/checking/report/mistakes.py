"""The mistakes of which a model was surest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import logit

from pymldr.checking.showing import row_tags, row_texts
from pymldr.core.arrays import values_at
from pymldr.core.columns.matching import conformed
from pymldr.core.data import Data
from pymldr.metrics.comparison import Comparison
from pymldr.model import reasons
from pymldr.model.parts import ModelParts

_OF_A_KIND = 12
_OF_A_LABEL = 3
_LEARNED = 10  # training rows; with fewer, a miss is no surprise


def most_confident(parts: ModelParts, test: Data, found: Comparison, names: Sequence[str]) -> pd.DataFrame:
    """A missed tag counts by how far its score is below the tag's frequency, or all would be rare tags."""
    assert found.frequencies is not None
    truth = csr_array(found.truth)
    predicted = csr_array(found.predicted)
    counts = found.frequencies.counts
    given = _cells(predicted > truth, found)
    missed = _cells(truth > predicted, found)
    missed = missed[counts[missed["label"]] >= min(_LEARNED, max(counts.max(), 1))]
    usual = logit((counts[missed["label"]] + 0.5) / (found.frequencies.n_rows + 1))
    kinds = (
        given.assign(mistake="wrongly given", sure=given["score"]),
        missed.assign(mistake="missed", sure=usual - logit(missed["score"].clip(1e-6, 1 - 1e-6))),
    )
    table = pd.concat(list(map(_surest, kinds)), ignore_index=True)
    rows = table["row"].to_numpy()
    tags = np.array(names, object)[table["label"]]
    features = conformed(test.feature_table[rows], parts.preparation.features)
    places = pd.Index(parts.template.schema.label_names).get_indexer(tags)
    why = reasons.in_words(parts, features, places, (table["mistake"] != "missed").to_numpy())
    tidied = parts.template.with_labels(test)
    shown = {"tag": tags, "why": why, "tags": row_tags(tidied, rows), "text": row_texts(test, rows)}
    return table.assign(**shown)[["row", "mistake", "tag", "score", "why", "tags", "text"]]


def _cells(wrong: csr_array, found: Comparison) -> pd.DataFrame:
    rows, labels = (each.astype(np.intp) for each in wrong.nonzero())
    scores = np.nan if found.scores is None else values_at(found.scores, rows, labels)
    return pd.DataFrame({"row": rows, "label": labels, "score": scores})


def _surest(cells: pd.DataFrame) -> pd.DataFrame:
    ranked = cells.sort_values("sure", ascending=False, kind="stable").drop_duplicates("row")
    return ranked.groupby("label").head(_OF_A_LABEL).head(_OF_A_KIND)

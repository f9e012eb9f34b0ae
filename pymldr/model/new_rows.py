"""Whatever a user hands to a model -> rows with named columns, or tagged data."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pymldr import formats
from pymldr.core import from_memory
from pymldr.core.arrays import own_copy
from pymldr.core.columns.matching import places_by_name
from pymldr.core.data import Data
from pymldr.core.errors import collected_warnings, listing
from pymldr.core.feature_table import FeatureTable
from pymldr.core.indicators import Gaps
from pymldr.core.schema import Attribute
from pymldr.core.to_frames import table_frame
from pymldr.encoding.rows import named_rows
from pymldr.mld import MLD
from pymldr.mld.reading import read, read_rows


def rows_to_tag(rows: Any, model: Any, features: tuple[Attribute, ...]) -> FeatureTable | pd.DataFrame:
    if isinstance(rows, str | PathLike):
        if formats.holds_table(rows):
            return read_rows(rows, like=model)
        with collected_warnings():  # of its labels, which are not used
            rows = read(rows, like=model, missing_labels="zero")
    if (named := named_rows(rows)) is not None:
        return named
    if np.ndim(rows) == 1:
        return _texts(rows, features)
    everything = model._template.schema.features
    if np.ndim(rows) != 2 or np.shape(rows)[1] != len(everything) or any(each.kind != "numeric" for each in everything):
        raise TypeError(
            "a model finds its columns by name; pass a DataFrame, an MLD, a file, or for a text model a list of texts."
        )
    return FeatureTable(everything, own_copy(rows))


def _texts(texts: Any, features: tuple[Attribute, ...]) -> pd.DataFrame:
    if len(features) != 1 or features[0].kind not in ("string", "nominal"):
        names = listing([each.name for each in features])
        raise TypeError(f"this model needs the columns {names}, not just a text; pass a DataFrame or a list of dicts.")
    return pd.Series(texts, dtype=object).to_frame(features[0].name)


def own_columns(rows: FeatureTable | pd.DataFrame) -> pd.DataFrame:
    """Of sparse features, which may be a million, only the text."""
    if isinstance(rows, pd.DataFrame):
        return rows.copy()
    is_wide = sparse.issparse(rows.matrix)
    return table_frame(rows.take([at for at, each in enumerate(rows.attributes) if each.is_text or not is_wide]))


def tagged_rows(test: Any, model: Any) -> Data:
    if isinstance(test, str | PathLike):
        test = read(test, like=model)
    if isinstance(test, MLD):
        return test._data
    if not isinstance(test, pd.DataFrame):
        raise TypeError(f"a model is evaluated on an MLD, a DataFrame or a file, not {type(test).__name__}.")
    template, names = model._template, list(map(str, test.columns))
    options, gaps = template.options, Gaps(**{k: v for k, v in template.options.items() if k in vars(Gaps())})
    tags = [names[at] for at in places_by_name(names, options.get("tags") or ()) if at is not None]
    if tags:
        key = options.get("key") if options.get("key") in names else None
        tagging = from_memory.Tagging(tags, None, key, options.get("label_names"))
        return from_memory.from_tags(from_memory.columns_in(test), tagging, "the rows", gaps, template)
    if not (places := template.label_places(names)):
        raise ValueError("the rows have none of the model's labels; pass pymldr.MLD(frame, ...), which names them.")
    return from_memory.from_frame(test, [names[place] for place in places], "the rows", gaps)

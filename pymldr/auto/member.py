"""A configuration as an ordinary learner, and the steps that come before it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectPercentile
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, Normalizer, StandardScaler

from pymldr.auto.shape import Shape
from pymldr.auto.space import SAMPLERS, TRANSFORMATIONS, Configuration, Treatment
from pymldr.classifiers import LabelPowerset
from pymldr.core.capabilities import Learner
from pymldr.encoding.compact import CompactEncoder
from pymldr.learning.adapter import OnDenseRows
from pymldr.learning.examples import Examples
from pymldr.learning.features import lone_text
from pymldr.learning.seeding import seeded
from pymldr.learning.transformers import BoundedScaler, RankScaler, random_scores, strongest_correlations
from pymldr.model_selection.out_of_fold import CrossValidation, Prepared
from pymldr.resampling.base import resampled

_MAX_COMPONENTS = 300


def learner_of(configuration: Configuration, shape: Shape) -> Learner:
    """It learns a table of labels. Classes are labels of which each row has one, so a powerset learns them."""
    entry = configuration.entry
    learner = entry.build(**configuration.settings)
    if configuration.transformation is not None:
        learner = TRANSFORMATIONS[configuration.transformation](learner)
    elif not shape.is_multi_label and entry.learns != "labels":
        learner = LabelPowerset(learner)
    if entry.needs_dense and shape.is_sparse:
        learner = OnDenseRows(learner)
    steps = [*_scalers(configuration.treatment, shape), *_selectors(configuration, shape)]
    for step in steps:
        if not isinstance(step, TfidfTransformer | RankScaler):
            step.set_output(transform="default")
    return seeded(make_pipeline(*steps, learner) if steps else learner, configuration.seed)


def encodings(rows: CrossValidation, shape: Shape, indicators: CrossValidation) -> dict[str, CrossValidation]:
    """The folds by each `Configuration.encoding`. None is encoded before a trial asks for it."""
    return {
        "indicators": indicators,
        "codes": rows.then(partial(compacted, CompactEncoder("codes", sparse_output=shape.is_sparse))),
        "levels": rows.then(partial(compacted, CompactEncoder("levels", sparse_output=shape.is_sparse))),
        "frame": rows.then(Prepared),
        "text": rows.then(lambda examples: Prepared(replace(examples, X=lone_text(examples.X)), lone_text)),
    }


def compacted(encoder: CompactEncoder, examples: Examples) -> Prepared:
    encoder = seeded(encoder, 0).fit(examples.X)
    return Prepared(replace(examples, X=encoder.transform(examples.X)), encoder)


def on_labels(validation: CrossValidation, labels: np.ndarray | None) -> CrossValidation:
    def narrowed(examples: Examples) -> Examples:
        return replace(examples, labels=examples.labels[:, labels], label_names=None)

    if labels is None:
        return validation
    return replace(validation.then(lambda each: Prepared(narrowed(each))), examples=narrowed(validation.examples))


def with_sampler(validation: CrossValidation, configuration: Configuration) -> CrossValidation:
    if configuration.treatment.rows not in SAMPLERS:
        return validation
    sampler = SAMPLERS[configuration.treatment.rows](random_state=configuration.seed)
    return validation.then(lambda examples: Prepared(resampled(sampler, examples)))


def _scalers(treatment: Treatment, shape: Shape) -> list[TransformerMixin]:
    match treatment.scaling:
        case "quantile" | "normal":
            return [RankScaler(normal=treatment.scaling == "normal"), StandardScaler()]
        case "standard":
            return [StandardScaler()]
        case "range":
            return [MaxAbsScaler() if shape.is_sparse else MinMaxScaler()]
        case "bounded":
            return [BoundedScaler()]
        case "tfidf":
            return [TfidfTransformer()]
        case "unit":
            return [MaxAbsScaler(), Normalizer()]
    return []


def _selectors(configuration: Configuration, shape: Shape) -> Iterator[TransformerMixin]:
    how = configuration.treatment.features
    share = configuration.treatment.feature_share or 1
    if how in ("subspace", "best"):
        score = strongest_correlations if how == "best" else partial(random_scores, seed=configuration.seed)
        yield SelectPercentile(score, percentile=100 * share)
    elif how == "projection":
        yield TruncatedSVD(int(np.clip(share * min(shape.n_features, shape.n_rows), 1, _MAX_COMPONENTS)), n_iter=3)

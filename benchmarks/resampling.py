"""The samplers' cost, and what each does to macro F on the bundled sets."""

from functools import partial

import pandas as pd
from imblearn.pipeline import make_pipeline
from sklearn.neighbors import NearestNeighbors

import pymldr
from benchmarks.harness import RESULTS, peak_megabytes, run_parts, seconds, shared, verdict
from pymldr import resampling as rs
from pymldr.classifiers import MLkNN
from pymldr.datasets import BUNDLED
from pymldr.ensembles import RAkEL
from pymldr.experiments import compare
from pymldr.model_selection import RepeatedIterativeStratifiedKFold

ON_BIBTEX = "import sys, pymldr; assert pymldr.resampling.MLSMOTE().resample(pymldr.read(sys.argv[1])).is_sparse"


def cost() -> None:
    verdict(
        "peak MB of MLSMOTE on bibtex",
        peak_megabytes(ON_BIBTEX, shared("data/multilabel/bibtex.arff.gz")),
        at_most=1000,
    )
    emotions = pymldr.load("emotions")
    X = emotions.to_xy()[0]
    search = seconds(lambda: NearestNeighbors(n_neighbors=5).fit(X).kneighbors())
    for sampler in (rs.MLeNN(), rs.MLTL(), rs.MLSMOTE(), rs.MLSOL(), rs.MLUL()):
        verdict(
            f"seconds of {sampler} on emotions", seconds(partial(sampler.resample, emotions)), at_most=5 * search + 0.1
        )


def effect() -> None:
    samplers = {name: getattr(rs, name)() for name in rs.__all__ if name != "plot_resampling"}
    samplers["REMEDIAL(MLSMOTE())"] = rs.REMEDIAL(rs.MLSMOTE())
    datasets = {name: pymldr.load(name).to_frames() for name in BUNDLED}
    datasets["genbase"] = pymldr.load("genbase").drop(features="protein").to_xy()
    changes = {}
    for model in (MLkNN(), RAkEL()):
        learners = {"none": model} | {name: make_pipeline(sampler, model) for name, sampler in samplers.items()}
        cv = RepeatedIterativeStratifiedKFold(5, n_repeats=1, random_state=0)
        results = compare(
            learners,
            datasets,
            cv=cv,
            metrics="macro_fmeasure",
            absent_labels="count",
            store=RESULTS / "resampling",
            n_jobs=-1,
        )
        folds = results.frame.pivot_table("value", ["dataset", "fold"], "estimator")[list(learners)]
        gains = folds.sub(folds["none"], axis="index").groupby("dataset")
        # A change is marked where it is more than twice its standard error over the folds.
        text = gains.mean().map("{:+.3f}".format) + (gains.mean().abs() > 2 * gains.sem()).map(
            lambda clear: "*" * clear
        )
        changes[type(model).__name__] = text.assign(none=results.table()["none"].map("{:.3f}".format)).T
    print(pd.concat(changes, axis="columns").to_string())


if __name__ == "__main__":
    run_parts(__doc__, cost, effect)

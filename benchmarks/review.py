"""Finding wrong tags: the ranking beside cleanlab's, what a repair gains, and the time.

--quick uses the sets on which the settings were chosen, GoEmotions' dev rows, and a quarter of debian-tags. A full run
keeps its results in benchmarks/results/, and goes on where it stopped.
"""

import argparse
import json
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from cleanlab.multilabel_classification.rank import get_label_quality_scores
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

import pymldr
from benchmarks.harness import RESULTS, paper_set, seconds, shared, verdict
from pymldr.auto.start import first_choices
from pymldr.classifiers import BinaryRelevance, LinearClassifier
from pymldr.core.arrays import dense
from pymldr.learning.preparation import Preparation

REPORTED, FOR_SETTINGS = ["emotions", "scene", "yeast", "medical", "enron"], ["birds", "flags", "cal500", "plant"]
KINDS = ("dropped", "added", "swapped")
RANKERS = ("cleanlab, logistic regression", "cleanlab, our scores", "review")


def planted(
    Y: np.ndarray, seed: int, confusion: np.ndarray | None = None, share: float = 0.1
) -> tuple[np.ndarray, np.ndarray]:
    """With one mistake in this share of the rows, and each row's kind of mistake or "". A wrong tag is any, or is drawn
    by how much a model confuses it with one of the row's.
    """
    rng, Y, kinds, n_done = np.random.default_rng(seed), Y.copy(), np.full(len(Y), "", object), 0
    for row in rng.permutation(len(Y)):
        kind, has, lacks = KINDS[n_done % 3], np.flatnonzero(Y[row]), np.flatnonzero(~Y[row])
        if n_done < int(share * len(Y)) and len(lacks) and (len(has) or kind == "added"):
            own = rng.choice(has) if len(has) else None
            weights = np.ones(len(lacks)) if confusion is None or own is None else confusion[own, lacks] + 1e-9
            if kind != "added":
                Y[row, own] = False
            if kind != "dropped":
                Y[row, rng.choice(lacks, p=weights / weights.sum())] = True
            kinds[row], n_done = kind, n_done + 1
    return Y, kinds


def with_labels(mld: pymldr.MLD, Y: np.ndarray) -> pymldr.MLD:
    return pymldr.MLD._of(replace(mld._data, labels=csr_array(Y.astype(np.int8))))


def logistic_scores(mld: pymldr.MLD, Y: np.ndarray) -> np.ndarray:
    """Of five folds, at the C with the best log loss."""
    X = mld.encoder().fit_transform(mld)
    X, scaler = (csr_array(X), MaxAbsScaler()) if (dense(X) != 0).mean() < 0.2 else (dense(X), StandardScaler())
    models = (make_pipeline(scaler, BinaryRelevance(LogisticRegression(C=C, max_iter=300))) for C in (0.01, 0.1, 1, 10))
    folds = list(KFold(5, shuffle=True, random_state=0).split(Y))
    found = []
    for model in models:
        found.append(np.zeros(Y.shape))
        for train, test in folds:
            found[-1][test] = model.fit(X[train], Y[train].astype(int)).predict_proba(X[test])
    return min(found, key=lambda scores: log_loss(Y.ravel(), scores.ravel().clip(1e-4, 1 - 1e-4)))


def kept(name: str, quick: bool, work: Callable[[], object]) -> object:
    path = RESULTS / "review" / f"{name}.json"
    if quick:
        return work()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def one_ranking(name: str, how: str, seed: int) -> list[dict[str, object]]:
    mld = paper_set(name)
    clean = mld._data.labels.toarray() > 0
    Y, kinds = planted(clean, seed, clean.T @ (logistic_scores(mld, clean) * ~clean) if how == "confused" else None)
    found, lists = pymldr.review(with_labels(mld, Y)), [np.flatnonzero(each).tolist() for each in Y]
    suspicions = [-get_label_quality_scores(lists, dense(each)) for each in (logistic_scores(mld, Y), found.scores)]
    suspicions.append(found.rows["suspicion"].sort_index().to_numpy())
    among = {"all": np.ones(len(Y), bool)} | {kind: np.isin(kinds, [kind, ""]) for kind in KINDS}
    return [
        {"set": name, "how": how, "kind": kind, "ranker": ranker}
        | {"ap": average_precision_score(kinds[rows] != "", suspicion[rows])}
        for ranker, suspicion in zip(RANKERS, suspicions, strict=True)
        for kind, rows in among.items()
    ]


def ranking(quick: bool) -> None:
    table = pd.DataFrame(
        record
        for name in (FOR_SETTINGS if quick else REPORTED)
        for how in ("uniform", "confused")
        for seed in range(1 if quick else 3)
        for record in kept(f"{name}-{how}-{seed}", quick, partial(one_ranking, name, how, seed))
    )
    print(table.query("kind == 'all'").pivot_table("ap", ["how", "set"], "ranker", sort=False).round(3).to_string())
    means = table.pivot_table("ap", ["how", "kind"], "ranker", sort=False)
    print(means.round(3).to_string())
    for how in ("uniform", "confused"):
        for ranker, target in zip(RANKERS, (1.35, 1.2), strict=False):
            ratio = means.loc[(how, "all"), "review"] / means.loc[(how, "all"), ranker]
            verdict(f"{how} mistakes: mean average precision over that of {ranker}", ratio, at_least=target)


def repair(quick: bool) -> None:
    """A repaired row gets back its published tags. Each F is of a model tuned for it, always on the same folds."""
    train = pymldr.read(shared("data/text/goemotions-train.csv.xz"), tags="emotions")
    test = pymldr.read(shared(f"data/text/goemotions-{'dev' if quick else 'test'}.csv.xz"), like=train)
    clean, folds = train._data.labels.toarray() > 0, KFold(3, shuffle=True, random_state=0)
    names = ["micro_fmeasure", "macro_fmeasure", "micro_auprc"]

    def one(share: float, seed: int) -> list[dict[str, object]]:
        Y, kinds = planted(clean, seed, share=share)
        top = pymldr.review(with_labels(train, Y)).suggestions["row"].unique()
        random = np.random.default_rng([seed, 1]).permutation(len(Y))[: len(top)]
        records = []
        for name, rows in {"random": random, "suggested": top, "all": np.arange(len(Y))}.items():
            repaired, scores = with_labels(train, np.where(np.isin(range(len(Y)), rows)[:, None], clean, Y)), {}
            for tuned, *others in (names[::2], names[1:2]) if name != "all" or not seed else ():
                model = pymldr.train(repaired, LinearClassifier(), scoring=tuned, cv=folds)
                scores |= model.evaluate(test, metrics=[tuned, *others]).to_dict()
            records.append({"repaired": name, "rows": len(rows), "wrong": int((kinds[rows] != "").sum()), **scores})
        return records

    for share in (0.1, 0.3):
        runs = [kept(f"repair-{share}-{seed}", quick, partial(one, share, seed)) for seed in range(2 if quick else 10)]
        by_kind = pd.concat(map(pd.DataFrame, runs)).groupby("repaired", sort=False)
        print(f"Mistakes in {share:.0%} of the rows", by_kind.mean().round(4).to_string(), sep="\n")
        gains = by_kind.get_group("suggested")[names].to_numpy() - by_kind.get_group("random")[names].to_numpy()
        for name, gain in zip(names, gains.T, strict=True):
            spread = f"± {gain.std(ddof=1) / len(gain) ** 0.5:.4f}, ahead in {(gain > 0).sum()} of {len(gain)}"
            verdict(f"{name}, suggested less random rows ({spread})", gain.mean(), at_least=0)


def speed(quick: bool) -> None:
    mld = pymldr.read(shared("data/text/debian-tags-train.csv.xz"), tags="tags")[:: 4 if quick else 1]
    X = mld.encoder(drop=["package", "source"]).fit_transform(mld)
    learner = first_choices(X, len(mld.label_names), has_words=True)[0].build(random_state=0)
    fit, encoding = seconds(lambda: learner.fit(X, mld._data.labels)), []

    def timed(method: Callable[..., object]) -> Callable[..., object]:
        def run(*arguments: object) -> object:
            start, result = time.perf_counter(), method(*arguments)
            encoding.append(time.perf_counter() - start)
            return result

        return run

    with ExitStack() as stack:
        for name in ("fit", "__call__"):
            stack.enter_context(patch.object(Preparation, name, timed(getattr(Preparation, name))))
        whole = seconds(lambda: pymldr.review(mld, group="source"), 1)
    times = f"{whole:.1f} s less {sum(encoding):.1f} s of encoding, over one fit of {fit:.1f} s"
    verdict(f"a review of debian-tags: {times}", (whole - sum(encoding)) / fit, at_most=6)


if __name__ == "__main__":
    every = {each.__name__: each for each in (speed, ranking, repair)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", choices=list(every))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in [arguments.only] if arguments.only else every:
        every[name](arguments.quick)

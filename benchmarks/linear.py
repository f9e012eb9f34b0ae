"""LinearClassifier and LabelTree against napkinXC, Omikuji and LIBLINEAR, and what `train` makes of them.

The full run keeps each finished part in benchmarks/results/linear/, and a rerun does only the others. --quick never
reads a test file: it holds out a quarter of the training rows, or uses other folds.
"""

import argparse
import contextlib
import io
import pickle
import tempfile
import time
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import pymldr
from benchmarks.harness import RESULTS, in_new_python, paper_set, peak_megabytes, seconds, shared, verdict
from pymldr.classifiers import BinaryRelevance, LabelTree, LinearClassifier
from pymldr.ensembles import AutoEnsemble
from pymldr.experiments import compare
from pymldr.metrics import precision_at_k

TAGS = {"debian-tags": "tags", "debian-needs": "needs", "goemotions": "emotions"}
LEARNERS = {"debian-tags": LinearClassifier, "debian-needs": LabelTree}


@cache
def parts(name: str, quick: bool) -> tuple[pymldr.MLD, pymldr.MLD]:
    path = shared(f"data/text/{name}-train.csv.xz")
    train = pymldr.read(path, tags=TAGS[name])
    if not quick:
        return train, pymldr.read(shared(f"data/text/{name}-test.csv.xz"), like=train)
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    kin = frame["source"] if "source" in frame else frame.get("description", frame.iloc[:, 0]).str[:40]
    is_held_out = np.random.default_rng(0).random(len(frame))[pd.factorize(kin)[0]] < 0.25
    return train[~is_held_out], train[is_held_out]


@cache
def matrices(name: str, quick: bool) -> list[sparse.csr_matrix]:
    """X and Y of the training and the test rows, with TF-IDF of the words of title and description."""
    frames, labels = zip(*((each.to_frames()[0], each._data.labels) for each in parts(name, quick)), strict=True)
    texts = [
        each["title"].astype(object).fillna("") + " " + each["description"].astype(object).fillna("") for each in frames
    ]
    words = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(texts[0])
    tables = (words.transform(texts[0]), labels[0], words.transform(texts[1]), labels[1])
    return [
        sparse.csr_matrix(
            (each.data, each.indices.astype(np.int32), each.indptr.astype(np.int32)), each.shape, np.float32
        )
        for each in tables
    ]


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def as_scores(ranked: list, width: int) -> sparse.csr_array:
    values = np.concatenate([1 / np.arange(1, len(row) + 1) for row in ranked])
    starts = np.cumsum([0, *map(len, ranked)])
    return sparse.csr_array((values, np.concatenate(ranked).astype(int), starts), (len(ranked), width))


def with_ours(kind: type, X, Y, X_test, folder: Path) -> tuple:
    kind().fit(X[:500], Y[:500]).predict_top_k(X_test[:5])  # compiles
    model, training = timed(lambda: kind(random_state=0).fit(X, Y))
    return training, *timed(lambda: model.predict_top_k(X_test, 5))[::-1], len(pickle.dumps(model))


def with_napkinxc(X, Y, X_test, folder: Path) -> tuple:
    from napkinxc.models import PLT

    model = PLT(str(folder / "plt"), threads=1, seed=0)
    training = timed(lambda: model.fit(X, Y))[1]
    model.predict(X_test[:1], top_k=5)  # loads the model
    ranked, predicting = timed(lambda: model.predict(X_test, top_k=5))
    return (
        training,
        predicting,
        as_scores(ranked, Y.shape[1]),
        sum(each.stat().st_size for each in (folder / "plt").iterdir()),
    )


def with_omikuji(X, Y, X_test, folder: Path) -> tuple:
    """It reads its data from a file, which takes under a second of its time."""
    import omikuji

    def pairs(row):
        return list(zip(row.indices.tolist(), row.data.tolist(), strict=True))

    lines = (
        ",".join(map(str, y.indices)) + "".join(f" {place}:{value:.6g}" for place, value in pairs(x))
        for x, y in zip(X, Y, strict=True)
    )
    (folder / "rows.txt").write_text(f"{X.shape[0]} {X.shape[1]} {Y.shape[1]}\n" + "\n".join(lines) + "\n")
    settings, rows = omikuji.Model.default_hyper_param(), list(map(pairs, X_test))
    model, training = timed(lambda: omikuji.Model.train_on_data(str(folder / "rows.txt"), settings, n_threads=1))
    ranked, predicting = timed(lambda: [[label for label, _ in model.predict(row, top_k=5)] for row in rows])
    return training, predicting, as_scores(ranked, Y.shape[1]), np.nan


def peers(quick: bool) -> None:
    for name, kind in LEARNERS.items():
        X, Y, X_test, Y_test = matrices(name, quick)
        ways = {
            "pymldr": partial(with_ours, kind),
            **(
                {"pymldr, two trees": partial(with_ours, partial(kind, n_trees=2, prune=0.01))}
                if kind is LabelTree
                else {}
            ),
            "napkinXC": with_napkinxc,
            "Omikuji": with_omikuji,
        }
        rows = []
        for way in ways:
            with tempfile.TemporaryDirectory() as folder:
                training, predicting, scores, size = ways[way](X, Y, X_test, Path(folder))
            scores.resize(Y_test.shape)  # the test rows have tags of their own
            hits = [100 * precision_at_k(Y_test, scores, k=k) for k in (1, 3, 5)]
            rows.append([way, training, predicting, size / 1e6, *hits])
        columns = [name, "train", "predict", "MB", "P@1", "P@3", "P@5"]
        print((table := pd.DataFrame(rows, columns=columns).set_index(name)).round(2))
        theirs = table.iloc[-2:]
        for way, ours in table.iloc[:-2].iterrows():
            for column in ("train", "predict"):
                verdict(
                    f"{way}: {column}, times as fast as the faster", theirs[column].min() / ours[column], at_least=5
                )
            for column in columns[-3:]:
                verdict(f"{way}: {column} above the better", ours[column] - theirs[column].max(), at_least=-0.3)
            verdict(f"{way}: size over napkinXC's", ours["MB"] / table.loc["napkinXC", "MB"], at_most=1)


def threads(quick: bool) -> None:
    for name, kind in LEARNERS.items():
        X, Y, _, _ = matrices(name, quick)
        models = [kind(random_state=0, n_jobs=n_jobs) for n_jobs in (1, 2)]
        models[0].fit(X, Y)  # compiles
        one, two = np.transpose([[seconds(partial(each.fit, X, Y), 1) for each in models] for _ in range(15)])
        verdict(f"{name}: one thread ({np.median(one):.2f} s) over two", np.median(one / two), at_least=1.7)
        print(f"{name}: identical weights:", len({pickle.dumps(each._trees) for each in models}) == 1)


def objective(quick: bool) -> None:
    X, Y, _, _ = matrices("debian-tags", quick)
    Y = Y[:, np.flatnonzero(Y.getnnz(axis=0))[:: 10 if quick else 1]]
    model = LinearClassifier(C=1, scale=False, prune=0, tol=1e-4, max_iter=1000, random_state=0).fit(X, Y)
    X, gaps = X.astype(float), []
    for column, weights, bias in zip(Y.T.tocsr(), sparse.csr_matrix(model.coef_), model.intercept_, strict=True):
        y = 2 * column.toarray()[0] - 1
        peer = LinearSVC(C=1, tol=1e-5, max_iter=100_000).fit(X, y)
        ours, theirs = (
            (w @ w + b * b) / 2 + (np.maximum(0, 1 - y * (X @ w + b)) ** 2).sum()
            for w, b in ((weights.toarray()[0], bias), (peer.coef_[0], peer.intercept_[0]))
        )
        gaps.append(abs(ours / theirs - 1))
    verdict(f"largest gap to LIBLINEAR's objective over {len(gaps)} labels", max(gaps), at_most=0.01)


def text(quick: bool) -> None:
    for name, metric, least, options in [
        ("debian-tags", "micro_fmeasure", 0.62, {"group": "source"}),
        ("debian-tags", "micro_fmeasure", 0.62, {}),
        ("goemotions", "macro_fmeasure", 0.46, {"scoring": "macro_fmeasure"}),
    ]:
        train, test = parts(name, quick)
        model, spent = timed(lambda: pymldr.train(train, **options))  # noqa: B023
        encoding = seconds(lambda: train.encoder().fit_transform(train), 1)  # noqa: B023
        print(f"{name}, {options}: {spent:.0f} s, of which encoding {encoding:.1f} s. {model.notes[0]}")
        verdict(f"{name}: {metric}", model.evaluate(test, metrics=metric).item(), at_least=least)


def tables(quick: bool) -> None:
    sets = {name: paper_set(name) for name in ("emotions", "scene", "yeast", "birds", "medical", "enron")}
    options = {
        "cv": 3 if quick else 5,
        "random_state": int(quick),
        "metrics": "macro_fmeasure",
        "absent_labels": "skip",
    }
    learners = {"default": None, "logistic": BinaryRelevance(), "extra trees": ExtraTreesClassifier()}
    table = compare(learners, sets, scoring="macro_fmeasure", n_jobs=-1, **options).table()
    print("Macro F, with all three tuned for it", table.round(3), sep="\n")
    gain = (table["default"] - table.drop(columns="default").max(axis=1)).mean()
    verdict("mean gain over each set's better baseline", gain, at_least=0)


def generated(n_rows: int, n_labels: int = 100_000) -> tuple[sparse.csr_array, sparse.csr_array]:
    """A row has three labels of one of 2,000 topics, five words for each, ten of the topic and five of any kind."""
    rng, n_words, width = np.random.default_rng(0), 200_000, n_labels // 2000
    topics = rng.integers(2000, size=(n_rows, 1), dtype=np.int32)
    labels = topics * width + (width * rng.random((n_rows, 3), np.float32) ** 2).astype(np.int32)
    of_labels, of_topics = (
        rng.integers(n_words, size=shape, dtype=np.int32) for shape in ((n_labels, 12), (2000, 100))
    )
    words = [
        of_labels[labels.repeat(5, axis=1), rng.integers(12, size=(n_rows, 15), dtype=np.int8)],
        of_topics[topics, rng.integers(100, size=(n_rows, 10), dtype=np.int8)],
        (n_words * rng.random((n_rows, 5), np.float32) ** 3).astype(np.int32),
    ]
    tables = []
    for places, n_columns in ((np.hstack(words), n_words), (labels, n_labels)):
        starts = np.arange(n_rows + 1, dtype=np.int32) * places.shape[1]
        tables.append(sparse.csr_array((np.ones(places.size, np.float32), places.ravel(), starts), (n_rows, n_columns)))
        tables[-1].sum_duplicates()
    return normalize(tables[0], copy=False), tables[1] > 0


def scale(quick: bool) -> None:
    code = (
        "import sys, time; from benchmarks.linear import LabelTree, generated\n"
        "X, Y = generated(int(sys.argv[1])); LabelTree().fit(X[:99], Y[:99]); start = time.perf_counter()\n"
        "LabelTree(random_state=0).fit(X, Y); spent = time.perf_counter() - start"
    )
    n_rows = 200_000 if quick else 1_000_000
    tenth, whole = (in_new_python(f"{code}; print(spent)", each) for each in (n_rows // 10, n_rows))
    verdict(f"{n_rows:,} rows ({whole:.0f} s) over a tenth of them", whole / tenth, at_most=15)
    verdict("peak GB, with the data", peak_megabytes(code, n_rows) / 1000, at_most=4)


def auto(quick: bool) -> None:
    delicious = paper_set("delicious")
    is_test = np.random.default_rng(int(quick)).random(len(delicious)) < 0.2
    sets = {name: parts(name, quick) for name in LEARNERS} | {"delicious": (delicious[~is_test], delicious[is_test])}
    for name, (train, test) in sets.items():
        learner = AutoEnsemble(time_budget=60, scoring="micro_fmeasure")
        model, spent = timed(lambda: pymldr.train(train, learner))  # noqa: B023
        value = model.evaluate(test, metrics="micro_fmeasure").item()
        print(
            f"{name}: a model after {spent:.0f} s, with the test micro F {value:.3f}",
            model.learner.describe(),
            sep="\n",
        )


def main() -> None:
    every = {each.__name__: each for each in (peers, threads, objective, text, tables, scale, auto)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", choices=list(every), nargs="+", default=list(every))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pymldr.PymldrWarning)
    for name in arguments.only:
        kept = RESULTS / "linear" / f"{name}.txt"
        if arguments.quick:
            every[name](True)
            continue
        if not kept.exists():
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                every[name](False)
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(printed.getvalue())
        print(kept.read_text(), flush=True)


if __name__ == "__main__":
    main()

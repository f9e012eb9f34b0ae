"""A saved model: its size, its start, the memory that tagging takes, and whether its promises hold.

--quick uses a quarter of the Debian rows and other splits.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pymldr
from benchmarks.harness import paper_set, peak_megabytes, seconds, shared, verdict

LEVELS = {"recall": (0.8, 0.9, 0.95), "precision": (0.7, 0.8, 0.9)}


def saved(quick: bool) -> None:
    train = pymldr.read(shared("data/text/debian-tags-train.csv.xz"), tags="tags")
    rows = pd.read_csv(shared("data/text/debian-tags-test.csv.xz"), dtype=str).drop(columns="tags")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "debian-tags.pymldr")
        pymldr.train(train[:: 4 if quick else 1]).save(path)
        verdict("MB", path.stat().st_size / 1e6, at_most=25)

        codes = [f"import pymldr; pymldr.load_model({str(path)!r}).predict({rows[:1].to_dict('records')}).tags"]
        runs = [
            partial(subprocess.check_call, [sys.executable, "-c", each]) for each in [*codes, "import pandas, sklearn"]
        ]
        ours, theirs = np.transpose([[seconds(each, 1) for each in runs] for _ in range(9)])
        verdict(f"loading and one row ({np.median(ours):.2f} s) over the imports", np.median(ours / theirs), at_most=2)

        code = "import sys, pymldr; pymldr.load_model(sys.argv[1]).predict_file(*sys.argv[2:])"
        writers = {
            "csv": partial(pd.DataFrame.to_csv, index=False),
            "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
            "parquet": pd.DataFrame.to_parquet,
            "xlsx": partial(pd.DataFrame.to_excel, index=False),
        }
        for suffix, write in writers.items():
            files, peaks = [Path(folder, f"{name}.{suffix}") for name in ("new", "tagged")], []
            for copies in (1, 10):
                many = pd.concat([rows[:: 4 if quick else 1]] * copies, ignore_index=True)
                write(many.assign(description=many["description"] + " " + many.index.astype(str)), files[0])
                peaks.append(peak_megabytes(code, path, *files))
            verdict(
                f"{suffix}: memory for {len(many):,} rows ({peaks[1]:.0f} MB) over a tenth",
                peaks[1] / peaks[0],
                at_most=1.2,
            )


def promises(quick: bool) -> None:
    comments = pymldr.read(shared("data/text/goemotions-train.csv.xz"), tags="emotions")
    sets = {name: paper_set(name) for name in ("emotions", "enron", "medical")} | {"goemotions": comments[::4]}
    records = []
    for name, mld in sets.items():
        for seed in range(100, 105) if quick else range(20):
            is_test = np.random.default_rng(seed).random(len(mld)) < 0.3
            model, test = pymldr.train(mld[~is_test], random_state=seed), mld[is_test]
            truth = test.to_xy()[1]
            for kind, level in ((kind, level) for kind, levels in LEVELS.items() for level in levels):
                try:
                    hits = truth * (given := model.predict(test, **{kind: level}).indicators.to_numpy())
                except ValueError:  # refused
                    continue
                recall = (hits.sum(axis=1) / truth.sum(axis=1).clip(1))[truth.any(axis=1)].mean()
                records.append((name, kind, level, recall if kind == "recall" else hits.sum() / given.sum()))
    table = pd.DataFrame(records, columns=["set", "kind", "level", "reached"]).groupby(["set", "kind", "level"])[
        "reached"
    ]
    print(table.mean().unstack(["kind", "level"]).round(3), "Splits that gave the promise:", sep="\n")
    print(table.size().unstack(["kind", "level"]))
    gaps = table.mean() - table.mean().index.get_level_values("level")
    verdict("the least mean, above its level", gaps.min(), at_least=-0.01)
    verdict("the greatest mean recall, above its level", gaps.xs("recall", level="kind").max(), at_most=0.03)


if __name__ == "__main__":
    every = {each.__name__: each for each in (saved, promises)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", choices=list(every))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pymldr.PymldrWarning)
    for name in [arguments.only] if arguments.only else every:
        every[name](arguments.quick)

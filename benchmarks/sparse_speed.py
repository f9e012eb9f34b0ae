"""Reading a million LibSVM rows against scikit-learn, and filtering ten times the rows, as ratios of CPU time."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import pymldr
from benchmarks.harness import verdict
from benchmarks.scale import SIZES, generated

EXPRESSION = "y0 == 0 and .SCUMBLE > 0.01"


def best_in_turns(*works: Callable[[], object], repeats: int) -> np.ndarray:
    """Taking turns, so that a busy spell of the machine slows all of them."""
    times = []
    for work in works * repeats:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return np.reshape(times, (repeats, -1)).min(axis=0)


def reading(sizes: np.ndarray, repeats: int) -> None:
    X, Y = generated(sizes)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.libsvm")
        for digits, values in ((4, X.data), (16, np.random.default_rng(0).random(X.nnz))):
            X.data = values
            if digits == 4:
                pymldr.MLD.from_arrays(X, Y).write(path)
            else:
                dump_svmlight_file(X, Y, str(path), multilabel=True)
            ours, theirs = best_in_turns(
                partial(pymldr.read, path), partial(load_svmlight_file, path, multilabel=True), repeats=repeats
            )
            print(f"{sizes[0]:,} rows with values of {digits} digits: {ours:.1f} s, and scikit-learn {theirs:.1f} s")
            verdict(f"Reading / load_svmlight_file, {digits} digits", ours / theirs, at_most=1.5)


def filtering(sizes: np.ndarray) -> None:
    """A tenth's time is the mean over all ten, whose results are kept.

    One tenth alone, filtered again and again, stays in the processor's cache and reuses memory that the whole must
    get from the system. That ratio is shown too, beside the same for a bare copy of the features.
    """
    X, Y = generated(sizes)
    whole = pymldr.MLD.from_arrays(X, Y)
    tenths = [whole[rows] for rows in np.array_split(np.arange(len(whole)), 10)]
    mask = np.random.default_rng(0).random(len(whole)) < 0.5

    def filtered(sets: list[pymldr.MLD], key: str | None) -> list[pymldr.MLD]:
        return [mld[key or mask[: len(mld)]] for mld in sets]

    for name, key in (("a mask", None), ("an expression", EXPRESSION)):
        large, ten = best_in_turns(partial(filtered, [whole], key), partial(filtered, tenths, key), repeats=7)
        (alone,) = best_in_turns(partial(filtered, tenths[:1], key), repeats=7)
        print(
            f"Filtering by {name}: {large:.3f} s, a tenth {ten / 10:.4f} s; {large / alone:.1f} times one tenth alone"
        )
        verdict(f"Growth of filtering by {name}", 10 * large / ten, at_most=12)
    large, alone = (best_in_turns(matrix.copy, repeats=7)[0] for matrix in (X, X[: len(whole) // 10]))
    print(f"Copying the features: {large / alone:.1f} times one tenth alone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the size")
    parser.add_argument("--only", choices=["reading", "filtering"])
    options = parser.parse_args()
    warnings.simplefilter("ignore", pymldr.PymldrWarning)
    sizes = SIZES // (10 if options.quick else 1)
    if options.only != "reading":
        filtering(sizes)
    if options.only != "filtering":
        reading(sizes, repeats=2 if options.quick else 1)


if __name__ == "__main__":
    main()

"""1,000,000 instances, 100,000 sparse features (50 a row) and 30,000 labels (5 a row), and a tenth of all three."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import pymldr
from benchmarks.harness import seconds, verdict

SIZES = np.array([1_000_000, 100_000, 30_000])


def rows_of(n_rows: int, width: int, per_row: int, rng: np.random.Generator) -> csr_array:
    """Distinct columns in each row, the first far commoner than the last, as words and tags are."""
    drawn = np.sort(((width - per_row + 1) * rng.random((n_rows, per_row), np.float32) ** 3).astype(np.int32), axis=1)
    indices = (drawn + np.arange(per_row, dtype=np.int32)).ravel()
    return csr_array((np.ones(len(indices)), indices, np.arange(n_rows + 1, dtype=np.int32) * per_row), (n_rows, width))


def generated(sizes: np.ndarray) -> tuple[csr_array, csr_array]:
    rng = np.random.default_rng(0)
    X = rows_of(sizes[0], sizes[1], 50, rng)
    X.data = rng.integers(1, 10_000, X.nnz) / 10_000
    return X, rows_of(sizes[0], sizes[2], 5, rng).astype(np.int8)


def work_through(path: Path) -> None:
    """In a process of its own, as a user would: prints each step's seconds and the peak memory so far."""
    from matplotlib import pyplot

    from pymldr.model_selection import split
    from pymldr.plots.kinds import KINDS

    pyplot.switch_backend("agg")
    split(pymldr.load("emotions"))  # compiles
    steps = {}

    def step(name: str, work: Callable[[], object]) -> object:
        start, result = time.process_time(), work()
        peak = next(line.split()[1] for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
        steps[name] = time.process_time() - start, int(peak) * 1024 / 1e9
        return result

    mld = step("read LibSVM", lambda: pymldr.read(path))
    step("summary", lambda: mld.summary(extended=True))
    step("filter", lambda: len(mld["y0 == 0 and .SCUMBLE > 0.01"]))
    step("stratified split", lambda: len(split(mld, random_state=0)))
    step("nine plots", lambda: [mld.plot(kind).figure.savefig(path.with_name(f"{kind}.png")) for kind in KINDS])
    for suffix in ("libsvm", "arff", "parquet"):
        step(f"write {suffix}", lambda suffix=suffix: mld.write(path.with_name(f"out.{suffix}")))
    print(json.dumps(steps))


def measured(sizes: np.ndarray) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        pymldr.MLD.from_arrays(*generated(sizes)).write(path := Path(folder, "large.libsvm"))
        printed = subprocess.check_output([sys.executable, "-m", "benchmarks.scale", "--work-through", path])
    return pd.DataFrame(json.loads(printed), index=["CPU seconds", "peak GB"]).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth and a hundredth of the size")
    parser.add_argument("--work-through", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    warnings.simplefilter("ignore", pymldr.PymldrWarning)
    if options.work_through:
        return work_through(options.work_through)
    sizes = SIZES // (10 if options.quick else 1)

    X, Y = generated(sizes)
    summary = seconds(lambda: pymldr.MLD.from_arrays(X, Y).summary())
    sort = seconds(lambda: np.sort(Y.indices))
    print(f"The summary from arrays takes {summary:.2f} s, and sorting the {Y.nnz:,} label entries {sort:.3f} s")
    verdict("Summary / (3 × sort + 1 s)", summary / (3 * sort + 1), at_most=1)

    tenth, whole = measured(sizes // 10), measured(sizes)
    print(pd.concat({"a tenth": tenth, "whole": whole, "growth": whole / tenth}, axis="columns").round(2).to_string())
    verdict("Peak GB", whole["peak GB"].max(), at_most=4)
    verdict("Growth of time", whole["CPU seconds"].sum() / tenth["CPU seconds"].sum(), at_most=12)
    verdict("Growth of memory", whole["peak GB"].max() / tenth["peak GB"].max(), at_most=12)


if __name__ == "__main__":
    main()

"""Reading an ARFF file and computing every measure, against liac-arff's bare parse and against R's mldr."""

import argparse
import contextlib
import statistics
import tempfile
from functools import partial
from pathlib import Path

import arff

import pymldr
from benchmarks.harness import in_new_python, mldr_read_seconds, peak_megabytes, seconds, unpacked, verdict

SETS = ["yeast", "scene", "genbase", "bibtex", "delicious", "imdb"]
TIMED_IMPORT = "import time; start = time.perf_counter(); import {}; print(time.perf_counter() - start)"
READ_AND_MEASURE = "import pymldr, sys; m = pymldr.read(sys.argv[1]); m.measures, m.labels, m.labelsets, m.instances"


def read_and_measure(path: Path) -> object:
    mld = pymldr.read(path)
    return mld.measures, mld.labels, mld.labelsets, mld.instances


def parse_with_liac(path: Path, return_type: int) -> object:
    with path.open(encoding="utf-8") as file:
        return arff.load(file, return_type=return_type)


def fastest_liac(path: Path) -> float:
    """Its sparse return types refuse dense files; on sparse files its dense type is by far the slowest."""
    with contextlib.suppress(arff.BadLayout):
        return min(seconds(partial(parse_with_liac, path, kind)) for kind in (arff.COO, arff.LOD))
    return seconds(partial(parse_with_liac, path, arff.DENSE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out R, which takes minutes")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: unpacked(name, Path(folder)) for name in SETS}
        ours, ratios = {}, []
        for name, path in paths.items():
            ours[name], theirs = seconds(partial(read_and_measure, path)), fastest_liac(path)
            ratios.append(theirs / ours[name])
            print(f"{name:10} pymldr {ours[name]:.3f} s   liac-arff {theirs:.3f} s   {ratios[-1]:.1f}×", flush=True)
        verdict("times as fast as liac-arff, geometric mean", statistics.geometric_mean(ratios), at_least=4)
        verdict("times as fast as liac-arff, least", min(ratios), at_least=2)
        verdict("peak MB for imdb", peak_megabytes(READ_AND_MEASURE, paths["imdb"]), at_most=600)
        imports = [
            [in_new_python(TIMED_IMPORT.format(m)) for m in ("pymldr", "pandas, scipy.sparse")] for _ in range(9)
        ]
        package, base = map(min, zip(*imports, strict=True))
        verdict(f"import pymldr ({package:.2f} s) over pandas and scipy.sparse", package / base, at_most=1.3)
        for name in () if quick else ("bibtex", "delicious"):
            if (in_r := mldr_read_seconds(paths[name])) is None:
                print("R's mldr is not installed, so it is not compared.")
                break
            verdict(f"times as fast as mldr on {name} ({in_r:.1f} s)", in_r / ours[name], at_least=40)


if __name__ == "__main__":
    main()

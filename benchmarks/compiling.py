"""The processor time of a first fit, with nothing compiled yet, as a share of that in another checkout."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import verdict

FIRST_FIT = """
import time, pymldr
from pymldr.classifiers import C45Classifier
from pymldr.ensembles import RAkEL
X, Y = pymldr.load("emotions").to_xy()
start = time.process_time()
{}
print(time.process_time() - start)
"""
WORK = {
    "C4.5 fit and predict_proba": "C45Classifier().fit(X, Y[:, 0]).predict_proba(X)",
    "RAkEL fit": "RAkEL(random_state=0).fit(X, Y)",
}


def cold_seconds(work: str, checkout: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder, "PYTHONPATH": str(checkout)}
        command = [sys.executable, "-c", FIRST_FIT.format(work)]
        return float(subprocess.check_output(command, cwd=checkout, env=environment))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    checkouts = Path(__file__).resolve().parents[1], arguments.released.resolve()
    if not (checkouts[1] / "pymldr" / "__init__.py").exists():  # or the installed pymldr would be measured
        parser.error(f"{checkouts[1]} is not a checkout of pymldr")
    for name, work in WORK.items():
        pairs = [[cold_seconds(work, checkout) for checkout in checkouts] for _ in range(arguments.repeats)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        verdict(f"first {name}, {ours:.1f} s over the release's {theirs:.1f} s", ours / theirs, at_most=1 / 3)

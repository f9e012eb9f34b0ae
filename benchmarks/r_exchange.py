"""Converting bibtex to and from R, against the time that mldr needs to read it; and reading .rda files without R."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import rdata

import pymldr
from benchmarks.harness import mldr_read_seconds, seconds, shared, unpacked, verdict

THROUGH_RETICULATE = """
library(pymldr, lib.loc = commandArgs(TRUE)[2])
best <- function(work) min(replicate(3, system.time(work())[["elapsed"]]))
x <- read_mld(commandArgs(TRUE)[1])
mld <- as_mld(x)
cat(best(function() as_mldr(mld)), best(function() as_mld(x)), best(function() read_mld(commandArgs(TRUE)[1])))
"""


def through_reticulate(path: Path) -> list[float]:
    package = Path(__file__).parents[1] / "r_bridge"
    subprocess.run(["R", "CMD", "INSTALL", "-l", path.parent, package], check=True, capture_output=True)
    environment = os.environ | {"RETICULATE_PYTHON": sys.executable}
    printed = subprocess.check_output(["Rscript", "-e", THROUGH_RETICULATE, path, path.parent], env=environment)
    return [float(number) for number in printed.split()]


def main() -> None:
    genbase = shared("bundled/genbase.rda")
    ours, plain = seconds(lambda: pymldr.read(genbase)), seconds(lambda: rdata.read_rda(genbase), 1)
    verdict(f"seconds to read genbase.rda (rdata alone: {plain:.1f})", ours, at_most=3)
    with tempfile.TemporaryDirectory() as folder:
        path = unpacked("bibtex", Path(folder))
        times = dict(zip(("as_mldr", "as_mld", "read_mld"), through_reticulate(path), strict=True))
        in_r = mldr_read_seconds(path)
        mld = pymldr.read(path)
        obj = pymldr.r.to_r(mld)
        times |= {"to_r": seconds(lambda: pymldr.r.to_r(mld)), "from_r": seconds(lambda: pymldr.r.from_r(obj))}
    print("R's mldr is not installed, so it is not compared." if in_r is None else f"mldr reads bibtex in {in_r:.1f} s")
    for name, time in times.items():
        if in_r is None:
            print(f"{name}: {time:.2f} s")
        else:
            verdict(f"{name} ({time:.2f} s) over mldr's read", time / in_r, at_most=0.2)


if __name__ == "__main__":
    main()

import importlib.util
import os
import shutil

import pytest

from tests.support import require


@pytest.fixture(scope="session")
def r_program():
    path = shutil.which("R", path=os.environ["R_HOME"] + "/bin" if "R_HOME" in os.environ else None)
    require(path, "R")
    return path


@pytest.fixture(scope="session")
def r(r_program):
    """Evaluates R source, in which `x` and `y` are the arguments."""
    require(importlib.util.find_spec("rpy2"), "rpy2")
    from rpy2 import robjects

    return lambda source, *arguments: robjects.r(f"function(x, y) {{ {source} }}")(*arguments)


@pytest.fixture(scope="session")
def mldr(r):
    """Like `r`, with R's mldr attached."""
    if not r('requireNamespace("mldr", quietly = TRUE)')[0]:
        pytest.skip("R's mldr is not installed")
    r("suppressMessages(library(mldr))")
    return r

import os

import pytest

from tests.support import TESTS, require_rpy2

STORED = TESTS / "reference/mldr-calls.rds"
IS_RECORDING = "RECORD_MLDR" in os.environ
RECORD = "mldr has not seen this; install it, and run RECORD_MLDR=1 pytest tests/r/test_with_mldr.py"


@pytest.fixture(scope="session")
def r():
    """Evaluates R source, in which `x` and `y` are the arguments."""
    require_rpy2()
    from rpy2 import robjects

    return lambda source, *arguments: robjects.r(f"function(x, y) {{ {source} }}")(*arguments)


@pytest.fixture(scope="session")
def _mldr_calls(r):
    """By test and source: the object that R's mldr was given, and its answer."""
    calls = r("if (file.exists(x)) readRDS(x) else new.env()", str(STORED))
    yield calls
    if IS_RECORDING:
        r('saveRDS(y, x, compress = "xz")', str(STORED), calls)


@pytest.fixture
def mldr(r, _mldr_calls, request):
    """Like `r`, with R's mldr attached. Where that is not installed, `x` must equal what it once accepted."""
    is_installed = r('requireNamespace("mldr", quietly = TRUE)')[0]
    if is_installed or IS_RECORDING:
        r("suppressMessages(library(mldr))")

    def call(source, x=0):
        key = f"{request.node.name}: {source}"
        if is_installed:
            answer = r(source, x)
            if IS_RECORDING:
                _mldr_calls[key] = r("list(given = x, answer = y)", x, answer)
            return answer
        assert key in _mldr_calls, RECORD
        assert r("all.equal(x, y$given)", x, _mldr_calls[key])[0] is True, RECORD
        return r("x$answer", _mldr_calls[key])

    return call

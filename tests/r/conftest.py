import pytest

from tests.support import require_rpy2


@pytest.fixture(scope="session")
def r():
    """Evaluates R source, in which `x` and `y` are the arguments."""
    require_rpy2()
    from rpy2 import robjects

    return lambda source, *arguments: robjects.r(f"function(x, y) {{ {source} }}")(*arguments)


@pytest.fixture(scope="session")
def mldr(r):
    """Like `r`, with R's mldr attached."""
    if not r('requireNamespace("mldr", quietly = TRUE)')[0]:
        pytest.skip("R's mldr is not installed")
    r("suppressMessages(library(mldr))")
    return r

"""A digest that changes when an estimator or a data set does, and stays the same from one Python to the next."""

import functools
import hashlib
import inspect
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse

# They change how a fit runs, never what it gives.
_IRRELEVANT = ("n_jobs", "progress", "verbose")
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_LEARNING = ("classifiers", "core", "ensembles", "learning", "metrics", "model_selection", "resampling")
_DECIDING_CODE = ("encoding.py", "experiments/problems.py", *(f"{package}/**/*.py" for package in _LEARNING))


def fingerprint(*things: Any) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(things, ()):
        raw = piece if isinstance(piece, bytes) else piece.encode(errors="surrogatepass")
        digest.update(len(raw).to_bytes(8, "little") + raw)
    return digest.hexdigest()[:32]


def _pieces(thing: Any, within: tuple[int, ...]) -> Iterator[str | bytes]:
    if thing is None or isinstance(thing, str | bytes | int | float | complex | np.generic | range):
        yield repr(thing)
    elif id(thing) in within:
        yield "itself"
    elif isinstance(thing, np.ndarray) and thing.dtype != object:
        yield from (f"{thing.dtype} {thing.shape}", thing.tobytes())
    elif isinstance(thing, Set):
        yield from sorted(map(fingerprint, thing))
    else:
        parts = _parts(thing)
        yield f"{len(parts)} parts"
        for part in parts:
            yield from _pieces(part, (*within, id(thing)))


def _parts(thing: Any) -> list[Any]:
    if sparse.issparse(thing):
        matrix = sparse.csr_array(thing).sorted_indices()
        return ["sparse", matrix.shape, matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data]
    if isinstance(thing, pd.DataFrame):
        categories = [list(dtype.categories) for dtype in thing.dtypes if isinstance(dtype, pd.CategoricalDtype)]
        rows = pd.util.hash_pandas_object(thing, index=False).to_numpy()
        return ["frame", list(thing.columns), list(map(str, thing.dtypes)), categories, rows]
    if isinstance(thing, Mapping):
        return ["mapping", *([key, thing[key]] for key in sorted(thing, key=repr))]
    if isinstance(thing, list | tuple | np.ndarray):
        return ["sequence", *thing]
    if isinstance(thing, types.ModuleType):
        return [thing.__name__, _version(thing.__name__)]
    if isinstance(thing, types.CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, types.MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, property | staticmethod | classmethod):
        return [thing.fget if isinstance(thing, property) else thing.__func__]
    if isinstance(thing, type | types.FunctionType):
        return _definition(thing)
    if hasattr(thing, "get_params"):
        parameters = {name: value for name, value in thing.get_params(deep=False).items() if name not in _IRRELEVANT}
        is_frozen = type(thing).__name__ == "FrozenEstimator"  # the one estimator whose fitted state survives cloning
        return [type(thing), parameters, joblib.hash(thing) if is_frozen else None]
    if not _is_library(type(thing)) and hasattr(thing, "__dict__"):
        return [type(thing), vars(thing)]
    try:
        return [type(thing), joblib.hash(thing)]
    except Exception:  # what cannot be pickled, such as a lock or a connection, counts as new in every Python
        return [type(thing), repr(thing), id(thing)]


def _definition(thing: Any) -> list[Any]:
    """A library's code is known by its version, and the user's own by what it does."""
    closure = [_content(cell) for cell in getattr(thing, "__closure__", None) or ()]
    if _is_library(thing):
        return [thing.__module__, thing.__qualname__, _version(thing.__module__), closure]
    if isinstance(thing, type):
        members = {
            name: each
            for name, each in vars(thing).items()
            if inspect.isroutine(each) or not name.startswith(("__", "_abc", "_sklearn"))
        }
        return [
            thing.__qualname__,
            thing.__bases__,
            {name: each for name, each in members.items() if not name.endswith("_request")},
        ]
    used = {name: thing.__globals__[name] for name in _names(thing.__code__) if name in thing.__globals__}
    return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, used]


def _content(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _names(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(each) for each in code.co_consts if isinstance(each, types.CodeType)))


def _is_library(thing: Any) -> bool:
    name = thing.__module__ or "builtins"
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return name.partition(".")[0] in ("pymldr", *sys.builtin_module_names) or file.startswith(_INSTALLED)


def _version(module: str | None) -> str:
    package = (module or "").partition(".")[0]
    return _own_code() if package == "pymldr" else str(getattr(sys.modules.get(package), "__version__", ""))


@functools.cache
def _own_code() -> str:
    """pymldr is installed from a checkout, where the code changes more often than the version."""
    root = Path(__file__).parents[1]
    files = sorted(file for pattern in _DECIDING_CODE for file in root.glob(pattern))
    return fingerprint([file.read_text(encoding="utf-8") for file in files])

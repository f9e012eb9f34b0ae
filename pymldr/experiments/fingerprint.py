"""A digest that changes when an estimator or a data set does, and stays the same from one Python to the next."""

import __future__

import ast
import dataclasses
import functools
import hashlib
import inspect
import linecache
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

from pymldr.core.schema import Schema

# They change how a fit runs, never what it gives.
_IRRELEVANT = ("n_jobs", "progress", "verbose")
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_LEARNING = (
    "auto classifiers core encoding ensembles feature_selection learning metrics model model_selection resampling"
)
_DECIDING_CODE = ("experiments/problems.py", *(f"{package}/**/*.py" for package in _LEARNING.split()))


def fingerprint(*things: Any) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(things, ()):
        raw = piece if isinstance(piece, bytes) else piece.encode(errors="surrogatepass")
        digest.update(len(raw).to_bytes(8, "little") + raw)
    return digest.hexdigest()[:32]


def _pieces(thing: Any, within: tuple[int, ...]) -> Iterator[str | bytes]:
    if thing is None or isinstance(thing, str | bytes | int | float | complex | np.generic | range):
        yield ascii(thing)  # what repr escapes depends on Python's version of Unicode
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
    if isinstance(thing, Schema):  # as text, since it may have a million attributes
        return [ascii([(each.name, each.kind, each.values) for each in thing.features]), thing.label_names]
    if isinstance(thing, np.ndarray) and all(isinstance(each, str | None) for each in thing.flat):
        return [ascii(thing.tolist())]
    if isinstance(thing, Mapping):
        return ["mapping", *([key, thing[key]] for key in sorted(thing, key=repr))]
    if isinstance(thing, list | tuple | np.ndarray):
        return ["sequence", *thing]
    if isinstance(thing, types.ModuleType):
        return [thing.__name__, _version(thing.__name__)]
    if isinstance(thing, types.CodeType):
        return [_source_of(thing) or [thing.co_code, thing.co_consts, thing.co_names]]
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
    if dataclasses.is_dataclass(thing):  # by its fields, as what it has cached since changes nothing
        return [type(thing), *(getattr(thing, each.name, None) for each in dataclasses.fields(thing))]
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
            if _is_written(each) or not name.startswith(("__", "_abc", "_sklearn"))
        }
        return [
            thing.__qualname__,
            thing.__bases__,
            {name: each for name, each in members.items() if not name.endswith("_request")},
        ]
    used = {name: thing.__globals__[name] for name in _names(thing.__code__) if name in thing.__globals__}
    return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, used]


def _is_written(member: Any) -> bool:
    """Unlike the methods that Python adds to a class, which differ from one version to the next."""
    function = inspect.unwrap(member) if inspect.isroutine(member) else None
    name = getattr(getattr(function, "__code__", None), "co_qualname", "")
    return (
        bool(name)
        and not _is_library(function)
        and not name.startswith("__create_fn__")
        and not name.endswith("__annotate__")
    )


def _source_of(code: types.CodeType) -> str | None:
    """Without comments and layout. None unless its file still compiles to this code, as it may have been edited."""
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | (code.co_flags & __future__.annotations.compiler_flag)
        if code not in _codes(compile(tree, code.co_filename, "exec", flags, dont_inherit=True)):
            return None
    except (SyntaxError, ValueError):
        return None
    spans = [span for span in code.co_positions() if None not in span and (span[0] != span[1] or span[2] != span[3])]
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Lambda | ast.FunctionDef)
        and getattr(node, "name", "<lambda>") == code.co_name
        and min(each.lineno for each in [node, *getattr(node, "decorator_list", ())]) == code.co_firstlineno
    ]
    if len(found) > 1:  # lambdas that share a line
        found = [node for node in found if spans and all(_holds(node.body, span) for span in spans)][-1:]
    return ast.unparse(found[0]) if found else None


def _holds(node: Any, span: Any) -> bool:
    return (node.lineno, node.col_offset) <= (span[0], span[2]) and (span[1], span[3]) <= (
        node.end_lineno,
        node.end_col_offset,
    )


def _codes(code: types.CodeType) -> list[types.CodeType]:
    return [code, *(inner for each in code.co_consts if isinstance(each, types.CodeType) for inner in _codes(each))]


def _content(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _names(code: types.CodeType) -> set[str]:
    return {name for each in _codes(code) for name in each.co_names}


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

"""Row filters such as ``"`happy-pleased` == 1 and .SCUMBLE > 0.01"``.

Python's parser only supplies the tree. Nothing is executed: each kind of node that the grammar allows is computed here.
"""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

import numpy as np
import pandas as pd

from pymldr.core.arrays import dense
from pymldr.core.data import Data
from pymldr.core.errors import show, suggestion
from pymldr.core.schema import truth_of

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<literal> (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? | '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" )
      | `(?P<quoted> (?:[^`]|``)* )`
      | (?P<symbol> c\s*\( | %in% | %% | &&? | \|\|? | [=!<>]= | \*\* | // | [-+*/%^<>!~(),\[\]] )
      | (?P<word> [\w.]+ )
    )""",
    re.VERBOSE,
)
_IN_PYTHON = {
    **{"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "~": "not", "%in%": "in", "%%": "%", "^": "**"},
    **{"TRUE": "True", "FALSE": "False", "is.na": "isna"},
    **{word: word for word in ("and", "or", "not", "in", "True", "False", "isna")},
}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge},
}
_GRAMMAR = (
    "use columns, numbers, 'text', arithmetic, comparisons, and, or, not, in and isna(column), "
    "with `backticks` around a name that holds other signs than letters, digits, _ and dots."
)


@dataclass(frozen=True)
class _Value:
    """Floats with NaN for missing, a condition's being 0 and 1; for text, objects with None for missing."""

    kind: Literal["number", "condition", "text", "date"]
    values: np.ndarray
    name: str | None = None
    declared: tuple[str, ...] | None = None  # of a nominal column, whose `values` are then positions in this

    def describe(self) -> str:
        return f"the {self.kind} column {show(self.name)}" if self.name else f"a {self.kind}"


def matching_rows(expression: str, data: Data) -> np.ndarray:
    """The rows for which the expression is true. One that a missing value leaves open is not among them."""
    bare = expression.strip()
    for name in (expression, bare, bare.strip("`")):
        if name in data.schema.feature_names or name in data.schema.label_names:
            raise TypeError(
                f"{show(name)} alone could mean a column or a filter. Write mld.dataset[{name!r}] for the column, "
                f"or a condition such as mld[{f'`{name}` == 1'!r}] for rows."
            )
    try:
        with np.errstate(all="ignore"):
            result = _Evaluation(bare, data).result()
        if result.kind != "condition":
            raise ValueError(f"it gives {result.describe()}, not a condition; compare it, as in x > 0.")
    except (SyntaxError, RecursionError) as error:
        raise ValueError(f"in the filter {show(expression)}: it is malformed or too deep; {_GRAMMAR}") from error
    except ValueError as error:
        raise ValueError(f"in the filter {show(expression)}: {error}") from None
    return np.flatnonzero(np.broadcast_to(result.values == 1, len(data)))


class _Evaluation:
    def __init__(self, expression: str, data: Data) -> None:
        self.data = data
        self.operands: dict[str, _Value] = {}
        words, position = [], 0
        while position < len(expression):
            token = _TOKEN.match(expression, position)
            if token is None:
                sign = expression[position:].lstrip()[0]
                raise ValueError(f"{sign!r} is not allowed here; {'compare with ==.' if sign == '=' else _GRAMMAR}")
            words.append(self._in_python(token))
            position = token.end()
        try:
            self.tree = ast.parse(" ".join(words), mode="eval").body
        except MemoryError:  # how the parser reports its own limit on depth
            raise RecursionError from None

    def result(self) -> _Value:
        return self._evaluate(self.tree)

    def _in_python(self, token: re.Match[str]) -> str:
        if symbol := token["symbol"]:
            return "[].c(" if symbol.startswith("c") else _IN_PYTHON.get(symbol, symbol)
        if token["word"] in _IN_PYTHON:
            return _IN_PYTHON[token["word"]]
        placeholder = f"_{len(self.operands)}"
        self.operands[placeholder] = self._operand(token)
        return placeholder

    def _operand(self, token: re.Match[str]) -> _Value:
        if literal := token["literal"]:
            if literal[0] in "'\"":
                return _Value("text", np.array([re.sub(r"\\(['\"\\])", r"\1", literal[1:-1])], dtype=object))
            return _Value("number", np.array([float(literal)]))
        name = token["word"] or token["quoted"].replace("``", "`")
        schema, statistics = self.data.schema, self.data.statistics
        if name in schema.label_names:
            column = self.data.label_values[:, [schema.label_names.index(name)]]
            return _Value("condition", dense(column)[:, 0] * 1.0, name)
        if name in self.data.texts:
            return _Value("text", self.data.texts[name], name)
        if name in schema.feature_names:
            place = schema.feature_names.index(name)
            feature, values = schema.features[place], dense(self.data.features[:, [place]])[:, 0]
            if feature.kind == "nominal":
                return _Value("text", values, name, feature.values)
            return _Value("date" if feature.kind == "date" else "number", values, name)
        if name == ".labelcount":
            return _Value("number", statistics.label_count * 1.0, name)
        if name == ".SCUMBLE":
            return _Value("number", statistics.instance_scumble, name)
        known = (*schema.label_names, *schema.feature_names, ".labelcount", ".SCUMBLE")
        longer = [other for other in known if token["word"] and token.string.startswith(other, token.start("word"))]
        if longer and not re.fullmatch(r"[\w.]+", whole := max(longer, key=len)):
            raise ValueError(f"there is no column {show(name)}; write `{whole}` in backticks.")
        raise ValueError(f"there is no column {show(name)} (text goes in quotes); {suggestion(name, known)}")

    def _evaluate(self, node: ast.expr) -> _Value:
        match node:
            case ast.Name(id=name) if name in self.operands:
                return self.operands[name]
            case ast.Constant(value=bool(truth)):
                return _Value("condition", np.array([float(truth)]))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _Value("condition", 1 - _truth(self._evaluate(operand)))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return _Value("number", _numbers(self._evaluate(operand)) * (-1 if isinstance(sign, ast.USub) else 1))
            case ast.BoolOp(op=connective, values=parts):
                return _combine([_truth(self._evaluate(part)) for part in parts], any_of=isinstance(connective, ast.Or))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                operands = _numbers(self._evaluate(left)), _numbers(self._evaluate(right))
                return _Value("number", _OPERATORS[type(sign)](*operands))
            case ast.Compare(left=left, ops=signs, comparators=rights):
                links = zip([left, *rights], signs, rights, strict=False)
                return _combine([self._link(*link) for link in links], any_of=False)
            case ast.Call(func=ast.Name(id="isna"), args=[argument]):
                return _Value("condition", pd.isna(self._evaluate(argument).values) * 1.0)
        raise ValueError(f"it goes beyond what a filter can do; {_GRAMMAR}")

    def _link(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> np.ndarray:
        value = self._evaluate(left)
        if not isinstance(sign, ast.In | ast.NotIn):
            return _compare(value, type(sign), self._evaluate(right))
        match right:
            case ast.List(elts=choices) | ast.Tuple(elts=choices) | ast.Call(ast.Attribute(attr="c"), choices):
                pass
            case _:
                choices = [right]
        candidates = [self._evaluate(choice) for choice in choices]
        if any(candidate.name for candidate in candidates):
            raise ValueError("`in` takes a list of values, as in colour in ['red', 'green'].")
        found = _combine([np.zeros(1), *(_compare(value, ast.Eq, each) for each in candidates)], any_of=True).values
        return found if isinstance(sign, ast.In) else 1 - found


def _combine(conditions: list[np.ndarray], *, any_of: bool) -> _Value:
    """`or` or `and` with three values: unknown lies half-way between false and true."""
    ranked = reduce(np.maximum if any_of else np.minimum, (np.nan_to_num(each, nan=0.5) for each in conditions))
    return _Value("condition", np.where(ranked == 0.5, np.nan, ranked))


def _compare(left: _Value, sign: type, right: _Value) -> np.ndarray:
    kinds = {left.kind, right.kind}
    if kinds == {"text"}:
        if sign not in (ast.Eq, ast.NotEq):
            raise ValueError("text has no order here; compare it with ==, != or in.")
        for column, literal in ((left, right), (right, left)):
            if column.declared is not None and literal.name is None and literal.values[0] not in column.declared:
                hint = suggestion(literal.values[0], column.declared)
                raise ValueError(f"{show(column.name)} has no value {show(literal.values[0])}; {hint}")
    convert = _texts if kinds == {"text"} else _dates if "date" in kinds else _numbers
    ours, theirs = convert(left), convert(right)
    return np.where(pd.isna(ours) | pd.isna(theirs), np.nan, _OPERATORS[sign](ours, theirs))


def _decode(value: _Value, meanings: np.ndarray) -> np.ndarray:
    """A nominal column by the meaning of each declared value, the last of `meanings` standing for missing."""
    return meanings[np.nan_to_num(value.values, nan=-1).astype(np.intp)]


def _texts(value: _Value) -> np.ndarray:
    return value.values if value.declared is None else _decode(value, np.array([*value.declared, None], dtype=object))


def _numbers(value: _Value) -> np.ndarray:
    if value.kind in ("number", "condition"):
        return value.values
    if value.declared is not None:  # nominals such as {0,1} and {1,2,3} are everyday
        truths = [truth_of(text) for text in value.declared]
        meanings = pd.to_numeric(pd.Series(value.declared if None in truths else truths), errors="coerce")
        if meanings.notna().all():
            return _decode(value, np.append(meanings.to_numpy(float), np.nan))
    raise ValueError(f"{value.describe()} is used as a number; quote text and dates, and write numbers bare.")


def _truth(value: _Value) -> np.ndarray:
    if value.kind != "condition":
        raise ValueError(f"and, or and not take conditions or labels, not {value.describe()}; compare it first.")
    return value.values


def _dates(value: _Value) -> np.ndarray:
    if value.kind == "date":
        return value.values
    if value.kind == "text" and value.name is None:
        moment = pd.to_datetime(value.values[0], format="ISO8601", utc=True, errors="coerce")
        if not pd.isna(moment):
            return np.array([round(moment.timestamp() * 1000)], dtype=float)
    raise ValueError("compare a date with another, or with text such as '2024-01-31' or '2024-01-31 18:30'.")

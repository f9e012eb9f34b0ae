"""A table of results as Markdown, LaTeX or CSV, in which users' names stay text."""

import re
from collections.abc import Callable

import pandas as pd

from pymldr.formats.tables.delimited import never_a_formula

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
}


def markdown(table: pd.DataFrame, minimize: bool, digits: int) -> str:
    rows = _cells(table, minimize, digits, lambda name: re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", name), "**{}**")
    rows.insert(1, ["---", *["---:"] * table.shape[1]])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def latex(table: pd.DataFrame, minimize: bool, digits: int) -> str:
    rows = _cells(table, minimize, digits, lambda name: name.translate(str.maketrans(_LATEX)), r"\textbf{{{}}}")
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    start = r"\begin{tabular}{l" + "r" * table.shape[1] + "}"
    return "\n".join([start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def csv(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would take for a formula gets an apostrophe before it."""

    def as_text(value: object) -> object:
        return never_a_formula(value) if isinstance(value, str) else value

    return frame.map(as_text).rename(columns=as_text).to_csv(index=False, lineterminator="\n")


def _cells(
    table: pd.DataFrame, minimize: bool, digits: int, escape: Callable[[str], str], bold: str
) -> list[list[str]]:
    rows = [[escape(" ".join(str(name).split())) for name in (table.index.name, *table.columns)]]
    for name, values in table.round(digits).iterrows():
        best = values.min() if minimize else values.max()
        numbers = ["--" if pd.isna(v) else (bold if v == best else "{}").format(f"{v:.{digits}f}") for v in values]
        rows.append([escape(" ".join(str(name).split())), *numbers])
    return rows

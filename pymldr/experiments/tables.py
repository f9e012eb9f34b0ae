"""A table of results as Markdown, LaTeX or CSV, in which users' names stay text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from pymldr.formats.tables.delimited import never_a_formula

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
}


@dataclass(frozen=True)
class Table:
    """Data sets × estimators, with each row's best in bold."""

    means: pd.DataFrame
    minimize: bool
    digits: int
    deviations: pd.DataFrame | None = None
    ranks: pd.Series | None = None

    def markdown(self) -> str:
        rows = self._cells(lambda name: re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", name), "**{}**", " ± ")
        rows.insert(1, ["---", *["---:"] * self.means.shape[1]])
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)

    def latex(self) -> str:
        rows = self._cells(lambda name: name.translate(str.maketrans(_LATEX)), r"\textbf{{{}}}", r" $\pm$ ")
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        if self.ranks is not None:
            body.insert(-1, r"\midrule")
        start = r"\begin{tabular}{l" + "r" * self.means.shape[1] + "}"
        return "\n".join([start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])

    def _cells(self, escape: Callable[[str], str], bold: str, plus_minus: str) -> list[list[str]]:
        def named(name: object) -> str:
            return escape(" ".join(str(name).split()))

        rows = [[named(name) for name in (self.means.index.name, *self.means.columns)]]
        for name, means in self.means.iterrows():
            cells = _numbers(means, self.minimize, self.digits, bold)
            if self.deviations is not None:
                spreads = ["" if pd.isna(v) else f"{plus_minus}{v:.{self.digits}f}" for v in self.deviations.loc[name]]
                cells = [cell + spread for cell, spread in zip(cells, spreads, strict=True)]
            rows.append([named(name), *cells])
        if self.ranks is not None:
            rows.append(["mean rank", *_numbers(self.ranks[self.means.columns], True, 2, bold)])
        return rows


def csv(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would take for a formula gets an apostrophe before it."""

    def as_text(value: object) -> object:
        return never_a_formula(value) if isinstance(value, str) else value

    return frame.map(as_text).rename(columns=as_text).to_csv(index=False, lineterminator="\n")


def _numbers(values: pd.Series, minimize: bool, digits: int, bold: str) -> list[str]:
    shown = values.round(digits)
    best = shown.min() if minimize else shown.max()
    return ["--" if pd.isna(v) else (bold if v == best else "{}").format(f"{v:.{digits}f}") for v in shown]

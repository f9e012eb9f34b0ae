"""The report: one HTML file that needs nothing else."""

import json
from dataclasses import asdict
from functools import cached_property, partial
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from pymldr.core.display import for_json, printable
from pymldr.core.errors import show
from pymldr.formats.files import suffix_among, write_whole
from pymldr.mld import MLD
from pymldr.report import rendering
from pymldr.report.finding import Finding
from pymldr.report.summaries import LABELSET_BARS, Summaries

_MOST_ROWS = 1000
_MOST_LABELSETS = 100


class Report:
    """Findings, measures, tables and plots. It shows in a notebook, prints its findings, and saves as one file.

    ``report["leak"]`` is the finding of that kind, and ``"leak" in report`` whether there is one.
    """

    def __init__(self, mld: MLD) -> None:
        self._summaries = Summaries(mld)

    @property
    def findings(self) -> list[Finding]:
        """Problems first, then notes."""
        return list(self._summaries.findings)

    def __contains__(self, kind: object) -> bool:
        return any(each.kind == kind for each in self.findings)

    def __getitem__(self, kind: str) -> Finding:
        if kind not in self:
            raise KeyError(f"there is no finding {show(kind)}; the kinds are {[each.kind for each in self.findings]}.")
        return next(each for each in self.findings if each.kind == kind)

    def __repr__(self) -> str:
        lines = [f"- {each}" for each in self.findings] or ["Nothing stands out."]
        return "\n".join(map(printable, [f"{self._summaries.mld.name}: {self._summaries.inventory}", *lines]))

    def _repr_html_(self) -> str:
        """In a frame, so that neither the notebook's styles nor its mathematics touch it."""
        look = "width:100%;height:44em;border:1px solid #ddd;border-radius:6px"
        return (
            f'<iframe title="Report" sandbox="allow-scripts" style="{look}" srcdoc="{escape(self.to_html())}"></iframe>'
        )

    def to_html(self) -> str:
        """The whole page."""
        return self._html

    def to_dict(self) -> dict[str, Any]:
        """The name, the measures and the findings, with None for what is undefined."""
        mld = self._summaries.mld
        measures = for_json(mld.measures.to_dict(extended=True))
        return {"name": mld.name, "measures": measures, "findings": list(map(asdict, self.findings))}

    def save(self, path: str | PathLike[str]) -> None:
        """Write an .html file, or `to_dict` as a .json file."""
        target = Path(path).expanduser()
        as_json = suffix_among(target, ".html", ".json", also=[".htm"]) == ".json"
        text = json.dumps(self.to_dict(), indent=2) if as_json else self.to_html()
        write_whole({target: [text.encode()]})

    @cached_property
    def _html(self) -> str:
        from pymldr.plots.kinds import KINDS

        summaries = self._summaries
        subjects = {kind: display.subject for kind, (_, display) in KINDS.items()}
        draw = {
            kind: partial(summaries.mld.plot, kind, title=subject.capitalize()) for kind, subject in subjects.items()
        }
        draw["labelset_bars"] = partial(draw["labelset_bars"], top=LABELSET_BARS)
        return (
            rendering.templates()
            .get_template("report.html")
            .render(
                summaries=summaries,
                pictures={kind: rendering.picture(each) for kind, each in draw.items()},
                labelsets=summaries.commonest_labelsets(_MOST_LABELSETS),
                n_labelsets=len(summaries.mld._data.statistics.labelsets),
                most_rows=_MOST_ROWS,
            )
        )

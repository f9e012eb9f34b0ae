"""mldr's concurrence report, as text and as a PDF."""

from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pymldr.core.arrays import by_falling
from pymldr.core.concurrence import label_interactions
from pymldr.core.data import Data
from pymldr.core.display import number, printable, text_table
from pymldr.core.docstrings import borrowing
from pymldr.core.to_frames import label_table
from pymldr.formats.files import suffix_among, write_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ConcurrenceReport:
    """How much rare labels occur together with common ones. `MLD.concurrence_report` makes one.

    Attributes
    ----------
    labels : DataFrame
        The table of labels, by falling SCUMBLE.
    interactions : dict
        As `MLD.label_interactions` gives them.
    scumble : float
        The data set's SCUMBLE.
    scumble_cv : float
        Its coefficient of variation.

    Examples
    --------
    >>> pymldr.load("birds").concurrence_report().labels.index[0]
    "MacGillivray's Warbler"
    """

    def __init__(self, data: Data, proportion: float | None) -> None:
        self._data = data
        self.scumble = data.measures.scumble
        self.scumble_cv = data.measures.scumble_cv
        self.labels = label_table(data).iloc[by_falling(data.statistics.label_scumble)]
        self.interactions = label_interactions(data, proportion)

    def __repr__(self) -> str:
        columns = ["count", "IRLbl", "SCUMBLE", "SCUMBLE_CV"]
        table = [[name, *map(number, values)] for name, *values in self.labels[columns].itertuples()]
        parts = [
            f"Concurrence report: {printable(self._data.name)}",
            f"SCUMBLE {number(self.scumble)}, with a coefficient of variation of {number(self.scumble_cv)}",
            "Labels by falling SCUMBLE\n" + text_table([["label", *columns], *table]),
        ]
        for label, counts in self.interactions.items():
            heading = f"Minority label {printable(label)} (count {self.labels.loc[label, 'count']}) occurs with"
            partners = text_table([f"  {name}", str(count)] for name, count in counts.items())
            parts.append(f"{heading}\n{partners}" if partners else f"{heading} no majority label.")
        if not self.interactions:
            parts.append("No label is a minority label: none has an IRLbl above meanIR.")
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"

    @borrowing()
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the chord diagram of the labels in the interactions, or of all labels if there are none.

        Returns
        -------
        Axes

        Examples
        --------
        >>> pymldr.load("birds").concurrence_report().plot().figure.savefig("concurrence.png")
        """
        from pymldr.plots.concurrence import draw_interactions

        return draw_interactions(self._data, self.interactions, ax)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report to a file.

        Parameters
        ----------
        path : path
            A .pdf, which has the plot too, or a .txt.

        Examples
        --------
        >>> pymldr.load("birds").concurrence_report().save("concurrence.txt")
        """
        target = Path(path).expanduser()
        if suffix_among(target, ".pdf", ".txt") == ".pdf":
            from pymldr.plots.saving import text_and_plot

            write_whole({target: [text_and_plot(repr(self), lambda ax: self.plot(ax=ax))]})
        else:
            write_whole({target: [f"{self!r}\n".encode()]})

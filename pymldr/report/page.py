"""What the reports share: one HTML file that needs nothing else."""

import json
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from pymldr.formats.files import suffix_among, write_whole


class Page:
    def _repr_html_(self) -> str:
        """In a frame, so that neither the notebook's styles nor its mathematics touch it."""
        look = "width:100%;height:44em;border:1px solid #ddd;border-radius:6px"
        return (
            f'<iframe title="Report" sandbox="allow-scripts" style="{look}" srcdoc="{escape(self.to_html())}"></iframe>'
        )

    def to_html(self) -> str:
        """Give the whole page, which needs no network and no other file.

        Returns
        -------
        str

        Examples
        --------
        >>> "<html" in pymldr.load("emotions").report().to_html()
        True
        """
        return self._html

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page to a file, whole or not at all.

        Parameters
        ----------
        path : path
            An .html file, or for `to_dict` a .json file.

        Examples
        --------
        >>> pymldr.load("emotions").report().save("emotions.json")
        """
        target = Path(path).expanduser()
        text = json.dumps(self.to_dict(), indent=2) if page_suffix(target) == ".json" else self.to_html()
        write_whole({target: [text.encode()]})

    @cached_property
    def _html(self) -> str:
        raise NotImplementedError


def page_suffix(path: Path) -> str:
    return suffix_among(path, ".html", ".json", also=[".htm"])

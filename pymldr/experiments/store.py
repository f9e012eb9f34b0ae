"""A folder of results in JSON: `run.json` lists the cells of the last comparison, and `cells/` has a file for each."""

import json
import math
from os import PathLike
from pathlib import Path
from typing import Any

from pymldr.core.errors import FormatError
from pymldr.formats.files import write_whole

FORMAT = "pymldr-results"
VERSION = 1


class Store:
    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder).expanduser()
        self._run = self._folder / "run.json"

    def start(self, run: dict[str, Any]) -> None:
        if self._run.exists():
            self.run()  # never write over another program's file, or a later version's
        (self._folder / "cells").mkdir(parents=True, exist_ok=True)
        _write(self._run, run)

    def run(self) -> dict[str, Any]:
        if not self._run.exists():
            raise FileNotFoundError(f"there is no {self._run}; name the folder that was given to compare as store=.")
        content = _read(self._run)
        if content is None or not isinstance(content.get("cells"), list):
            raise FormatError(
                "it is not a list of results from compare; remove it, or choose another folder.", path=self._run
            )
        return content

    def save(self, key: str, outcome: dict[str, Any]) -> None:
        values = {name: None if math.isnan(value) else value for name, value in outcome["metrics"].items()}
        _write(self._cell(key), outcome | {"metrics": values})

    def load(self, key: str) -> dict[str, Any] | None:
        """None if the cell is absent or damaged."""
        outcome = _read(self._cell(key)) if key.isalnum() and self._cell(key).exists() else None
        if outcome is None or not isinstance(outcome.get("metrics"), dict):
            return None
        return outcome | {
            "metrics": {name: math.nan if value is None else value for name, value in outcome["metrics"].items()}
        }

    def _cell(self, key: str) -> Path:
        return self._folder / "cells" / f"{key}.json"


def _write(path: Path, content: dict[str, Any]) -> None:
    write_whole({path: [json.dumps({"format": FORMAT, "version": VERSION, **content}, indent=1).encode()]})


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes())
    except ValueError:
        return None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        return None
    if content.get("version") != VERSION:
        raise FormatError(
            f"it has version {content.get('version')} of the format, from a later pymldr; upgrade pymldr.", path=path
        )
    return content

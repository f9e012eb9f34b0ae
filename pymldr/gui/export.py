"""The tab that hands out the data, and the code that makes it."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shiny import ui

from pymldr.formats.files import file_stem
from pymldr.gui.steps import latest_split
from pymldr.gui.tab import Tab
from pymldr.gui.widgets import button, panel, quiet, row
from pymldr.mld import MLD

# By format: its name on the page, and its suffix.
_FORMATS = {
    "csv": ("CSV", "csv"),
    "tsv": ("TSV", "tsv"),
    "excel": ("Excel", "xlsx"),
    "jsonl": ("JSON Lines", "jsonl"),
    "parquet": ("Parquet", "parquet"),
    "mulan": ("ARFF for MULAN, with XML", "arff"),
    "meka": ("ARFF for MEKA", "arff"),
    "rds": ("R, for mldr", "rds"),
    "libsvm": ("LibSVM", "libsvm"),
    "xc": ("LibSVM with its sizes", "xc"),
    "keel": ("KEEL", "dat"),
}
_TABLES = ("csv", "tsv", "excel", "jsonl", "parquet")


def page() -> Any:
    copy = ui.tags.button("Copy", type="button", class_="btn btn-sm btn-primary", data_copy="code")
    return ui.div(
        panel(
            "Download the data",
            ui.output_ui("export_part"),
            ui.input_select("format", "Format", {name: text for name, (text, _) in _FORMATS.items()}, width="100%"),
            ui.output_ui("export_layout"),
            row(button("Download", "export", primary=True)),
        ),
        panel(
            "The same in Python",
            ui.output_ui("script"),
            row(copy, button("Download", "script_save")),
            quiet("Run it in the folder with your file."),
        ),
        class_="aside",
    )


def serve(tab: Tab, validation_code: Callable[[], str]) -> None:
    def script() -> str:
        return tab.step().script(*filter(None, [validation_code()]))

    def parts() -> dict[str, MLD]:
        split = latest_split(tab.step())
        return {"current": tab.step().mld, **(split.parts if split else {})}

    @tab.output("export_part")
    def _part() -> Any:
        choices = {
            name: f"{'The current data' if name == 'current' else f'The {name} part'}, {len(mld):,} rows"
            for name, mld in parts().items()
        }
        return ui.input_radio_buttons("part", None, choices)

    @tab.output("export_layout")
    def _layout() -> Any:
        choices = {"columns": "A 0/1 column for each label", "tags": "One column of tags"}
        return ui.input_radio_buttons("layout", None, choices) if tab.input.format() in _TABLES else None

    @tab.on("export")
    def _export(_: str) -> None:
        format, name, folder = tab.input.format(), tab.input.part(), tab.new_folder()
        mld, tags = parts()[name], "tags" if format in _TABLES and tab.input.layout() == "tags" else None
        while tags in mld.feature_names:
            tags = f"{tags}_"
        path = folder / f"{file_stem(mld.name)}{'' if name == 'current' else f'-{name}'}.{_FORMATS[format][1]}"
        tab.download_named(lambda: _written(mld, path, format, tags))

    tab.output("script")(lambda: ui.tags.pre(ui.tags.code(script(), id="code"), tabindex=0))
    tab.on("script_save")(lambda _: tab.download("steps.py", script().encode))


def _written(mld: MLD, path: Path, format: str, tags: str | None) -> tuple[str, bytes]:
    """Two files come as one archive."""
    mld.write(path, format=format, tags=tags)
    files, buffer = sorted(path.parent.iterdir()), io.BytesIO()
    try:
        if len(files) == 1:
            return path.name, path.read_bytes()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(file, file.name)
        return f"{path.stem}.zip", buffer.getvalue()
    finally:
        for file in files:
            file.unlink()

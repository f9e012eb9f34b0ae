"""Choosing a bundled set, uploading a file, and asking what the file leaves open."""

from typing import Any

from shiny import reactive, ui

from pymldr.core.messages import options_in, worded
from pymldr.datasets import BUNDLED
from pymldr.formats.limits import Limits
from pymldr.gui import widgets
from pymldr.gui.messages import CONTROLS, GUI
from pymldr.gui.sources import Files, bundled
from pymldr.gui.steps import Step
from pymldr.gui.tab import Tab
from pymldr.gui.widgets import button, name_picker, picked, quiet


def panel() -> Any:
    upload = ui.input_file(
        "upload",
        ui.span("Upload", class_="visually-hidden"),
        multiple=True,
        width="100%",
        placeholder="or drop it here",
    )
    return ui.div(
        widgets.panel(
            "Open your data",
            upload,
            quiet("ARFF (with its XML file, if any), CSV, Excel, JSON, Parquet, fastText, LibSVM, KEEL, MATLAB or R."),
        ),
        widgets.panel(
            "Or try a bundled set",
            widgets.row(*(button(name, "bundled", name) for name in BUNDLED)),
            quiet("Bird songs by species, music by mood, and proteins by function."),
        ),
        class_="pair",
    )


def serve(tab: Tab, waiting: Files | None, most_bytes: int, limits: Limits | None) -> None:
    pending = reactive.value(waiting)
    if waiting:
        ui.modal_show(_dialog(waiting, {}))

    def read(files: Files, options: dict[str, Any]) -> None:
        def then(result: Step | Files) -> None:
            if isinstance(result, Step):
                ui.modal_remove()
                tab.adopt(result)
            else:
                pending.set(result)
                ui.modal_show(_dialog(result, options))

        tab.work(f"Reading {files.name}", lambda: files.read(options, limits), then)

    tab.on("bundled")(lambda name: tab.adopt(bundled(name)))
    tab.on("upload")(lambda uploads: read(Files.uploaded(uploads, tab.new_folder(), most_bytes), {}))

    @tab.on("reread")
    def _reread(_: str) -> None:
        if files := pending():
            read(files, _answers(tab.input, files))


def _dialog(files: Files, given: dict[str, Any]) -> Any:
    fields = [_field(name, given.get(name)) for name in CONTROLS]
    is_asked_for = any(option.name in CONTROLS for option in options_in(files.problem))
    return ui.modal(
        ui.div(worded(files.problem, GUI), id="problem", class_="alert alert-danger", role="alert")
        if files.problem
        else None,
        *_label_fields(files, given),
        ui.tags.details(ui.tags.summary("How to read the file"), ui.div(*fields, class_="fields"), open=is_asked_for),
        title=f"Cannot read {files.name}" if files.problem else f"Which columns of {files.name} are the labels?",
        footer=[
            ui.modal_button("Keep the current data", class_="btn-sm btn-outline-secondary"),
            button("Read", "reread", primary=True),
        ],
        size="l",
        fade=False,
    )


def _label_fields(files: Files, given: dict[str, Any]) -> list[Any]:
    if files.hints is None:
        return []
    hints, columns = files.hints, files.hints.columns
    tags = given.get("tags", []) if given else hints.tags[0].columns if hints.prefers_tags else []
    tags = [tags] if isinstance(tags, str) else tags
    names = given.get("label_names", []) if given else [] if tags else hints.indicators
    chosen = names if not tags and set(names) <= set(columns) else []
    typed = ui.input_text(
        "read_typed_names",
        "The labels' names, with commas between, if the file has only their places",
        "" if chosen else ", ".join(names),
        width="100%",
    )
    if not hints.may_have_tags:
        return [name_picker("read_label_names", "A yes/no column for each label", columns, chosen)]
    keys = {"": "None"} | {str(place): name for place, name in enumerate(columns)}
    key = str(columns.index(given["key"])) if "key" in given else ""
    return [
        name_picker("read_tags", "Columns of tags, such as “sport; politics”", columns, tags),
        name_picker("read_label_names", "Or a yes/no column for each label", columns, chosen),
        ui.input_select(
            "read_key", "If each row has one tag of an item, the items' column", keys, selected=key, width="100%"
        ),
        typed,
    ]


def _field(name: str, value: Any) -> Any:
    label, kind = CONTROLS[name]
    if kind is int:
        return ui.input_numeric(f"read_{name}", label, 0 if value is False else value, min=0, width="100%")
    if kind is str:
        return ui.input_text(f"read_{name}", label, value or "", width="100%")
    selected = next((shown for shown, meant in kind.items() if meant == value), "")
    default = "counts as absent" if name == "missing_labels" else "automatic"
    return ui.input_select(
        f"read_{name}", label, {"": default} | {shown: shown for shown in kind}, selected=selected, width="100%"
    )


def _answers(input: Any, files: Files) -> dict[str, Any]:
    options = {}
    for name, (_, kind) in CONTROLS.items():
        if (value := input[f"read_{name}"]()) not in (None, ""):
            options[name] = kind[value] if isinstance(kind, dict) else kind(value)
    if options.get("header") == 0:
        options["header"] = False
    if files.hints and "label_amount" not in options:
        if names := picked(input.read_label_names(), files.hints.columns):
            options["label_names"] = names
        if files.hints.may_have_tags and (tags := picked(input.read_tags(), files.hints.columns)):
            options["tags"] = tags if len(tags) > 1 else tags[0]
            if place := input.read_key():
                options["key"] = files.hints.columns[int(place)]
            if typed := input.read_typed_names().strip():
                options["label_names"] = [name.strip() for name in typed.split(",")]
    return options

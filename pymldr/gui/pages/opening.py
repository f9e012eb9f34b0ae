"""Choosing a bundled set, or uploading a file and seeing how it will be read."""

from functools import partial
from typing import Any

from shiny import ui

from pymldr.core.errors import counted
from pymldr.core.messages import options_in
from pymldr.datasets import BUNDLED
from pymldr.formats.tables.writing import cells_of, iso_date
from pymldr.gui.messages import CONTROLS, TYPES, options_of
from pymldr.gui.tab import Sent, Tab
from pymldr.gui.widgets import (
    alert,
    button,
    chips,
    choice,
    control,
    field,
    form,
    pair,
    panel,
    quiet,
    row,
    ticks,
    upload,
)
from pymldr.gui.work.opening import Draft, bundled, received

_MOST_COLUMNS, _LETTERS = 2000, 70
_WAY = {
    "Explore": "see the tags, and what may get in the way.",
    "Tidy": "merge and rename tags, and drop the rare ones.",
    "Split": "choose the rows that are kept aside for an honest test.",
    "Review": "accept or reject a model's doubts about your tags.",
    "Train": "train with one button, or compare learners.",
    "Tag": "type a text, or upload new rows and download them tagged.",
    "Export": "save the rows, or a script that repeats it all.",
}
_LOST = "Your steps and results so far will be discarded."


def page() -> Any:
    way = (
        ui.tags.li(ui.tags.button(name, type="button", class_="link", data_go=name), f": {text}")
        for name, text in _WAY.items()
    )
    return ui.TagList(
        pair(
            panel(
                "Open your data",
                upload("upload", "Upload your data", multiple=True),
                quiet(
                    "Rows that already have tags: Excel, CSV, JSON, Parquet, ARFF (with its XML file, or as a "
                    "zip), fastText, LibSVM, KEEL, MATLAB or R."
                ),
            ),
            panel(
                "Or try a bundled set",
                row(*(button(name, "bundled", name) for name in BUNDLED)),
                quiet("Bird songs by species, music by mood, and proteins by function."),
            ),
        ),
        panel(
            "Then",
            ui.tags.ol(*way, class_="way"),
            quiet("Any step may be skipped, and the order of clicks does not matter."),
        ),
    )


def serve(tab: Tab, waiting: Draft | None, most_bytes: int) -> None:
    desk = tab.desk
    desk.draft = waiting
    draft, has_work = tab.watch(lambda: desk.draft), tab.watch(lambda: desk.has_work)

    def ask(draft: Draft) -> None:
        ui.modal_show(
            _dialog(f"Open {draft.name}", ui.output_ui("draft"), ui.output_ui("draft_button", inline=True), "xl")
        )

    def take(draft: Draft) -> None:
        if draft.mld is not None:
            ui.modal_remove()
            desk.open(draft.workflow())

    @tab.on("upload")
    def _upload(uploads: Any) -> None:
        first = Draft.of(received(uploads, desk.new_folder(), most_bytes), desk.limits)
        desk.preview(first.first_try, lambda found: (ask if found.needs_a_look or desk.has_work else take)(found))

    @tab.on("reread")
    def _reread(sent: Sent) -> None:
        if (current := desk.draft) is None:
            return
        if (options := _answers(sent, current)) != current.options:
            desk.preview(partial(current.tried, options), take if sent.value == "open" else lambda _: None)
        elif sent.value == "open":
            take(current)

    @tab.on("bundled")
    def _bundled(sent: Sent) -> None:
        if desk.has_work:
            ui.modal_show(
                _dialog(
                    f"Open {sent.value}?", _LOST, button("Discard and open", "discard", sent.value, primary=True), "m"
                )
            )
        else:
            discard(sent)

    def discard(sent: Sent) -> None:
        ui.modal_remove()
        desk.open(bundled(sent.value))

    @tab.on("dismiss")
    def _dismiss(_: Sent) -> None:
        ui.modal_remove()
        desk.keep_current_data()

    tab.on("discard")(discard)
    tab.output("draft")(lambda: draft() and _preview(draft()))

    @tab.output("draft_button")
    def _button() -> Any:
        text = "Discard my work and open" if has_work() else "Open"
        return button(text, "reread", "open", primary=True, form="reading", disabled=not draft() or draft().mld is None)

    if waiting:
        ask(waiting)


def _dialog(title: str, content: Any, action: Any, size: Any) -> Any:
    return ui.modal(
        content, title=title, footer=[button("Keep the current data", "dismiss"), action], size=size, fade=False
    )


def _preview(draft: Draft) -> Any:
    messages = [*filter(None, [draft.problem]), *draft.warnings]
    asked = {option.name for each in messages for option in options_in(each)}
    if draft.hints is not None and (not draft.hints.may_have_tags or len(draft.hints.columns) > _MOST_COLUMNS):
        asked.add("label_amount")
    controls = {name: control(name, draft.options.get(name)) for name in CONTROLS if name != "sheet"}
    offered = [controls.pop(name) for name in CONTROLS if name in controls and (name in asked or name in draft.options)]
    if len(draft.sheets) > 1:
        offered.insert(0, choice("sheet", "Sheet", draft.sheets, draft.options.get("sheet")))
    typed = dict.fromkeys([*_typed_columns(draft), *draft.options.get("types", ())])
    shown = set(() if draft.rows is None else draft.rows.columns)
    offered += [_type_choice(draft, name, f"Type of “{name}”") for name in typed if name not in shown]
    return form(
        alert(draft.problem, "danger", id="problem") if draft.problem else None,
        *map(alert, draft.warnings),
        ui.div(offered, class_="fields"),
        _label_fields(draft),
        _rows(draft),
        ui.tags.details(
            ui.tags.summary("More about how to read the file"), ui.div(*controls.values(), class_="fields")
        ),
        id="reading",
        data_change="reread",
    )


def _typed_columns(draft: Draft) -> list[str]:
    """Those whose type a message suggests to set."""
    options = [
        each for message in (draft.problem, *draft.warnings) for each in options_in(message) if each.name == "types"
    ]
    return [
        name
        for each in options
        for name in (each.value if isinstance(each.value, dict) else filter(None, [draft.column]))
    ]


def _type_choice(draft: Draft, column: str, label: str) -> Any:
    chosen = draft.options.get("types", {}).get(column, "")
    return choice(
        f"type:{column.encode().hex()}", label, {"": "automatic"} | dict(zip(TYPES, TYPES, strict=True)), chosen
    )


def _label_fields(draft: Draft) -> Any:
    if (hints := draft.hints) is None:
        return None
    places, tags = {name: place for place, name in enumerate(hints.columns)}, draft.options.get("tags", [])
    names = draft.options.get("label_names", [])
    has_tags = hints.may_have_tags and (bool(tags) or not names)
    chosen = {places[name] for name in (tags if has_tags else names) if name in places}
    likely = [name for each in hints.tags for name in each.columns] if has_tags else hints.indicators
    listed = {places[name]: name for name in list(dict.fromkeys([*likely, *hints.columns]))[:_MOST_COLUMNS]}
    listed |= {place: hints.columns[place] for place in chosen}
    shapes = {"tags": "Written out, such as “billing; refund”", "label_names": "A yes/no column for each tag"}
    more = [
        choice(
            "key",
            "If an item has a row for each tag, its column",
            {"": "none"} | listed,
            places.get(draft.options.get("key", "")),
        ),
        field("names", "If the tags are numbers, their names with commas between", ", ".join(names)),
    ]
    is_needed = any(
        each.name in ("key", "label_names")
        for message in (draft.problem, *draft.warnings)
        for each in options_in(message)
    )
    return ui.TagList(
        ticks("shape", "The tags are", shapes, ["tags" if has_tags else "label_names"], "radio")
        if hints.may_have_tags
        else None,
        ui.tags.input(type="hidden", name="shown", value="tags" if has_tags else "label_names"),
        ticks("columns", "In the columns", listed, chosen),
        ui.tags.details(
            ui.tags.summary("Tags in other shapes"),
            ui.div(more, class_="fields"),
            open=is_needed or "key" in draft.options or bool(names),
        )
        if has_tags
        else None,
    )


def _rows(draft: Draft) -> Any:
    if draft.rows is None:
        return None
    is_table, tags = draft.hints is not None and draft.hints.may_have_tags, draft.tags
    heads = [ui.tags.th(_type_choice(draft, name, name) if is_table else ui.span(name)) for name in draft.rows]
    columns = [[ui.tags.td(_cell(each)) for each in cells_of(column)] for _, column in draft.rows.items()]
    if tags is not None:
        heads.insert(0, ui.tags.th(ui.span("Tags, as they will be read")))
        columns.insert(0, [ui.tags.td(chips(each, 6), class_="read-tags") for each in tags])
    table = ui.tags.table(
        ui.tags.thead(ui.tags.tr(heads)), ui.tags.tbody([ui.tags.tr(*cells) for cells in zip(*columns, strict=True)])
    )
    return ui.TagList(
        ui.p(_outline(draft), id="outline", role="status"), ui.div(table, class_="rows preview", tabindex=0)
    )


def _outline(draft: Draft) -> str:
    if draft.mld is None:
        return "" if draft.problem else "Tick the columns that hold the tags."
    counts = draft.mld._data.statistics.label_count
    untagged = f", and {counted(int((counts == 0).sum()), 'row')} with none" * bool((counts == 0).any())
    return (
        f"{counted(len(draft.mld), 'row')} with {counted(len(draft.mld.label_names), 'tag')}: {counts.mean():.1f} a "
        f"row{untagged}."
    )


def _cell(value: Any) -> str:
    text = "" if value is None else iso_date(value)
    return text if len(text) <= _LETTERS else f"{text[:_LETTERS]}…"


def _answers(sent: Sent, draft: Draft) -> dict[str, Any]:
    options = options_of(sent.fields)
    typed = {bytes.fromhex(name[5:]).decode(): sent.text(name) for name in sent.fields if name.startswith("type:")}
    if types := {name: kind for name, kind in typed.items() if kind}:
        options["types"] = types
    if (hints := draft.hints) is None or "label_amount" in options:
        return options
    shape, chosen = (
        sent.text("shape") or "label_names",
        [hints.columns[int(at)] for at in sent.fields.get("columns", ())],
    )
    if shape != sent.text("shown"):
        chosen = (
            hints.indicators if shape == "label_names" else next((each.columns for each in hints.tags), [])
        ) or chosen
    elif shape == "tags":
        options |= {"key": hints.columns[int(key)]} if (key := sent.text("key")) else {}
        options |= {"label_names": [each.strip() for each in names.split(",")]} if (names := sent.text("names")) else {}
    if shape != "tags":
        options.pop("tag_separator", None)
    return options | {shape: chosen} if chosen else options

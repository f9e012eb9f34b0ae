"""The page that uses a model: on a typed row, or on an uploaded file."""

from functools import partial
from typing import Any

from shiny import reactive, ui

from pymldr.core.errors import counted
from pymldr.core.messages import options_in
from pymldr.core.schema import Attribute
from pymldr.gui.messages import options_of
from pymldr.gui.tab import Sent, Tab
from pymldr.gui.widgets import (
    alert,
    button,
    choice,
    control,
    field,
    form,
    outdated,
    pair,
    panel,
    part,
    quiet,
    row,
    text_area,
    upload,
)
from pymldr.gui.work.opening import received
from pymldr.gui.work.tagging import Suggested, TaggedFile, Tagger

_READING = ("format", "header", "delimiter", "decimal", "dayfirst", "encoding")
_DOUBTS = {
    "unsure": "may lack a tag",
    "no known word": "without a word that the model knows",
    "nothing to go on": "with nothing to go on",
}
_MOST_VALUES = 500


def page() -> Any:
    return ui.TagList(
        pair(
            panel("The model", ui.output_ui("tagger"), ui.output_ui("tagger_outdated"), ui.output_ui("rule_form")),
            panel(
                "Or open a saved model",
                upload("model_upload", "Upload a model"),
                quiet("A .pymldr file. No code in it is run."),
            ),
        ),
        ui.div(
            pair(
                panel("Try it", ui.output_ui("typing_form"), ui.output_ui("typed", aria_live="polite")),
                panel(
                    "Tag a file",
                    upload("rows_upload", "Upload new rows"),
                    quiet("It needs the model's columns. Others are carried along."),
                    ui.output_ui("tagged"),
                ),
            ),
            class_="needs-model",
        ),
    )


def serve(tab: Tab, most_bytes: int) -> None:
    desk = tab.desk
    tagger, tagged, trained = (tab.watch(partial(getattr, desk, name)) for name in ("tagger", "tagged", "trained"))
    rule, typed = reactive.value[dict[str, Any]]({}), reactive.value[Any](None)

    @reactive.effect(priority=1)
    @reactive.event(tagger)
    def _forget() -> None:
        rule.set({})
        typed.set(None)

    @tab.output("tagger")
    def _tagger() -> Any:
        if (own := tagger()) is None:
            return ui.p(
                "There is none yet. ", ui.tags.button("Train one", type="button", class_="link", data_go="Train"), "."
            )
        whose = f"From {own.file_name}" if own.file_name else "The one trained here"
        back = row(button("Use the one trained here", "use_trained")) if own.file_name and trained() else None
        columns = own.model.feature_names
        needs = ", ".join(columns) if len(columns) <= 8 else counted(len(columns), "column")
        return ui.TagList(
            ui.p(
                f"{whose}. It knows {counted(len(own.model.label_names), 'tag')}, and reads {needs}.",
                class_="has-model",
            ),
            back,
        )

    @tab.output("tagger_outdated")
    def _outdated() -> Any:
        is_own = tagger() and not tagger().file_name
        return outdated(trained().outdated_by(tab.work()), "Train again to use that.") if is_own else None

    tab.output("rule_form")(
        lambda: tagger() and form(choice("rule", "Give each row", list(tagger().rules)), data_change="rule")
    )
    tab.output("typing_form")(
        lambda: (
            tagger()
            and form(
                *map(_input, *zip(*enumerate(tagger().fields), strict=True)),
                row(button("Show its tags", "type", primary=True)),
            )
            if tagger() and tagger().fields
            else quiet("This model has too many columns to type; upload a file.")
        )
    )
    tab.output("typed")(lambda: typed() and _suggested(*typed()))
    tab.output("tagged")(lambda: tagged() and _tagged(tagged(), tagged().tagger is not tagger()))
    tab.on("use_trained")(lambda _: setattr(desk, "tagger", Tagger(trained().model)))
    tab.on("model_upload")(lambda uploads: desk.open_model(received(uploads, desk.new_folder(), most_bytes)[0]))
    tab.on("rows_upload")(lambda uploads: desk.tag_file(received(uploads, desk.new_folder(), most_bytes)[0], rule()))

    @tab.on("rule")
    def _rule(sent: Sent) -> None:
        rule.set(tagger().rules[sent.text("rule")])
        typed.set(None)
        if tagged():
            desk.tag_file(
                tagged().path,
                {name: each for name, each in tagged().options.items() if name in (*_READING, "sheet", "input_format")}
                | rule(),
            )

    @tab.on("type")
    def _type(sent: Sent) -> None:
        own, options = tagger(), rule()
        cells = {each.name: sent.text(f"cell{place}") for place, each in enumerate(own.fields)}
        desk.start(
            "type",
            "Tagging",
            lambda _: own.typed(cells, options),
            lambda found: own is desk.tagger and typed.set(found),
        )

    @tab.on("retag")
    def _again(sent: Sent) -> None:
        options = {"input_format" if name == "format" else name: each for name, each in options_of(sent.fields).items()}
        desk.tag_file(tagged().path, options | rule())

    @tab.on("tagged_save")
    def _save(_: Sent) -> None:
        desk.files.append((tagged().output.name, tagged().output.read_bytes()))


def _input(place: int, column: Attribute) -> Any:
    name = f"cell{place}"
    if column.is_text:
        return text_area(name, column.name)
    if 0 < len(column.values) <= _MOST_VALUES:
        return choice(name, column.name, ["", *column.values])
    return field(name, column.name, None, {"numeric": "number", "date": "date"}.get(column.kind, "text"), step="any")


def _suggested(found: list[Suggested], doubt: str) -> Any:
    def line(each: Suggested) -> Any:
        score = "" if each.score != each.score else f" {each.score:.2f}"
        return ui.tags.li(
            ui.span(each.tag, class_="chip"), score, each.why and ui.span(f" by {each.why}", class_="quiet")
        )

    given, others = ([line(each) for each in found if each.is_given == is_given] for is_given in (True, False))
    return ui.TagList(
        alert(f"A person should look at this row: it is one {'that ' * (doubt == 'unsure')}{_DOUBTS[doubt]}.")
        if doubt
        else None,
        ui.tags.ul(given, class_="given") if given else ui.p("The model gives it no tag."),
        [quiet("Not given, but next:"), ui.tags.ul(others)] if others else None,
    )


def _tagged(found: TaggedFile, is_outdated: bool) -> Any:
    given = {"format" if name == "input_format" else name: each for name, each in found.options.items()}
    asked = {option.name for each in (found.problem, *found.warnings) for option in options_in(each)}
    controls = [control(name, given.get(name)) for name in _READING if name in asked | given.keys()]
    if len(found.sheets) > 1:
        controls.insert(
            0, choice("sheet", "Sheet", {"": "automatic"} | {name: name for name in found.sheets}, given.get("sheet"))
        )
    again = form(
        ui.div(controls, class_="fields"),
        row(button("Tag it again", "retag")) if is_outdated else None,
        data_change="retag",
    )
    start = ui.TagList(outdated(["the model"] * is_outdated, ""), *map(alert, found.warnings), again)
    if found.problem:
        return ui.TagList(alert(found.problem, "danger"), start)
    doubts = [
        f"{counted(found.counts[why], 'row')} {'that ' * (why == 'unsure')}{text}"
        for why, text in _DOUBTS.items()
        if found.counts[why]
    ]
    return ui.TagList(
        start,
        ui.p(
            f"The model gave {counted(found.counts['tags'], 'tag')} to {counted(found.counts['rows'], 'row')} "
            f"of {found.path.name}."
        ),
        quiet(f"The column “review” marks {', '.join(doubts)}.") if doubts else None,
        row(button("Download the tagged rows", "tagged_save", primary=True)),
        part("table", found.rows.map(lambda cell: cell if len(cell) < 90 else f"{cell[:90]}…"), sortable=False),  # type: ignore[union-attr]
    )

"""The page on which a person accepts or rejects a model's suggestions."""

from typing import Any

import numpy as np
from shiny import ui

from pymldr.checking.sheet import own_columns
from pymldr.core.errors import counted
from pymldr.core.tags.matrix import tag_lists
from pymldr.formats.tables.writing import cells_of, iso_date
from pymldr.gui.pages.explore import ACTIONS
from pymldr.gui.tab import Sent, Tab
from pymldr.gui.widgets import button, chips, outdated, panel, part, quiet, row
from pymldr.gui.work.learning import Reviewed
from pymldr.gui.work.tidying import REMEDIES
from pymldr.gui.work.workflow import Workflow

_TWINS = 20


def page() -> Any:
    how = (
        "A model scores each training row without having seen it, and lists the tags that it doubts. Nothing "
        "changes unless you accept it."
    )
    return ui.TagList(
        panel("Find wrong tags", quiet(how), row(button("Look for wrong tags", "review", primary=True))),
        ui.output_ui("review_outdated"),
        ui.output_ui("review_result"),
    )


def serve(tab: Tab) -> None:
    desk = tab.desk
    reviewed, place = tab.watch(lambda: desk.reviewed), tab.watch(lambda: desk.place)
    tab.announce(reviewed, "Review", "review_result", "The search for wrong tags is done")
    tab.on("review")(lambda _: desk.review())
    tab.on("decide")(lambda sent: desk.decide(sent.value == "accept"))
    tab.on("move")(lambda sent: desk.move(int(sent.value)))
    tab.output("review_outdated")(
        lambda: reviewed() and outdated(reviewed().outdated_by(tab.work()), "Look again; your decisions are kept.")
    )
    tab.output("suggestion")(lambda: reviewed() and _suggestion(reviewed(), place(), tab.work()))

    @tab.output("review_result")
    def _result() -> Any:
        if (found := reviewed()) is None:
            return None
        keys = row(
            button(["Accept ", ui.tags.kbd("A")], "decide", "accept", primary=True, data_key="a"),
            button(["Reject ", ui.tags.kbd("R")], "decide", "reject", data_key="r"),
            button(["Back ", ui.tags.kbd("B")], "move", -1, data_key="b", data_repeats=True),
            button(["Skip ", ui.tags.kbd("S")], "move", 1, data_key="s", data_repeats=True),
        )
        work = panel("The model's suggestions", keys, ui.output_ui("suggestion", aria_live="polite"))
        findings = part("findings", found.review.findings, ACTIONS, "review_finding")
        twins = found.review.duplicates[["text", "tags", "twin_text", "twin_tags"]].set_axis(
            ["text", "tags", "its twin", "its tags"], axis=1
        )
        counting = quiet("Rows are counted within the training rows and the test rows, as “Export” gives them.")
        return ui.TagList(
            work if found.changes else panel("", ui.p("The model doubts no tag.")),
            [findings, counting] if found.review.findings else None,
            panel("The closest twins that differ in tags", part("table", twins[:_TWINS], sortable=False))
            if twins["text"].any()
            else None,
        )

    @tab.on("review_finding")
    def _act(sent: Sent) -> None:
        desk.edit(REMEDIES[sent.value][1], reviewed().review[sent.value])


def _suggestion(found: Reviewed, place: int, work: Workflow) -> Any:
    decisions = [work.decisions.get(each) for each in found.changes]
    tally = f"{decisions.count(True):,} accepted, {decisions.count(False):,} rejected"
    if place >= len(found.changes):
        return ui.p(f"That was the last of {counted(len(found.changes), 'suggestion')}: {tally}.")
    change, line, data = found.changes[place], found.review.suggestions.iloc[place], found.work.training._data
    rows = np.array([line["row"]])
    columns = {name: cells_of(each)[0] for own in own_columns(data, rows, []) for name, each in own.items()}
    tags = dict.fromkeys(tag_lists(data.labels[rows], data.schema.label_names)[0], True)
    tags |= {
        each.tag: each.action == "add"
        for each, is_accepted in work.decisions.items()
        if is_accepted and each.row == change.row
    }
    state = {True: ui.span("accepted", class_="severity"), False: ui.span("rejected", class_="severity"), None: None}[
        decisions[place]
    ]
    cells = [(ui.tags.dt(name), ui.tags.dd(iso_date(value))) for name, value in columns.items() if value is not None]
    return ui.TagList(
        quiet(f"{place + 1:,} of {len(found.changes):,} · {tally}"),
        ui.p(f"{change.action.capitalize()} ", ui.span(change.tag, class_="chip"), "? ", state, class_="question"),
        ui.p(f"{line['sure']:.0%} sure. {line['why']}"),
        ui.tags.dl(
            ui.tags.dt(f"Row {change.row + 1:,} has"),
            ui.tags.dd(chips(tag for tag, has in tags.items() if has)),
            cells,
            class_="record",
        ),
    )

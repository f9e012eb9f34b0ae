"""The tab that cross-validates classifiers."""

import asyncio
from collections.abc import Callable
from typing import Any

from shiny import reactive, ui

from pymldr.core.messages import worded
from pymldr.experiments.tables import csv
from pymldr.gui.messages import GUI
from pymldr.gui.tab import Tab
from pymldr.gui.validation import CLASSIFIERS, Validation
from pymldr.gui.widgets import button, panel, part, quiet, row


def page() -> Any:
    return ui.div(
        panel(
            "Cross-validate",
            ui.input_checkbox_group(
                "classifiers", "Classifiers", list(CLASSIFIERS), selected=["Binary relevance", "MLkNN"]
            ),
            ui.input_select("folds", "Stratified folds", ["2", "3", "5", "10"], selected="5"),
            ui.output_ui("validation_buttons"),
            quiet("RAkEL is built on C4.5 trees, and the others but MLkNN on logistic regression."),
        ),
        panel(
            "Results",
            ui.output_ui("resampled_warning"),
            ui.output_ui("validation_progress"),
            ui.output_ui("validation_results"),
        ),
        class_="aside",
    )


def serve(tab: Tab) -> Callable[[], str]:
    """Returns the function that gives the code of the validation of the current data."""
    current, done = reactive.value[Validation | None](None), reactive.value(0)

    @reactive.extended_task
    async def task(validation: Validation) -> None:
        await asyncio.to_thread(validation.run)

    def is_running() -> bool:
        return task.status() == "running"

    def cancel(*_: Any) -> None:
        with reactive.isolate():
            if validation := current():
                validation.cancelled.set()

    tab.on("cancel")(cancel)
    tab.session.on_ended(cancel)

    @reactive.effect
    @reactive.event(tab.summaries)
    def _forget() -> None:
        cancel()
        current.set(None)

    @tab.on("validate")
    def _start(_: str) -> None:
        if not is_running():
            n_folds = min(10, max(2, int(tab.input.folds())))
            current.set(validation := Validation(tab.summaries().mld, tab.input.classifiers(), n_folds))
            task.invoke(validation)

    @reactive.effect
    def _follow() -> None:
        if is_running():
            reactive.invalidate_later(0.2)
        done.set(validation.done if (validation := current()) else 0)

    tab.output("validation_buttons")(
        lambda: row(button("Cancel", "cancel") if is_running() else button("Start", "validate", primary=True))
    )

    @tab.output("resampled_warning")
    def _warning() -> Any:
        if any(step.is_resampling for step in tab.step().history):
            text = "These rows were resampled, so the scores will be too good. Undo the resampling for honest ones."
            return ui.div(text, class_="alert alert-warning", role="alert")
        return None

    @tab.output("validation_progress")
    def _progress() -> Any:
        if (validation := current()) is None:
            return quiet("Choose classifiers and press Start.")
        if is_running():
            bar = ui.tags.progress(value=done(), max=validation.total, aria_label="Fits done")
            return ui.TagList(bar, quiet(f"{validation.current}: {done()} of {validation.total} fits done"))
        if task.status() == "error":
            return ui.div(str(task.error()), class_="alert alert-danger", role="alert")
        return quiet(
            "Cancelled."
            if validation.done < validation.total
            else "Means over the folds. Higher is better, except for the loss."
        )

    @tab.output("validation_results")
    def _results() -> Any:
        done(), task.status()  # the results grow with these
        if (validation := current()) is None:
            return None
        failures = [
            ui.div(f"{name} failed: {why}", class_="alert alert-danger") for name, why in validation.failures.items()
        ]
        if not len(table := validation.table()):
            return ui.TagList(*failures)
        shown = part("table", table, sortable=False, decimals=3)
        notes = [quiet(worded(note, GUI)) for note in getattr(validation.results, "notes", ())]
        return ui.TagList(*failures, shown, *notes, row(button("Download CSV", "validation_save")))

    @tab.on("validation_save")
    def _save(_: str) -> None:
        if validation := current():
            tab.download("validation.csv", lambda: csv(validation.table()).encode())

    return lambda: validation.code() if (validation := current()) and not is_running() else ""

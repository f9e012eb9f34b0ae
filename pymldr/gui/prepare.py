"""The tab that changes the data: filter, drop, split, resample."""

from functools import partial
from typing import Any

from shiny import ui

from pymldr.core.expression import matching_rows
from pymldr.gui import steps
from pymldr.gui.tab import Tab
from pymldr.gui.widgets import button, name_picker, panel, part, picked, plot_panel, quiet, row, serve_plot
from pymldr.model_selection import split_report
from pymldr.report.finding import in_words, quoted
from pymldr.resampling import plot_resampling

_METHODS = {
    "iterative": "each label's share",
    "second_order": "shares of label pairs",
    "labelset": "each labelset's share",
    "random": "nothing (random)",
}


def page() -> Any:
    def number(name: str, label: str, value: Any = None, min: int = 0, **limits: Any) -> Any:
        return ui.input_numeric(name, label, value, min=min, **limits)

    samplers = {name: f"{name}: {what}" for name, what in steps.SAMPLERS.items()}
    return ui.TagList(
        ui.div(
            panel(
                "Filter the rows",
                ui.output_ui("filter_labels"),
                row(
                    number("least_labels", "Fewest labels"),
                    number("most_labels", "Most labels"),
                    number("least_scumble", "Least SCUMBLE", max=1, step=0.01),
                    number("most_scumble", "Most SCUMBLE", max=1, step=0.01),
                ),
                row(button("Filter", "filter", primary=True), ui.output_ui("filter_preview", inline=True)),
            ),
            panel(
                "Drop columns",
                ui.output_ui("drop_columns"),
                row(number("least_count", "Labels with fewer rows than")),
                row(button("Drop", "drop", primary=True)),
            ),
            panel(
                "Split into training and test rows",
                row(
                    number("test_percent", "Test rows, %", 20, min=1, max=99),
                    ui.input_select("method", "Keeping", _METHODS),
                    number("split_seed", "Seed", 0),
                ),
                row(button("Split", "split", primary=True)),
                ui.output_ui("split_result"),
            ),
            panel(
                "Resample",
                ui.input_select("sampler", "Method", samplers, width="100%"),
                row(number("sampler_seed", "Seed", 0), ui.output_ui("amount_field")),
                row(button("Resample", "resample", primary=True)),
                quiet("Resample only the training rows: copies of a test row would make any score too good."),
            ),
            class_="pair",
        ),
        ui.output_ui("resampling_result"),
    )


def serve(tab: Tab) -> None:
    _serve_filter(tab)
    _serve_split(tab)
    _serve_resampling(tab)


def _whole(value: Any, what: str, low: int, high: float = 2**31) -> int:
    if not isinstance(value, int | float) or not low <= value <= high or value % 1:
        raise ValueError(f"{what} must be a whole number from {low} to {high:,}.")
    return int(value)


def _serve_filter(tab: Tab) -> None:
    input = tab.input

    def labels() -> list[str]:
        return tab.summaries().labels["label"].tolist()

    def condition() -> str:
        having, lacking = picked(input.having(), labels()), picked(input.lacking(), labels())
        ranges = (input.least_labels(), input.most_labels()), (input.least_scumble(), input.most_scumble())
        return steps.row_condition(having, input.combine(), lacking, *ranges)

    @tab.output("filter_labels")
    def _labels() -> Any:
        combine = ui.input_radio_buttons("combine", None, {"any": "any of them", "all": "all of them"}, inline=True)
        return ui.TagList(
            name_picker("having", "With these labels", labels()),
            combine,
            name_picker("lacking", "Without these labels", labels()),
        )

    @tab.output("filter_preview")
    def _preview() -> Any:
        mld = tab.summaries().mld
        return (
            ui.span(f"keeps {len(matching_rows(condition(), mld._data)):,} of {len(mld):,} rows", class_="quiet")
            if condition()
            else None
        )

    @tab.on("filter")
    def _filter(_: str) -> None:
        tab.adopt(steps.filtered(tab.step(), condition()))
        for name in ("least_labels", "most_labels", "least_scumble", "most_scumble"):
            tab.session.send_input_message(name, {"value": ""})

    @tab.output("drop_columns")
    def _columns() -> Any:
        return ui.TagList(
            name_picker("dropped_features", "Features", tab.summaries().mld.feature_names),
            name_picker("dropped_labels", "Labels", labels()),
        )

    @tab.on("drop")
    def _drop(_: str) -> None:
        features = picked(input.dropped_features(), tab.summaries().mld.feature_names)
        tab.adopt(steps.trimmed(tab.step(), picked(input.dropped_labels(), labels()), features, input.least_count()))


def _serve_split(tab: Tab) -> None:
    @tab.on("split")
    def _split(_: str) -> None:
        percent, seed = (
            _whole(tab.input.test_percent(), "The test share", 1, 99),
            _whole(tab.input.split_seed(), "The seed", 0),
        )
        tab.work("Splitting", partial(steps.split, tab.step(), percent, tab.input.method(), seed), tab.adopt)

    tab.on("take_part")(lambda name: tab.adopt(steps.continued(tab.step(), name)))

    @tab.output("split_result")
    def _result() -> Any:
        if not (parts := tab.step().parts):
            return None
        report = split_report(parts)
        table = report.parts.set_axis(["rows", "mean error in a label's share", "largest"], axis="columns").reset_index(
            names="part"
        )
        gaps = [
            f"The {name} part lacks {in_words(list(map(quoted, names)))}."
            for name, names in report.lacking.items()
            if names
        ]
        return ui.TagList(
            part("table", table, sortable=False, decimals=4),
            quiet(" ".join(gaps) or "Both parts have every label.", " Export has both for download."),
            row(*(button(f"Go on with the {name} part", "take_part", name) for name in parts)),
        )


def _serve_resampling(tab: Tab) -> None:
    def has_amount() -> bool:
        return "amount" in steps.sampler_parameters(tab.input.sampler())

    tab.output("amount_field")(
        lambda: ui.input_numeric("amount", "Rows to add or drop, %", 25, min=1) if has_amount() else None
    )

    @tab.on("resample")
    def _resample(_: str) -> None:
        amount = _whole(tab.input.amount(), "The share of rows", 1, 1000) / 100 if has_amount() else 0
        seed = _whole(tab.input.sampler_seed(), "The seed", 0)
        tab.work("Resampling", partial(steps.resampled, tab.step(), tab.input.sampler(), amount, seed), tab.adopt)

    def drawing() -> Any:
        step = tab.step()
        if step.before is None or not step.is_resampling:
            raise ValueError("The last step was no resampling.")
        return partial(plot_resampling, step.before.mld, step.mld)

    serve_plot(tab, "resampling", drawing)
    tab.output("resampling_result")(lambda: plot_panel("resampling") if tab.step().is_resampling else None)

"""The tabs that only look at the data."""

from functools import partial
from typing import Any

from shiny import reactive, ui

from pymldr.core.errors import counted
from pymldr.gui.tab import Tab
from pymldr.gui.widgets import button, panel, part, plot_panel, row, serve_plot, serve_table, table_panel
from pymldr.report import rendering
from pymldr.report.summaries import LABELSET_BARS

_OVERVIEW = ("attribute_types", "cardinality", "label_histogram", "labelset_histogram")
_USUAL_BARS, _MOST_BARS = 30, 100
_MEASURES = {"phi": "Phi", "jaccard": "Jaccard index", "conditional": "Conditional probability", "chi2": "Chi-square"}


def tabs(opening: Any) -> dict[str, Any]:
    def pair(*panels: Any) -> Any:
        return ui.div(*panels, class_="pair")

    ranks = row(
        ui.input_numeric("first_label", "From rank", 1, min=1),
        ui.input_numeric("last_label", "To rank", _USUAL_BARS, min=1),
    )
    saving = row(
        button("Download as PDF", "concurrence_report", "pdf"), button("Download as text", "concurrence_report", "txt")
    )
    return {
        "Main": ui.TagList(opening, ui.output_ui("measures"), pair(*map(plot_panel, _OVERVIEW))),
        "Findings": ui.TagList(
            ui.output_ui("findings"), row(button("Download the full report", "report", primary=True))
        ),
        "Labels": pair(table_panel("labels_table", "Labels"), plot_panel("label_bars", ranks)),
        "Labelsets": ui.TagList(
            table_panel("labelsets_table", "Labelsets"), plot_panel("labelset_bars"), plot_panel("upset")
        ),
        "Attributes": table_panel("attributes_table", "Features"),
        "Concurrence": pair(
            table_panel("concurrence_table", "Tick the labels to draw", ui.output_ui("selection", inline=True)),
            plot_panel("concurrence"),
            panel("Rare labels and their common partners", ui.output_ui("interactions"), saving),
            plot_panel("dependence", ui.input_select("measure", "Measure of dependence", _MEASURES)),
        ),
    }


def serve(tab: Tab) -> None:
    summaries = tab.summaries
    tab.output("measures")(lambda: part("measures", summaries().measures))
    tab.output("findings")(lambda: part("findings", summaries().findings))
    for kind in (*_OVERVIEW, "upset"):
        serve_plot(tab, kind, lambda kind=kind: partial(summaries().mld.plot, kind))  # type: ignore[misc]
    serve_plot(tab, "labelset_bars", lambda: partial(summaries().mld.plot, "labelset_bars", top=LABELSET_BARS))
    serve_table(tab, "labels_table", lambda: summaries().labels)
    serve_table(tab, "labelsets_table", lambda: summaries().labelsets)
    serve_table(tab, "attributes_table", lambda: summaries().attributes)
    _serve_label_bars(tab)
    _serve_concurrence(tab)


def _serve_label_bars(tab: Tab) -> None:
    def drawing() -> Any:
        mld, ranked = tab.summaries().mld, tab.summaries().labels.index
        first = min(max(1, int(tab.input.first_label() or 1)), len(ranked))
        last = min(max(first, int(tab.input.last_label() or len(ranked))), first + _MOST_BARS - 1, len(ranked))
        title = (
            None
            if last - first + 1 == len(ranked)
            else f"{mld.name}: labels {first:,} to {last:,} of {len(ranked):,}, by instances"
        )
        return partial(mld.plot, "label_bars", labels=ranked[first - 1 : last].tolist(), title=title)

    serve_plot(tab, "label_bars", drawing)

    @reactive.effect
    def _reset() -> None:
        n_labels = len(tab.summaries().mld.label_names)
        ui.update_numeric("first_label", value=1, max=n_labels)
        ui.update_numeric("last_label", value=min(_USUAL_BARS, n_labels), max=n_labels)


def _serve_concurrence(tab: Tab) -> None:
    summaries, selected = tab.summaries, reactive.value(frozenset[int]())

    @reactive.effect(priority=1)
    @reactive.event(summaries)
    def _reset() -> None:
        selected.set(frozenset())

    def plot(kind: str, **options: Any) -> Any:
        return partial(summaries().mld.plot, kind, labels=sorted(selected()) or None, **options)

    def by_scumble() -> Any:
        return (
            summaries()
            .labels[["label", "count", "IRLbl", "SCUMBLE", "SCUMBLE_CV"]]
            .sort_values("SCUMBLE", ascending=False, kind="stable")
        )

    serve_table(tab, "concurrence_table", by_scumble, selected)
    serve_plot(tab, "concurrence", lambda: plot("concurrence"))
    serve_plot(
        tab, "dependence", lambda: plot("dependence", measure=tab.input.measure(), top=None if selected() else 20)
    )
    tab.on("concurrence_table_toggle")(lambda label: selected.set(selected() ^ {int(label)}))
    tab.on("unselect")(lambda _: selected.set(frozenset()))
    tab.output("interactions")(lambda: part("interactions", summaries()))

    @tab.output("selection")
    def _selection() -> Any:
        return button(f"Clear {counted(len(selected()), 'tick')}", "unselect") if selected() else None

    @tab.on("concurrence_report")
    def _save(format: str) -> None:
        report, path = summaries().concurrence, tab.new_folder() / f"concurrence.{'pdf' if format == 'pdf' else 'txt'}"

        def saved() -> bytes:
            with rendering.drawing():
                report.save(path)
            return path.read_bytes()

        tab.download(path.name, saved)

    @tab.on("report")
    def _report(_: str) -> None:
        mld = summaries().mld
        tab.download("report.html", lambda: mld.report().to_html().encode())

"""Buttons, plots and tables, each as its place on the page and the server's side of it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from shiny import reactive, ui

from pymldr.experiments.tables import csv
from pymldr.gui.tab import Tab
from pymldr.report import rendering

_PAGE = 20
_IMAGE_FORMATS = ("png", "svg", "pdf")
_MOST_CHOICES = 5000


def button(text: str, name: str, value: Any = "go", *, primary: bool = False, **attributes: Any) -> ui.Tag:
    """Sends `value` to ``tab.on(name)``."""
    look = f"btn btn-sm {'btn-primary' if primary else 'btn-outline-secondary'}"
    return ui.tags.button(text, type="button", class_=look, data_send=name, data_value=str(value), **attributes)


def panel(title: str, *content: Any, **attributes: Any) -> ui.Tag:
    return ui.div(ui.h3(title) if title else None, *content, class_="panel", **attributes)


def row(*content: Any) -> ui.Tag:
    return ui.div(*content, class_="controls")


def quiet(*content: Any) -> ui.Tag:
    return ui.p(*content, class_="quiet")


def part(name: str, *arguments: Any, **options: Any) -> ui.HTML:
    return ui.HTML(rendering.part(name, *arguments, **options))


def name_picker(name: str, label: str, names: Sequence[str], selected: Sequence[str] = ()) -> ui.Tag:
    """Gives positions in `names` to `picked`; a name may hold what a form would change, such as a line break."""
    wanted = set(selected)
    choices = {str(place): each for place, each in enumerate(names) if place < _MOST_CHOICES or each in wanted}
    chosen = [place for place, each in choices.items() if each in wanted]
    return ui.input_selectize(
        name,
        label,
        choices,
        selected=chosen,
        multiple=True,
        width="100%",
        options={"placeholder": "Type to search", "maxOptions": 100},
    )


def picked(positions: Sequence[str] | None, names: Sequence[str]) -> list[str]:
    return [names[int(place)] for place in positions or () if int(place) < len(names)]


def plot_panel(name: str, *controls: Any) -> ui.Tag:
    saving = [button(each.upper(), f"{name}_save", each) for each in _IMAGE_FORMATS]
    return panel(
        "",
        *controls,
        ui.output_ui(name, class_="plot"),
        ui.div(ui.span("Download", class_="quiet"), *saving, class_="saving"),
    )


def serve_plot(tab: Tab, name: str, drawing: Callable[[], Callable[[], Any]]) -> None:
    """`drawing` reads the inputs, and gives the function that draws."""

    @tab.output(name)
    def _show() -> Any:
        try:
            return part("picture", rendering.picture(drawing()))
        except (ValueError, MemoryError) as error:
            return quiet(str(error))

    @tab.on(f"{name}_save")
    def _save(format: str) -> None:
        draw = drawing()
        if format in _IMAGE_FORMATS:
            tab.download(f"{name.replace('_', '-')}.{format}", lambda: rendering.image(draw, format))


def table_panel(name: str, title: str, *more: Any) -> ui.Tag:
    search = ui.input_text(f"{name}_search", ui.span("Search", class_="visually-hidden"), placeholder="Search")
    return panel(title, row(search, button("Download CSV", f"{name}_save"), *more), ui.output_ui(name))


def serve_table(tab: Tab, name: str, frame: Callable[[], pd.DataFrame], selected: Any = None) -> None:
    """Sorted, searched and paged here, so that its size does not matter to the browser."""
    order, page = reactive.value[tuple[str, bool] | None](None), reactive.value(0)

    @reactive.calc
    def rows() -> pd.DataFrame:
        table = frame()
        texts = table.select_dtypes(exclude="number")
        for word in tab.input[f"{name}_search"]().split():
            matches = pd.DataFrame(
                {column: texts[column].str.contains(word, case=False, regex=False) for column in texts}
            )
            table, texts = table[matches.any(axis="columns")], texts[matches.any(axis="columns")]
        return table if (by := order()) is None else table.sort_values(by[0], ascending=by[1], kind="stable")

    @reactive.effect(priority=1)
    @reactive.event(tab.summaries, tab.input[f"{name}_search"], order)
    def _rewind() -> None:
        page.set(0)

    @tab.on(f"{name}_sort")
    def _sort(column: str) -> None:
        by, is_text = order(), not pd.api.types.is_numeric_dtype(frame()[column])
        order.set((column, not by[1] if by and by[0] == column else is_text))

    tab.on(f"{name}_page")(lambda number: page.set(max(0, int(number))))

    @tab.on(f"{name}_save")
    def _save(_: str) -> None:
        table = rows()
        tab.download(f"{name.removesuffix('_table')}.csv", lambda: csv(table).encode())

    @tab.output(name)
    def _show() -> Any:
        table, first = rows(), page() * _PAGE
        if not len(table):
            return quiet("Nothing matches." if len(frame()) else "There are none.")
        is_last = page() + 1 >= math.ceil(len(table) / _PAGE)
        paging = [
            button("Previous", f"{name}_page", page() - 1, disabled=not page()),
            button("Next", f"{name}_page", page() + 1, disabled=is_last),
        ]
        where = ui.span(f"{first + 1:,}–{min(first + _PAGE, len(table)):,} of {len(table):,}", class_="quiet")
        shown = part("table", table.iloc[first : first + _PAGE], name, order(), selected and selected())
        return ui.TagList(shown, ui.div(where, *paging * (len(table) > _PAGE), class_="saving"))

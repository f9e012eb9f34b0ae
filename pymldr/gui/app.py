"""The page, put together from its tabs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shiny import App, Inputs, Outputs, Session, ui

from pymldr.formats.limits import Limits
from pymldr.gui import explore, export, learn, opening, prepare
from pymldr.gui.sources import Files, bundled
from pymldr.gui.steps import Step
from pymldr.gui.tab import Tab
from pymldr.gui.widgets import button
from pymldr.report import rendering

_ASSETS = Path(__file__).parent / "assets"


@dataclass(frozen=True)
class Settings:
    start: Step | Files
    most_bytes: int
    limits: Limits | None


def create_app(settings: Settings) -> App:
    def serve(input: Inputs, output: Outputs, session: Session) -> None:
        start = settings.start
        tab = Tab(session, start if isinstance(start, Step) else bundled("emotions"))
        opening.serve(tab, start if isinstance(start, Files) else None, settings.most_bytes, settings.limits)
        explore.serve(tab)
        prepare.serve(tab)
        export.serve(tab, learn.serve(tab))
        _serve_heading(tab)

    return App(_page(), serve, static_assets={"/gui": _ASSETS, "/report": rendering.ASSETS})


def _page() -> Any:
    tabs = explore.tabs(opening.panel()) | {"Prepare": prepare.page(), "Learn": learn.page(), "Export": export.page()}
    page: Any = ui.page_navbar(
        *(ui.nav_panel(title, content) for title, content in tabs.items()),
        ui.head_content(
            ui.tags.link(rel="icon", href="data:,"),
            ui.tags.link(rel="stylesheet", href="report/parts.css"),
            ui.tags.link(rel="stylesheet", href="gui/page.css"),
            ui.tags.script(src="gui/page.js", defer=True),
        ),
        title="pymldr",
        id="tab",
        lang="en",
        header=ui.output_ui("heading"),
        navbar_options=ui.navbar_options(bg="#24466e", theme="dark", collapsible=False),
    )
    next(each for each in page.children if getattr(each, "name", "") == "body").add_class("pymldr gui")
    return page


def _serve_heading(tab: Tab) -> None:
    @tab.output("heading")
    def _show() -> Any:
        step = tab.step()
        last = (
            ui.div(ui.span(step.title, class_="quiet"), button("Undo", "undo"), class_="saving")
            if step.before
            else None
        )
        return ui.div(
            ui.div(ui.h1(step.mld.name), ui.p(step.summaries.inventory, id="inventory", class_="quiet")),
            last,
            class_="heading",
        )

    tab.on("undo")(lambda _: tab.adopt(tab.step().before or tab.step()))

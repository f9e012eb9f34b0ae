"""The page, put together from its parts."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shiny import App, Inputs, Outputs, Session, ui

from pymldr.formats.limits import Limits
from pymldr.gui.pages import explore, export, opening, review, split, tag, tidy, train
from pymldr.gui.tab import Tab
from pymldr.gui.widgets import button
from pymldr.gui.work.desk import Desk
from pymldr.gui.work.opening import Draft, bundled
from pymldr.gui.work.workflow import Workflow
from pymldr.report import rendering

_ASSETS = Path(__file__).parent / "assets"
_PAGES = {
    "Open": opening,
    "Explore": explore,
    "Tidy": tidy,
    "Split": split,
    "Review": review,
    "Train": train,
    "Tag": tag,
    "Export": export,
}
_STOPPED = (
    "This page has lost pymldr, which may have been stopped. Start it again and reload; files that you downloaded "
    "are safe."
)


@dataclass(frozen=True)
class Settings:
    start: Workflow | Draft
    most_bytes: int
    limits: Limits | None


def create_app(settings: Settings) -> App:
    def serve(input: Inputs, output: Outputs, session: Session) -> None:
        start = settings.start
        tab = Tab(session, Desk(start if isinstance(start, Workflow) else bundled("emotions"), settings.limits))
        opening.serve(tab, start if isinstance(start, Draft) else None, settings.most_bytes)
        tag.serve(tab, settings.most_bytes)
        for page in (explore, tidy, split, review, train, export):
            page.serve(tab)
        _serve_heading(tab)
        _serve_jobs(tab)

    return App(_page(), serve, static_assets={"/gui": _ASSETS, "/report": rendering.ASSETS})


def _page() -> Any:
    page: Any = ui.page_navbar(
        *(ui.nav_panel(title, each.page()) for title, each in _PAGES.items()),
        ui.head_content(
            ui.tags.link(rel="icon", href="data:,"),
            ui.tags.link(rel="stylesheet", href="report/parts.css"),
            ui.tags.link(rel="stylesheet", href="gui/page.css"),
            ui.tags.script(src="gui/page.js", defer=True),
        ),
        title="pymldr",
        id="tab",
        lang="en",
        header=[
            ui.busy_indicators.use(pulse=False),
            ui.div(_STOPPED, id="stopped", class_="alert alert-danger", role="alert", hidden=True),
            ui.output_ui("heading"),
            ui.output_ui("jobs"),
        ],
        navbar_options=ui.navbar_options(bg="#24466e", theme="dark", collapsible=False),
    )
    next(each for each in page.children if getattr(each, "name", "") == "body").add_class("pymldr gui")
    return page


def _serve_heading(tab: Tab) -> None:
    desk = tab.desk
    state = tab.watch(lambda: (len(desk.history) > 1, desk.has_work))

    @tab.output("heading")
    def _show() -> Any:
        work, (can_undo, has_work) = tab.work(), state()
        percent = work.holdout.percent
        outline = [work.stage.summaries.inventory, f"{percent} % test rows" if percent else "no test rows"]
        outline += [work.sampler.path.rpartition(".")[2]] if work.sampler else []
        last = ui.div(
            ui.span(work.title, class_="quiet", role="status"),
            button("Undo", "undo", data_repeats=True),
            class_="saving",
        )
        title = ui.div(ui.h1(work.name), ui.p(" · ".join(outline), id="inventory", class_="quiet"))
        return ui.div(title, last if can_undo else None, class_="heading", data_has_work=has_work)

    tab.on("undo")(lambda _: desk.undo())


def _serve_jobs(tab: Tab) -> None:
    jobs = tab.watch(
        lambda: [(lane, job.doing, job.done, job.total, job.started) for lane, job in tab.desk.jobs.items()]
    )

    def line(lane: str, doing: str, done: int, total: int, started: float) -> Any:
        age = time.monotonic() - started
        bar = ui.tags.progress(aria_label=doing, **({"value": done, "max": total} if total else {}))  # type: ignore[arg-type]
        words = ui.div(ui.span(f"{doing}…"), " ", ui.tags.time(data_age=f"{age:.1f}", class_="quiet"), bar)
        return ui.div(words, button("Cancel", "cancel", lane), class_="job", style=f"animation-delay: {0.4 - age:.2f}s")

    tab.output("jobs")(lambda: [line(*each) for each in jobs()])
    tab.on("cancel")(lambda sent: tab.desk.cancel(sent.value))

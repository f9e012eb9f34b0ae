"""The GUI with delicious in Chromium: the seconds from a click until a tab is whole, the first time that it opens."""

import shutil
import time
from collections.abc import Callable

from playwright.sync_api import sync_playwright

from benchmarks.harness import shared, verdict
from pymldr.gui import launch
from tests.gui.user import TABS, User


def timed(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def main() -> None:
    files = [shared(f"data/multilabel/delicious.{suffix}") for suffix in ("arff.gz", "xml")]
    with launch(open_browser=False, block=False) as gui, sync_playwright() as playwright:
        user = User(playwright.chromium.launch(executable_path=shutil.which("chromium")), gui.url, None).settled()
        idle = timed(user.settled)  # what it takes to see that nothing is happening
        times = {"Upload and Main": timed(lambda: user.upload(*files).sees("h1", "delicious").settled()) - idle}
        times |= {tab: timed(lambda tab=tab: user.go(tab)) - idle for tab in TABS[1:]}
        user.page.close()
    print(*(f"{name}: {seconds:.1f} s" for name, seconds in times.items()), sep="\n")
    verdict("The slowest tab", max(times.values()), at_most=3)


if __name__ == "__main__":
    main()

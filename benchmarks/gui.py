"""The GUI in Chromium with debian-needs: the seconds from a click until a page is whole, when it first opens."""

import shutil
import time
from collections.abc import Callable
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.harness import shared, verdict
from pymldr.gui import launch
from tests.gui.user import PAGES, VIEWS, User


def timed(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def main() -> None:
    with launch(open_browser=False, block=False) as gui, sync_playwright() as playwright:
        user = User(playwright.chromium.launch(executable_path=shutil.which("chromium")), gui.url, None).settled()
        user.page.set_default_timeout(900_000)
        idle = timed(user.settled)  # what it takes to see that nothing is happening

        def run(acts: dict[str, Callable[[], object]]) -> dict[str, float]:
            times = {name: timed(act) - idle for name, act in acts.items()}
            print(*(f"{name}: {seconds:.1f} s" for name, seconds in times.items()), sep="\n", flush=True)
            return times

        path = shared("data/text/debian-needs-train.csv.xz")
        run(
            {
                "The preview": lambda: user.upload(path).sees("#outline", "43,512 rows"),
                "Opening": partial(user.press, "Open"),
            }
        )
        quick = run({page: partial(user.go, page) for page in [*VIEWS, *PAGES[2:]]})
        user.go("Tidy").tick("tags_table", "libc6", "libgcc-s1")
        run({"A merge, with a new split": partial(user.press, "Merge or rename")})
        user.go("Train")
        run({"Training and the report": partial(user.press, "Train")})
        user.go("Tag").fill("title", "Python 3 bindings for a Qt library")
        quick |= run({"A typed row": lambda: user.press("Show its tags").sees("#typed", "python3")})
        user.go("Review")
        run({"The review": partial(user.press, "Look for wrong tags")})
        quick |= run({"A decision": lambda: user.keys("a").sees("#suggestion", "1 accepted")})
        assert user.troubles == []
        user.page.close()
    verdict("The slowest page, typed row or decision", max(quick.values()), at_most=3)


if __name__ == "__main__":
    main()

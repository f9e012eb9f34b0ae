import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pymldr.gui import launch
from tests.gui.user import User
from tests.support import require


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require(program, "Chromium")
    expect.set_options(timeout=40_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def gui():
    with launch(open_browser=False, block=False, max_upload_mb=1) as running:
        yield running


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a browser tab, which must never log an error or ask another server for anything."""
    users = []

    def open_tab(address):
        users.append(User(browser, address, tmp_path))
        return users[-1]

    yield open_tab
    for user in users:
        user.page.context.close()
    assert [trouble for user in users for trouble in user.troubles] == []


@pytest.fixture
def user(visit, gui):
    return visit(gui.url).settled()

"""Someone in front of the page."""

from playwright.sync_api import expect

PAGES = ["Open", "Explore", "Tidy", "Split", "Review", "Train", "Tag", "Export"]
VIEWS = ["Overview", "Findings", "Labels", "Labelsets", "Attributes", "Concurrence"]

_IS_SETTLED = """() => !document.querySelector("html.shiny-busy, .job")
  && !document.querySelector(".shiny-file-input-progress.active[style*=visible]")
  && ![...document.querySelectorAll(".shiny-html-output")].some(
    each => each.matches(".recalculating") && each.parentElement.checkVisibility())
  && document.querySelector("#inventory")"""


class User:
    def __init__(self, browser, address, folder, width=1366):
        self.page, self.folder, self.troubles = browser.new_page(viewport={"width": width, "height": 800}), folder, []
        self.page.set_default_timeout(90_000)
        self.page.on("console", lambda message: message.type == "error" and self.troubles.append(message.text))
        self.page.on("pageerror", lambda error: self.troubles.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.troubles.append(f"a dialog: {dialog.message}"), dialog.dismiss()))
        self.page.on(
            "request", lambda request: request.url.startswith((address, "data:")) or self.troubles.append(request.url)
        )
        self.page.goto(address)

    def settled(self):
        for _ in range(2):
            self.page.wait_for_timeout(150)
            self.page.wait_for_function(_IS_SETTLED)
        assert self.page.locator(".shiny-output-error").all_inner_texts() == []
        return self

    def go(self, tab):
        if tab in VIEWS:
            self.page.get_by_role("tab", name="Explore", exact=True).click()
        self.page.get_by_role("tab", name=tab, exact=True).click()
        return self.settled()

    def press(self, text):
        self.page.get_by_role("button", name=text, exact=True).click()
        return self.settled()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.settled()

    def reach(self, selector, back=False):
        """With the Tab key."""
        for _ in range(80):
            if self.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return self
            self.page.keyboard.press("Shift+Tab" if back else "Tab")
        raise AssertionError(f"the keyboard does not reach {selector}")

    def sees(self, selector, text):
        expect(self.page.locator(selector).last).to_contain_text(text)
        return self

    def tick(self, table, *names):
        for name in names:
            self.page.locator(f"#{table}").get_by_label(name, exact=True).check()
        return self.settled()

    def fill(self, label, value):
        """The field or list with this label, of those that show."""
        found = self.page.locator("label.field:visible").filter(has=self.page.get_by_text(label, exact=True)).first
        if found.locator("select").count():
            found.locator("select").select_option(str(value))
        else:
            found.locator("input, textarea").fill(str(value))
        return self

    def upload(self, *paths, to="upload"):
        self.page.set_input_files(f"#{to}", paths)
        return self.settled()

    def download(self, selector):
        self.settled()
        with self.page.expect_download() as started:
            self.page.click(selector)
        path = self.folder / "downloads" / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def column(self, table, place=0):
        return self.page.locator(f"#{table} tbody td:nth-child({place + 1})").all_inner_texts()

import re
import time

import pytest

from tests.support import ROOT

GAP = '<div style="height: 3000px"></div>'
(FORM,) = re.findall("(?s)<form.*?</form>", (ROOT / "docs/site-search.md").read_text("utf-8"))
"""The one that the manual gives a site's owner to paste."""


def is_chromium(tab):
    return tab.context.browser.browser_type.name == "chromium"


def needs_chromium(tab, reason):
    if not is_chromium(tab):
        pytest.skip(reason)


def wait_for(tab, ask, description):
    """Ask until the answer is true. A page that is left meanwhile gives an error for an answer."""
    from playwright.sync_api import Error

    deadline = time.monotonic() + 15
    while time.monotonic() < deadline:
        try:
            if answer := ask():
                return
        except Error as error:
            answer = error
        tab.wait_for_timeout(25)
    pytest.fail(f"never true: {description} (last: {answer})")


def until(tab, condition):
    """Playwright's own waiting needs scripts, and loses a page that Back restores."""
    session = is_chromium(tab) and tab.context.new_cdp_session(tab)

    def ask():
        if not session:
            return tab.evaluate(condition)
        return session.send("Runtime.evaluate", {"expression": condition})["result"].get("value")

    wait_for(tab, ask, condition)


def assert_comes_into_view(tab, selector):
    """A browser may scroll to its target after the page has loaded."""

    def is_in_view():
        box = tab.locator(selector).bounding_box()
        return box and 0 <= box["y"] < tab.viewport_size["height"]

    wait_for(tab, is_in_view, f"{selector} is in view")


def click_through(tab, selector):
    """Click, and wait for the next page. A click alone may end while the old one still shows."""
    with tab.expect_navigation():
        tab.click(selector)

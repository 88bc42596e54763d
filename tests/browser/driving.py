import time

import pytest

GAP = '<div style="height: 3000px"></div>'


def is_chromium(tab):
    return tab.context.browser.browser_type.name == "chromium"


def needs_chromium(tab, reason):
    if not is_chromium(tab):
        pytest.skip(reason)


def is_in_view(tab, selector):
    return 0 <= tab.locator(selector).bounding_box()["y"] < tab.viewport_size["height"]


def until(tab, condition):
    """Playwright's own waiting needs scripts, and loses a page that Back restores."""
    from playwright.sync_api import Error

    session = is_chromium(tab) and tab.context.new_cdp_session(tab)

    def holds():
        if session:
            return session.send("Runtime.evaluate", {"expression": condition})["result"].get(
                "value"
            )
        try:
            return tab.evaluate(condition)
        except Error:  # It is between two pages.
            return False

    deadline = time.monotonic() + 15
    while not holds():
        if time.monotonic() > deadline:
            pytest.fail(f"never true: {condition}")
        tab.wait_for_timeout(25)

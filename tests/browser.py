"""Opens reports in the Chromium on PATH, or in the one that ONDA_CHROMIUM names."""

import contextlib
import os
import shutil
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("ONDA_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


@contextlib.contextmanager
def open_page(path, width=360):
    """At a phone's width. Yields the page, and a list of its errors, dialogs and requests for other files."""
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        browser, address, problems = playwright.chromium.launch(executable_path=CHROMIUM), path.resolve().as_uri(), []
        page = browser.new_page(viewport={"width": width, "height": 740})
        for event in ("console", "pageerror"):
            page.on(event, lambda what: problems.append(str(what)))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda asked: asked.url == address or asked.url.startswith("data:") or problems.append(asked.url)
        )
        page.goto(address)
        yield page, problems
        browser.close()


def in_view(element):
    box, screen = element.bounding_box(), element.page.viewport_size
    return 0 <= box["x"] <= screen["width"] - box["width"] and -1 <= box["y"] <= screen["height"] - box["height"]


def problems_of(path):
    with open_page(path) as (page, problems):
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            problems.append("it scrolls sideways")
        problems += page.evaluate("[...document.images].filter(one => !one.naturalWidth).map(one => one.alt)")
        links = page.evaluate("[...document.links].map(one => one.href)")
        return problems + [link for link in links if not os.path.exists(url2pathname(urlsplit(link).path))]  # noqa: PTH110

"""Headless Chromium, which notes every request and every complaint of a page."""

import csv
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tools.chromium import find_chromium

_OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_OFFLINE)


@contextmanager
def opened(browser, file, **options):
    """Leaving it fails if the page asked for anything, or wrote to the console."""
    page, requests, complaints = browser.new_page(offline=True, **options), [], []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.on("console", lambda said: complaints.append(said.text))
    page.goto(file.as_uri())
    if options.get("java_script_enabled", True):
        assert not complaints, complaints
        page.wait_for_selector("html.drawn")
    yield page
    assert requests == [file.as_uri()], requests
    assert not complaints, complaints
    page.close()


def downloaded(register, button=".download"):
    """The file's name and its rows."""
    with register.page.expect_download() as download:
        register.locator(button).click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return download.value.suggested_filename, list(csv.DictReader(file))


def cells(table):
    """The texts of its body, without their small print."""
    return table.evaluate(
        """table => [...table.tBodies[0].rows].map(row => [...row.cells].map(
            cell => (cell.firstChild?.textContent ?? "").trim()))"""
    )

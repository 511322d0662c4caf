import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, Visitor, launch_chromium


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        if not chromium:
            pytest.skip("Chromium is not on the PATH or in FORMLINE_CHROMIUM")
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("saved")) as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    """A new visitor. Whatever they do, the page may ask no other host for anything."""
    person = Visitor(browser, server.url)
    yield person
    person.context.close()
    assert not [url for url in person.requests if not url.startswith((server.url, "blob:", "data:", "file:"))]

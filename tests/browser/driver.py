"""Starts the app and works it in Chromium as a user would. The page benchmark uses this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[2]

_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stMain] h1, [data-testid=stMain] iframe, [data-testid=stAlert]')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""


def launch_chromium(playwright):
    """Chromium from FORMLINE_CHROMIUM or the PATH, or None."""
    names = (os.environ.get("FORMLINE_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return path and playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


class Server:
    """The app on a free loopback port, with its own data folder."""

    def __init__(self, folder, *options):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder, self.options = folder, options

    def start(self):
        command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
        self.process = subprocess.Popen(
            [*command, f"--server.port={self.port}", *self.options],
            cwd=ROOT,
            env={**os.environ, "FORMLINE_DATA_DIR": str(self.folder)},
            stdout=subprocess.DEVNULL,
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(1200):
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                time.sleep(0.05)
        self.kill()
        raise TimeoutError("the app did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Visitor:
    """One person's browser tab."""

    def __init__(self, browser, url, size=(1366, 768), **options):
        self.context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        self.context.set_default_timeout(60_000)
        self.page, self.url, self.requests = self.context.new_page(), url, []
        self.context.on("request", lambda request: self.requests.append(request.url))

    def settle(self):
        """Wait until the script has run and stayed finished."""
        while True:
            self.page.wait_for_function(_IDLE)
            self.page.wait_for_timeout(250)
            if self.page.evaluate(_IDLE):
                break
        faults = self.page.get_by_test_id("stException")
        assert not faults.count(), faults.first.inner_text()
        return self

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def go(self, title):
        """Follow the navigation to a page."""
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        return self.settle()

    def click(self, name):
        self.page.get_by_test_id("stMain").locator("button, a, label, summary").filter(has_text=name).first.click()
        return self.settle()

    def select(self, label, option):
        """Pick an option in a select box or a multiselect."""
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).first.click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def upload(self, *files):
        """Give files to the page's first uploader, and wait for the run that reads them."""
        before = self.text()
        self.page.locator("input[type=file]").first.set_input_files([str(file) for file in files])
        self.page.wait_for_function(
            "old => document.querySelector('[data-testid=stMain]').innerText != old", arg=before
        )
        self.page.wait_for_timeout(600)
        return self.settle()

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def traces(self, key):
        """The traces that the chart of the finding `key` has drawn."""
        chart = self.page.locator(f".st-key-finding_{key} .js-plotly-plot")
        chart.locator(".main-svg").first.wait_for()
        return chart.evaluate(
            """plot => plot._fullData.map(t => ({
                name: t.name, meta: t.meta, text: t.text, x: Array.from(t.x ?? []), y: Array.from(t.y ?? [])}))"""
        )

    def download(self, button):
        """The path of the file that clicking the locator `button` saves."""
        with self.page.expect_download() as saved:
            button.click()
        return saved.value.path()

"""Starts the app and works it in Chromium as a user would. The page benchmark uses this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from copy import copy
from pathlib import Path

ROOT = Path(__file__).parents[2]

# Notes when the user last acted, when the page last asked for a run, and when the server or the page last stirred.
_WATCH = """{
    const seen = (window.lastSeen = {acted: 0, asked: 0, answered: 0, stirred: 0});
    const note = (what) => () => { seen[what] = performance.now() };
    for (const kind of ['pointerup', 'keydown', 'input', 'focusout']) addEventListener(kind, note('acted'), true);
    new MutationObserver(note('stirred')).observe(document, {childList: true, subtree: true});
    const send = WebSocket.prototype.send, answered = note('answered'), RERUN = 0x5a;  // BackMsg's field 11
    WebSocket.prototype.send = function (bytes) {
        this.addEventListener('message', answered);
        if (bytes[0] === RERUN) seen.asked = performance.now();
        send.call(this, bytes);
    };
}"""
# Some widgets wait 200 ms before they ask for a run, so an act that has asked for none is given that long.
_SETTLED = """() => {
    const {acted, asked, answered, stirred} = window.lastSeen, now = performance.now();
    const idle = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
        && document.querySelector('[data-testid=stMain] h1, [data-testid=stMain] iframe, [data-testid=stAlert]')
        && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
        && answered > asked && (asked > acted || now - acted > 250) && now - Math.max(answered, stirred) > 80;
    window.idleChecks = idle ? (window.idleChecks ?? 0) + 1 : 0;
    if (window.idleChecks < 3) return false;
    window.idleChecks = 0;
    return true;
}"""
# What the browser's Forward button does, which Streamlit follows without starting a new session.
_TURN_TO = """name => {
    history.pushState({}, '', `/${name}${location.search}`);
    dispatchEvent(new PopStateEvent('popstate'));
}"""


def launch_chromium(playwright):
    """Chromium from FORMLINE_CHROMIUM or the PATH, or None."""
    names = (os.environ.get("FORMLINE_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return path and playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


class Server:
    """The app on a free loopback port, with its own data folder. `by_command` starts it as `formline` does."""

    def __init__(self, folder, *options, by_command=False, script="app.py"):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder, self.options, self.by_command, self.script = folder, options, by_command, script

    def start(self):
        command = [sys.executable, "-m", "streamlit", "run", str(self.script)]
        if self.by_command:
            command = [sys.executable, "-c", "import modelling.launcher as launcher; launcher.main()"]
        self.process = subprocess.Popen(
            [*command, "--server.headless=true", f"--server.port={self.port}", *self.options],
            cwd=ROOT,
            env={**os.environ, "FORMLINE_DATA_DIR": str(self.folder), "PYTHONPATH": str(ROOT)},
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

    @property
    def private_link(self):
        """What to `open` to be shown the recent analyses. The key exists once the server has had a visitor."""
        return f"?key={(Path(self.folder) / 'key').read_text()}"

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
        viewport = {"width": size[0], "height": size[1]}
        self.context = browser.new_context(viewport=viewport, **{"reduced_motion": "reduce", **options})
        self.context.set_default_timeout(60_000)
        self.context.add_init_script(_WATCH)
        self.page, self.url, self.requests = self.context.new_page(), url, []
        self.context.on("request", lambda request: self.requests.append(request.url))

    def settle(self):
        """Wait until the script has run and stayed finished."""
        self.page.wait_for_function(_SETTLED, polling=20)
        faults = self.page.get_by_test_id("stException")
        assert not faults.count(), faults.first.inner_text()
        return self

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def go(self, title):
        """Follow the menu to a page. One that the menu hides is reached by its address, in the same session."""
        link = self.page.get_by_test_id("stSidebarNavLink").filter(has=self.page.get_by_text(title, exact=True))
        if link.count() and link.first.is_visible():
            link.first.click()
        else:
            name = title.lower().replace(" ", "_")
            assert (ROOT / "pages" / f"{name}.py").exists(), f"The menu has no '{title}'. Give the page's file name."
            self.page.evaluate(_TURN_TO, name)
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
        if box.count() and box.get_attribute("aria-expanded") == "true":  # on a closed box, Escape clears the choice
            self.page.keyboard.press("Escape")
        return self.settle()

    def upload(self, *files):
        """Give files to the page's first uploader, and wait for the run that reads them."""
        before = self.page.evaluate("lastSeen.asked")
        self.page.locator("input[type=file]").first.set_input_files([str(file) for file in files])
        self.page.wait_for_function("before => lastSeen.asked > before", arg=before, polling=20)
        return self.settle()

    def new_tab(self, address):
        """Another tab of the same browser."""
        other = copy(self)
        other.page = self.context.new_page()
        other.page.goto(address)
        return other.settle()

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def headlines(self):
        """The cards' headlines, on the Debrief page."""
        return [box.input_value() for box in self.page.get_by_label("Headline of card").all()]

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

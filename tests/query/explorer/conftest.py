import os
import re
import shutil
import signal
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from templates import template

from support import NOUNS, invented_sentences, load, start
from wordstill import db, distil

HOSTILE = ["<b>otter</b>", '=cmd|"x"', "a/../b?c#d&e"]
QUIET = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# No emulated GPU, no pages for the browser's own toolbar, and no new process for each page.
LIGHT = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-site-isolation-trials",
    "--disable-features=InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,RenderDocument,"
    # This list replaces Playwright's, so it repeats what matters there.
    "AimEnabled,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,"
    "PreconnectToSearch,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose",
]

expect.set_options(timeout=30_000)


@template
def filled(store, tiny_model):
    """The default space `main`, a second one, and one whose words are markup."""
    trap = 'An otter 🦦 wrote <script>document.title = "run"</script> & "left" one heron there.'
    load(store, {"<i>River</i>": [trap, *invented_sentences(12)], "Long": invented_sentences(130, seed=1)})
    db.add_space(store, "odd <u>", {"otter": [1, 0], **{word: [1, n] for n, word in enumerate(HOSTILE, 1)}})
    distil.baseline(store, "counts", name="counted", words=NOUNS)
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS, strategy="random", n=60), name="main")
    return store


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed.")
    assert program
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=QUIET + LIGHT) as opened,
    ):
        yield opened


class Explorer:
    """`query serve` and its visitors. `faults` has their errors, and their requests to other hosts."""

    def __init__(self, browser, url, contexts):
        self.browser, self.url, self.contexts = browser, url, contexts
        self.server, self.port, self.faults = None, 0, []

    def start(self, *options):
        self.server = start("query", "serve", "--port", self.port, *options, db=self.url)
        printed = re.search(r"(http://127.0.0.1:(\d+)/)\?token=(\S+)", self.server.stderr.readline())
        self.link, self.address, self.port, self.token = printed.group(0, 1, 2, 3)
        return self

    def stop(self):
        self.server.send_signal(signal.SIGINT)
        assert (self.server.communicate()[1], self.server.returncode) == ("", 0)

    def visit(self, path):
        """Open a page in a browser of its own."""
        page = self.contexts.enter_context(self.browser.new_context(base_url=self.address)).new_page()
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", self.faults.append)
        page.on("request", lambda sent: self.address not in sent.url and self.faults.append(sent.url))
        page.context.request.get(self.link, max_redirects=0)
        page.goto(path)
        return page


@pytest.fixture
def explorer(browser, url):
    """Every test also checks that the consoles stay clean, and that no other host is asked for anything."""
    with ExitStack() as stack:
        own = Explorer(browser, url, stack)
        stack.callback(own.stop)
        yield own
        assert own.faults == []

"""A real JupyterLab on loopback, in headless Chromium. The browser test and the slider benchmark share it."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from .notebooks import NOTEBOOKS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_FLAGS = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-swiftshader",  # WebGL without a GPU
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Lab:
    def __init__(self, page, url, token):
        self.page, self._url, self._token, self.outside_requests = page, url, token, []
        page.route(lambda address: not address.startswith(url), self._refuse)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def command(self, name, **arguments):
        self.page.evaluate("([name, args]) => jupyterapp.commands.execute(name, args).then(() => 0)", [name, arguments])

    def run(self, notebook):
        """Open a notebook, run every cell, and return its explorers."""
        self.page.goto(f"{self._url}/lab/workspaces/{notebook[:2]}/tree/{notebook}?token={self._token}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'", timeout=90_000
        )
        self.page.set_default_timeout(180_000)
        self.command("notebook:run-all-cells")
        explorers = self.page.locator(".poseinv-explorer")
        for explorer in explorers.all():
            explorer.locator(".js-plotly-plot .main-svg").first.wait_for(state="attached")
        return explorers


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def open_page():
    """A browser page at the width of a laptop."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        yield browser.new_page(viewport={"width": 1280, "height": 800})


@contextmanager
def open_lab():
    """Serve a copy of the notebooks, with settings of its own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex()
    with TemporaryDirectory() as home:
        course = shutil.copytree(NOTEBOOKS[0].parent, Path(home, "course"))
        settings = Path(home, "config/lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings")
        settings.parent.mkdir(parents=True)
        settings.write_text('{"windowingMode": "none"}')  # so that cells below the fold exist
        command = [sys.executable, "-m", "jupyterlab", f"--config={course / 'jupyter_config.json'}", "--no-browser"]
        command += ["--ip=127.0.0.1", f"--port={port}", "--allow-root", "--expose-app-in-browser", "--log-level=ERROR"]
        own = {"JUPYTER_CONFIG_DIR": f"{home}/config", "JUPYTER_RUNTIME_DIR": f"{home}/run", "JUPYTER_TOKEN": token}
        server = subprocess.Popen(command, cwd=course, env=os.environ | own, stderr=subprocess.DEVNULL)
        try:
            deadline = time.monotonic() + 60
            while not _listening(port):
                assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.2)
            with open_page() as page:
                yield Lab(page, f"http://127.0.0.1:{port}", token)
        finally:
            server.terminate()
            server.wait(60)

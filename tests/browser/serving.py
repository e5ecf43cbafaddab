"""Starting a Streamlit server and a Chromium, for the browser tests and the player's benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import psutil

APP = Path(__file__).resolve().parents[2] / "app.py"
PATIENCE = 60


@contextmanager
def served(script, folder, port=0):
    """Gives the base URL of `streamlit run script`, started in `folder`, which also gets its log."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    url, log = f"http://localhost:{port}", folder / "log.txt"
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    command += ["--server.headless=true"]
    if script != APP:  # the app's own configuration must see to these
        command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    with log.open("w") as output:
        process = psutil.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
    try:
        _await_health(url, process, log)
        yield url
    finally:
        if process.poll() is None:
            family = [*process.children(recursive=True), process]
            process.terminate()
            for straggler in psutil.wait_procs(family, timeout=5)[1]:
                straggler.kill()


def _await_health(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.2)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


def chromium(playwright):
    """The system's Chromium, or else Playwright's own. FileNotFoundError if there is neither."""
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path and not Path(playwright.chromium.executable_path).exists():
        raise FileNotFoundError("No Chromium: run `playwright install chromium`.")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return playwright.chromium.launch(executable_path=path, args=["--no-sandbox"] if as_root else [])

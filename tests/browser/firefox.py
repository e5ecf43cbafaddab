"""Drives the system's Firefox through its Marionette protocol, since Playwright drives only its own build."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from reduction_lab.tests.browser.serving import PATIENCE

PREFERENCES = {"marionette.port": 0, "network.proxy.type": 0}
"""Firefox picks a free port, and writes it into the profile."""


def eventually(ask):
    """The first answer that is not empty."""
    deadline = time.monotonic() + PATIENCE
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return answer


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._receive()  # its greeting
        self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def find(self, selector, text=""):
        """Waits for an element with this text in it, and gives its id."""
        script = "return [...document.querySelectorAll(arguments[0])].find((each) => "
        script += "each.textContent.includes(arguments[1]))"
        (found,) = eventually(
            lambda: self.send("ExecuteScript", script=script, args=[selector, text])
        ).values()
        return found

    def click(self, selector, text=""):
        self.send("ElementClick", id=self.find(selector, text))

    def type(self, selector, keys):
        self.send("ElementSendKeys", id=self.find(selector), text=keys)


@contextmanager
def firefox(program, profile):
    lines = (f"user_pref({json.dumps(name)}, {value});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", str(profile)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        port_file = profile / "MarionetteActivePort"
        port = int(eventually(lambda: port_file.exists() and port_file.read_text(encoding="utf-8")))
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as line, line.makefile("rwb") as stream:
            yield Firefox(stream)
    finally:
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()

"""A real server on loopback, and visitors who speak Streamlit's websocket protocol as a browser does."""

import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

PATIENCE = 120


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, log, **popen):
    """Run `command serve`, writing to the file `log`, until it says that it is up. Gives process and port."""
    port = free_port()
    with log.open("w") as output:
        words = [*command, "serve", "--port", str(port)]
        process = psutil.Popen(words, stdout=output, stderr=subprocess.STDOUT, cwd=log.parent, **popen)
    try:
        deadline = time.monotonic() + PATIENCE
        while "Ctrl-C" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield process, port
    finally:
        if process.poll() is None:
            family = [process, *process.children(recursive=True)]
            process.terminate()
            for straggler in psutil.wait_procs(family, timeout=10)[1]:
                straggler.kill()


@dataclass
class Screen:
    """The elements of one finished run of a page."""

    elements: list

    def of(self, kind):
        return [getattr(e, kind) for e in self.elements if e.WhichOneof("type") == kind]

    @property
    def exceptions(self):
        return [f"{e.type}: {e.message}" for e in self.of("exception")]

    @property
    def errors(self):
        return [alert.body for alert in self.of("alert") if alert.format == Alert.ERROR]

    def shows(self, text):
        return any(text.encode() in element.SerializeToString() for element in self.elements)


class Visitor:
    def __init__(self, port, headers=None):
        self._connection = connect(
            f"ws://127.0.0.1:{port}/_stcore/stream",
            subprotocols=["streamlit"],
            additional_headers=headers,
            proxy=None,
            max_size=None,
            open_timeout=PATIENCE,
            ping_interval=None,
        )
        self._request = BackMsg()
        self.pages = []

    def __enter__(self):
        self._socket = self._connection.__enter__()
        return self

    def __exit__(self, *details):
        self._connection.__exit__(*details)

    def open(self, page="", query=""):
        self._request = BackMsg(rerun_script={"page_name": page, "query_string": query})
        return self._run()

    def change(self, widget, **value):
        """Set a widget of the last screen, as in `change(box, string_value="8")`."""
        states = self._request.rerun_script.widget_states.widgets
        kept = [state for state in states if state.id != widget.id]
        del states[:]
        states.extend(kept)
        states.add(id=widget.id, **value)
        return self._run()

    def _run(self):
        self._socket.send(self._request.SerializeToString())
        elements = {}
        while True:
            message = ForwardMsg.FromString(self._socket.recv(PATIENCE))
            match message.WhichOneof("type"):
                case "new_session":
                    elements.clear()
                case "navigation":
                    self.pages = [page.url_pathname for page in message.navigation.app_pages]
                case "page_info_changed":
                    self._request.rerun_script.query_string = message.page_info_changed.query_string
                case "delta" if message.delta.HasField("new_element"):
                    elements[tuple(message.metadata.delta_path)] = message.delta.new_element
                case "script_finished" if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return Screen(list(elements.values()))

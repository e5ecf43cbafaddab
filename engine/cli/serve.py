"""`reduction-lab serve`: the app, on this machine alone unless --host says otherwise."""

import argparse
import errno
import ipaddress
import os
import runpy
import signal
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path
from urllib.parse import quote

import psutil

from ..core.errors import InputError
from .output import say, show, styled

APP = Path(__file__).resolve().parents[2] / "app.py"
USUAL_PORTS = range(8501, 8601)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="P", help="default: the first free one from 8501")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on; 0.0.0.0 lets other machines connect (default: this machine only)",
    )
    parser.add_argument(
        "--allow-own-kernels",
        action="store_true",
        help="let visitors from other machines compile and run their own code on this one",
    )
    parser.add_argument(
        "--task",
        action="append",
        default=[],
        metavar="TASK.toml",
        help="add a task of `grade` to the Workshop as an exercise; may be repeated",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def main(args: argparse.Namespace) -> int:
    host = _address(args.host)
    links = _serve_tasks(args.task) if args.task else []
    port = _free_port(host, args.port)
    if args.allow_own_kernels:
        os.environ["REDUCTION_LAB_ALLOW_OWN_KERNELS"] = "1"
    browse = not args.no_browser and sys.stdout.isatty() and _has_screen()
    threading.Thread(target=_announce, args=(host, port, browse, links), daemon=True).start()
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))  # the usual way to stop it, and no failure
    # In this very process, so that whatever signal ends the command ends the server.
    sys.argv = ["streamlit", "run", str(APP), *streamlit_flags(host, port)]
    runpy.run_module("streamlit", run_name="__main__")
    return 0


def _serve_tasks(files: list[str]) -> list[str]:
    """Add the tasks to the Workshop, and return the path of each one's page."""
    from ..teaching.workshop.served import serve

    return [f"/workshop?stop={quote(name)}" for name in serve(files)]


def streamlit_flags(host: str, port: int) -> list[str]:
    """Our settings as flags, which outrank the Streamlit settings that a user made for other apps."""
    settings = {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": "",
        "server.headless": "true",
        "server.fileWatcherType": "none",
        "browser.gatherUsageStats": "false",
        # A full garbage collection after every rerun would be four fifths of the server's work.
        "runner.postScriptGC": "false",
        "logger.level": "warning",
        "logger.enableRich": "false",
        # Streamlit's own greeting asks a web service for this machine's public address.
        "logger.hideWelcomeMessage": "true",
    }
    return [f"--{name}={value}" for name, value in settings.items()]


def _address(host: str) -> str:
    """The numeric address that a host name stands for, IPv4 if it has both."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(
            f"--host {host!r} is not an address. Use 127.0.0.1 for this machine only, or 0.0.0.0 for all."
        ) from None
    return str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0])


def _free_port(host: str, wanted: int | None) -> int:
    if wanted is not None and not 1 <= wanted <= 65535:
        raise InputError(f"--port must be from 1 to 65535, not {wanted}.")
    for port in USUAL_PORTS if wanted is None else [wanted]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            if error.errno == errno.EACCES and wanted is not None:
                raise InputError(f"You may not use port {port}. Choose one from 1024 up.") from None
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise InputError(
                    f"Cannot listen on {host}: it must be an address of this machine. "
                    "Use 127.0.0.1 for this machine only, or 0.0.0.0 for all."
                ) from None
        else:
            return port
    if wanted is None:
        raise InputError(f"Ports {USUAL_PORTS[0]} to {USUAL_PORTS[-1]} are all in use. Give another --port.")
    raise InputError(f"Port {wanted} is in use. Give another --port, or leave it out to take a free one.")


def _has_screen() -> bool:
    """Whether there is a screen. Without one, Python would open a text-mode browser over our output."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _announce(host: str, port: int, browse: bool, tasks: list[str]) -> None:
    address = ipaddress.ip_address(host)
    here = ("::1" if address.version == 6 else "127.0.0.1") if address.is_unspecified else host
    while not _listening(here, port):
        time.sleep(0.1)
    url = _url("localhost" if here == "127.0.0.1" else here, port)
    show(styled("Reduction Lab is at ") + styled(url, "bold cyan"), wrap=False)
    for link in tasks:
        show(styled("Your task is at ") + styled(url + link, "bold cyan"), wrap=False)
    if address.is_unspecified:
        for other in _network_addresses():
            show(styled("From other machines: ") + styled(_url(other, port), "bold cyan"), wrap=False)
    if not address.is_loopback:
        allowed = os.environ.get("REDUCTION_LAB_ALLOW_OWN_KERNELS") == "1"
        say(
            "Anyone who can reach this port can compile and run kernels on this machine."
            if allowed
            else "'Your kernel' is off, since others can reach this server. --allow-own-kernels turns it on."
        )
        if tasks and not allowed:
            say("Until then, nobody can type an answer to your task.")
    say("Press Ctrl-C to stop.")
    if browse:
        webbrowser.open(url + "".join(tasks[:1]))


def _listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def _network_addresses() -> list[str]:
    cards = psutil.net_if_addrs().values()
    addresses = (each.address for card in cards for each in card if each.family == socket.AF_INET)
    return [a for a in addresses if not (ipaddress.ip_address(a).is_loopback or a.startswith("169.254."))]


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

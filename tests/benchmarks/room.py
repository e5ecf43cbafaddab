"""A room of visitors changes Explore's settings on one real server, whose workers are killed midway.

    python tests/benchmarks/room.py [--clients 30] [--seconds 300]

The wait is from sending a change to the end of the page's run. It needs the package installed.
"""

import argparse
import contextlib
import random
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from reduction_lab.engine.backends import gpu
from reduction_lab.tests.server.jobs.visitor import Visitor, serving

PAUSE = (2.0, 10.0)
"""Seconds that a visitor looks at a result before the next change."""
SIZES = (64, 100, 256, 1000, 4096, 20_000)
HUGE = 2**22


@dataclass
class Tally:
    waits: list = field(default_factory=list)
    huge_waits: list = field(default_factory=list)
    dropped: list = field(default_factory=list)
    faults: list = field(default_factory=list)


def change_something(visitor, screen, chance):
    """Half of the sizes are anyone's own, so that the cache cannot hold every answer."""
    widgets = {w.label: w for kind in ("selectbox", "text_input") for w in screen.of(kind)}
    label = chance.choice(["Array size", "Array size", "Block size", "Algorithm", "Algorithm", "Type"])
    if label == "Array size":
        value = str(chance.choice(SIZES) if chance.random() < 0.5 else chance.randint(1, 20_000))
    else:
        value = chance.choice([o for o in widgets[label].options if not o.isdigit() or int(o) >= 32])
    return visitor.change(widgets[label], string_value=value)


def visit(port, number, until, tally):
    """Visitor 0 asks for nothing but the largest runs."""
    chance = random.Random(number)
    try:
        time.sleep(chance.uniform(0, PAUSE[1]))
        with Visitor(port) as visitor:
            screen = visitor.open(query="block=256" if number == 0 else "")
            while time.monotonic() + (pause := chance.uniform(*PAUSE)) < until:
                time.sleep(pause)
                start = time.monotonic()
                if number == 0:
                    size = next(w for w in screen.of("text_input") if w.label == "Array size")
                    screen = visitor.change(size, string_value=str(HUGE - chance.randrange(10_000)))
                else:
                    screen = change_something(visitor, screen, chance)
                (tally.waits if number else tally.huge_waits).append(time.monotonic() - start)
                tally.faults += screen.exceptions + screen.errors
                if not screen.shows("rl-result"):
                    tally.faults.append("a run ended with no result on the page")
    except Exception as error:
        tally.dropped.append(f"visitor {number}: {error!r}")


def megabytes(processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


def watch(server, seconds):
    """Samples memory every second, and kills the server's own workers halfway."""
    samples, killed, start = [], None, time.monotonic()
    while (now := time.monotonic() - start) < seconds:
        workers = server.children(recursive=True)
        samples.append((megabytes([server]), megabytes(workers)))
        if killed is None and now > seconds / 2:
            killed = len(workers)
            for worker in workers:
                with contextlib.suppress(psutil.Error):
                    worker.kill()
        time.sleep(1)
    return np.array(samples), killed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=300)
    args = parser.parse_args()

    tally = Tally()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "server.log"
        with serving([sys.executable, "-m", "reduction_lab.engine.cli"], log) as (server, port):
            with Visitor(port) as teacher:
                teacher.open()
            until = time.monotonic() + args.seconds
            visits = [
                threading.Thread(target=visit, args=(port, n, until, tally)) for n in range(args.clients)
            ]
            for each in visits:
                each.start()
            memory, killed = watch(server, args.seconds)
            for each in visits:
                each.join()
            server_cpu = sum(server.cpu_times()[:2])
        output = log.read_text()

    device = gpu.find_device()
    origin = "the CPU model" if isinstance(device, gpu.Absent) else device.name
    median, high = np.percentile(tally.waits, [50, 95])
    print(f"{args.clients} clients for {args.seconds} s on {origin}, {psutil.cpu_count()} cores")
    print(f"{len(tally.waits)} changes: median wait {median:.2f} s, 95th percentile {high:.2f} s, ", end="")
    print(f"longest {max(tally.waits):.2f} s; the server itself used {server_cpu:.0f} s of CPU")
    if tally.huge_waits:
        print(f"{len(tally.huge_waits)} runs of 2^22 beside them: median {np.median(tally.huge_waits):.1f} s")
    for name, column in zip(("server", "workers"), memory.T, strict=True):
        fifths = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(column, 5))
        print(f"{name}: median MB in each fifth of the time {fifths}; peak {column.max():.0f}")
    print(f"workers killed {killed}, clients dropped {len(tally.dropped)}, ", end="")
    print(f"errors on pages {len(tally.faults)}, tracebacks in the log {output.count('Traceback')}")
    problems = [*tally.dropped, *sorted(set(tally.faults)), *[output[-3000:]] * ("Traceback" in output)]
    print(*problems, sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())

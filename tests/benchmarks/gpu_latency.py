"""From a changed setting to a run's steps, on a GPU, beside an older commit. Needs a GPU.

    python tests/benchmarks/gpu_latency.py [COMMIT or FOLDER]

Each version runs in a process of its own, and they take turns, a case each. The time covers making the data,
the reference, both launches, the CPU model's part, the steps and the comparison of the answer.
"""

import os
import statistics
import subprocess
import sys
from contextlib import ExitStack

from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.tests.benchmarks.older import RELEASED, ROOT, checked_out

SIZES = (2**10, 2**16, 2**20)
REPEATS = 5

# It uses only what every version has. Each run has another size and other data.
TIMER = """
import sys, time
from reduction_lab.engine import run
for line in sys.stdin:
    name, n, seed = line.split()
    start = time.perf_counter()
    report = run(name, int(n), 256, seed=int(seed), backend="gpu")
    assert report.story.steps and report.correct
    print(time.perf_counter() - start, flush=True)
"""


def timer(folder):
    environment = {**os.environ, "PYTHONPATH": f"{folder.parent}{os.pathsep}{os.getenv('PYTHONPATH', '')}"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-P", "-c", TIMER], env=environment, **pipes)


def median_ms(process, name, n):
    """The first run is a warm-up."""
    seconds = []
    for seed in range(REPEATS + 1):
        print(name, n - 4 * seed, seed, file=process.stdin, flush=True)
        seconds.append(float(process.stdout.readline()))
    return 1000 * statistics.median(seconds[1:])


def main(older=RELEASED):
    with ExitStack() as stack:
        folders = [stack.enter_context(checked_out(version)) for version in (older, ROOT)]
        timers = [stack.enter_context(timer(folder)) for folder in folders]
        print(f"float32, blocks of 256. Milliseconds before / now, median of {REPEATS}.\n")
        print("| algorithm |", *(f"2^{n.bit_length() - 1} values |" for n in SIZES))
        print("|---|" + "--:|" * len(SIZES))
        for name in [name for name, each in CATALOGUE.items() if not each.problem] + ["softmax"]:
            cells = (" / ".join(f"{median_ms(each, name, n):.0f}" for each in timers) for n in SIZES)
            print(f"| `{name}` |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

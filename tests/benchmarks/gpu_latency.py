"""From a changed setting to a finished trace and its steps, on a GPU. Needs one.

python tests/benchmarks/gpu_latency.py
"""

import os
import statistics
import time

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.kernels import CATALOGUE

BLOCK = 256
SIZES = (2**10, 2**16, 2**20)
REPEATS = 5


def seconds(name, n, seed=0):
    values = n // explore.DEFAULT_WIDTH if CATALOGUE[name].vectors else n
    start = time.perf_counter()
    report = explore.run(name, values, BLOCK, seed=seed, backend="gpu")
    traced = time.perf_counter()
    assert report.story.steps and report.correct
    return traced - start, time.perf_counter() - start


def median_ms(name, n):
    """Each run has another size and other data."""
    runs = [seconds(name, n - 4 * seed, seed) for seed in range(REPEATS)]
    return " / ".join(f"{1000 * statistics.median(column):.0f}" for column in zip(*runs, strict=True))


def main():
    # With the driver's disk cache, only the first run ever would assemble anything.
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    start = time.perf_counter()
    device = gpu.find_device()
    if isinstance(device, gpu.Absent):
        raise SystemExit(device.reason)
    print(f"{device.name}: the worker started in {time.perf_counter() - start:.2f} s.")
    explore.run("sequential", 64, 64, "int64", backend="gpu")
    print(f"float32 sum, blocks of {BLOCK}. Milliseconds to the trace / to its steps, median of {REPEATS}.\n")
    print("| algorithm | first use |", *(f"2^{n.bit_length() - 1} values |" for n in SIZES))
    print("|---|" + "--:|" * (1 + len(SIZES)))
    for name in CATALOGUE:
        first = " / ".join(f"{1000 * part:.0f}" for part in seconds(name, SIZES[0]))
        print(f"| `{name}` | {first} |", *(f"{median_ms(name, n)} |" for n in SIZES), flush=True)


if __name__ == "__main__":
    main()

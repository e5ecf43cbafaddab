"""Paste to diagnosis with a warm worker. Run: python tests/benchmarks/paste_to_diagnosis.py

Each text is new to every cache. The time covers reading, compiling, recognising the problem, every run on
the CPU model, and the findings. Each kernel is timed with n and the block given, and with nothing given.
"""

import json
import statistics
import sys
import time
import tomllib
import uuid
from itertools import product
from pathlib import Path

from reduction_lab.engine import check

CASES = Path(__file__).parents[1] / "cases"
TARGET_SECONDS = 1.0
ROUNDS = 3
KERNELS = {
    kernel: json.loads(kernel.with_suffix(".json").read_text(encoding="utf-8"))
    for kernel in (*CASES.glob("*.cu"), *CASES.glob("*.py"))
}
for entry in tomllib.loads((CASES / "problems" / "cases.toml").read_text(encoding="utf-8"))["case"]:
    words = entry["args"].split()
    if entry["verdict"] == ["correct"]:  # which take the most runs
        KERNELS.setdefault(CASES / "problems" / entry["file"], {"n": words[1], "block": words[3]})


def seconds(kernel, given):
    settings = {name: KERNELS[kernel][name] for name in given}
    mark = "#" if kernel.suffix == ".py" else "#define NEW_"
    text = f"{kernel.read_text(encoding='utf-8')}\n{mark}{uuid.uuid4().hex}\n"
    started = time.perf_counter()
    assert check(text, backend="model", seconds=60, **settings).to_json()["checked"] == "all"
    return time.perf_counter() - started


def main():
    worst = 0.0
    for (language, suffix), given in product((("CUDA C++", ".cu"), ("Numba", ".py")), (("n", "block"), ())):
        kernels = sorted(kernel for kernel in KERNELS if kernel.suffix == suffix)
        first = seconds(kernels[0], given)
        times = {
            kernel.stem: statistics.median(seconds(kernel, given) for _ in range(ROUNDS))
            for kernel in kernels
        }
        slowest = max(times, key=times.get)
        worst = max(worst, statistics.median(times.values()))
        print(
            f"{language}, given {' and '.join(given) or 'nothing'}: first {first:.2f} s; "
            f"warm, median of {len(times)} cases "
            f"{statistics.median(times.values()):.2f} s, slowest {times[slowest]:.2f} s ({slowest})"
        )
    print(f"A typical case takes {worst / TARGET_SECONDS:.2f} of the target, {TARGET_SECONDS:g} s.")
    return int(worst > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())

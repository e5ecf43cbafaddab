"""From a finding to a fix, with a warm worker. Run: python tests/benchmarks/time_to_fix.py [PART OF A NAME]

Each text is new to every cache. Both times include the first check, which finds the fault.
"""

import statistics
import sys
import time
import uuid

from reduction_lab.engine.own.fix.offer import find_fix, find_fix_at_launch
from reduction_lab.tests.own.fix.faulty import FAULTY

TARGET_SECONDS = 5.0


def timed(call, name):
    source, settings = FAULTY[name]
    mark = "#" if settings["filename"].endswith(".py") else "#define NEW_"
    started = time.perf_counter()
    fix_result = call(f"{source}\n{mark}{uuid.uuid4().hex}\n", backend="model", **settings)
    return fix_result, time.perf_counter() - started


def main():
    names = [name for name in FAULTY if "".join(sys.argv[1:]) in name]
    for name in ("case/ragged-tail", "case/shuffle-mask-zero"):  # loads both compilers
        timed(find_fix_at_launch, name)
    print("| kernel | candidate, s | fix that holds, s | candidates run |\n|---|---|---|---|")
    quick, full = {}, {}
    for name in names:
        (candidate, first), (fix_result, second) = timed(find_fix_at_launch, name), timed(find_fix, name)
        quick |= {name: first} if candidate.fix else {}
        full |= {name: second} if fix_result.fix else {}
        cells = (f"{times[name]:.1f}" if name in times else "none" for times in (quick, full))
        print(f"| `{name}` | {' | '.join(cells)} | {fix_result.tried} |", flush=True)
    print()
    for group in dict.fromkeys(name.partition("/")[0] for name in names):
        fixed, every = ([name for name in each if name.startswith(f"{group}/")] for each in (full, names))
        print(f"{group}: {len(fixed)} of {len(every)} fixed")
    for what, times in (("A candidate", quick), ("A tested fix", full)):
        print(
            f"{what}: median {statistics.median(times.values()):.1f} s, slowest {max(times.values()):.1f} s"
        )
    return int(statistics.median(quick.values()) > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())

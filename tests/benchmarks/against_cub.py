"""`single-pass` against its targets, as ratios to CUB's speed in one run. Needs a GPU and CuPy.

python tests/benchmarks/against_cub.py [--recorded]
"""

import sys

from reduction_lab.engine import bench
from reduction_lab.engine.timings.ladder import against_cub

FLOAT32_SUM = {2**16: 1.05, 2**20: 1.05, 2**22: 1.05, 2**26: 0.99, 2**28: 0.99}
OTHERS = 0.95


def main():
    results = bench.recording() if "--recorded" in sys.argv else bench.benchmark()
    print(results.origin.label)
    goals = [
        (*pair, FLOAT32_SUM[pair[0].n]) for pair in against_cub(results.by_size) if pair[0].n in FLOAT32_SUM
    ]
    goals += [(*pair, OTHERS) for pair in against_cub(results.by_type) if pair[0] not in results.by_size]
    missed = 0
    for ours, cub, target in goals:
        if cub is None:
            sys.exit(" ".join(("CUB was not timed.", *results.skipped, *results.wrong)))
        ratio = cub.median_us / ours.median_us
        missed += ratio < target
        verdict = "met" if ratio >= target else "MISSED"
        print(f"{ours.dtype:8} {ours.op} {ours.n:>12,}  {ratio:.3f} x CUB, target {target}: {verdict}")
    return 1 if missed or results.wrong else 0


if __name__ == "__main__":
    sys.exit(main())

"""The fast kernels against their targets, as ratios to CUB or PyTorch in one run. Needs a GPU and both.

python tests/benchmarks/against_libraries.py [--recorded]
"""

import sys

from reduction_lab.engine import bench
from reduction_lab.engine.analysis.timings.contests import contests
from reduction_lab.engine.analysis.timings.ladder import against_cub

FLOAT32_SUM = dict.fromkeys((2**6, 2**8, 2**10, 2**12), 0.97)
FLOAT32_SUM |= {2**16: 1.05, 2**20: 1.05, 2**22: 1.05, 2**26: 0.99, 2**28: 0.99}
OTHERS = 0.95
OVER_PYTORCH = {
    ("tuned-argmax", 0): 1.0,
    ("tuned-welford", 0): 1.0,
    ("tuned-row-sum", 1024): 1.0,
    ("tuned-row-sum", 32_768): 1.0,
    ("tuned-softmax", 1024): 0.95,
    ("tuned-softmax", 32_768): 1.2,
}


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
    for contest in contests(results):
        for ours in contest.measurements:
            if target := OVER_PYTORCH.get((ours.name, ours.columns)):
                ratio = contest.over_torch(ours) or sys.exit("PyTorch was not timed.")
                missed += ratio < target
                verdict = "met" if ratio >= target else "MISSED"
                print(f"{contest.title:24} {ratio:.3f} x PyTorch, target {target}: {verdict}")
    return 1 if missed or results.wrong else 0


if __name__ == "__main__":
    sys.exit(main())

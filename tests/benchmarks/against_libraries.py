"""The fast kernels against their targets, as ratios to CUB or PyTorch in one run. Needs a GPU and both.

python tests/benchmarks/against_libraries.py [--recorded]
"""

import sys
from itertools import product

from reduction_lab.engine import bench
from reduction_lab.engine.analysis.timings.contests import contests
from reduction_lab.engine.analysis.timings.ladder import against_cub
from reduction_lab.engine.analysis.timings.results import CUB, TORCH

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
    ("tuned-column-sum", 1024): 1.2,
    ("tuned-layer-norm", 1024): 1.1,
    ("tuned-scan", 0): 1.1,
}
OVER_CUB = {("tuned-scan", 0): 0.95}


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
        times = {each.name: each.median_us for each in contest.measurements}
        for ours, (peer, targets) in product(contest.measurements, ((TORCH, OVER_PYTORCH), (CUB, OVER_CUB))):
            if target := targets.get((ours.name, ours.columns)):
                ratio = (times.get(peer) or sys.exit(f"{peer} was not timed.")) / ours.median_us
                missed += ratio < target
                verdict = "met" if ratio >= target else "MISSED"
                print(f"{contest.title:34} {ratio:.3f} x {peer}, target {target}: {verdict}")
    return 1 if missed or results.wrong else 0


if __name__ == "__main__":
    sys.exit(main())

"""Our counts of sectors and bank conflicts beside Nsight Compute's, for one block each. Needs a GPU and ncu.

python tests/benchmarks/counters.py
"""

import csv
import subprocess
import sys
from dataclasses import replace

import numpy as np

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.limits.card import h100
from reduction_lab.engine.analysis.limits.counts import LaunchCounts
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.gpu.runner import run_here
from reduction_lab.engine.backends.model.sampling import sample
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.plan import ArrayArg, Buffer, Launch, Plan
from reduction_lab.engine.core.ptx.kernel import Kernel

ALGORITHMS = ("interleaved-divergent", "interleaved-strided", "sequential", "up-sweep", "warp-shuffle")
LANES, RANDOM = np.arange(32), np.random.default_rng(7)
PATTERNS = {
    **{f"stride {stride}": LANES * stride for stride in (0, 1, 2, 3, 8, 32)},
    "one cell further on": LANES + 1,
    "pairs of lanes, stride 4": LANES // 2 * 4,
    "threes of lanes, stride 4": LANES // 3 * 4,
    "both half-warps, cells 0 to 15": LANES % 16,
    "odd lanes idle": np.where(LANES % 2, -1, LANES),
    **{f"random, below {most}": RANDOM.integers(-1, most, 32) for most in (12, 100, 1000)},
}
"""The cell that each lane uses. A lane with -1 is idle."""

SOURCE = """
template <typename T> __global__ void one_of_each(const int* cells, T* data) {
    __shared__ T tile[1024];
    int cell = cells[threadIdx.x];
    if (cell >= 0) tile[cell] = data[cell];
    __syncthreads();
    cell = cells[32 + threadIdx.x];
    if (cell >= 0) data[1024 + cell] = tile[cell];
}
__global__ void neighbours(const int* cells, float* data) {
    __shared__ float tile[1024];
    int t = threadIdx.x;
    for (int k = 0; k < 32; k++) tile[k * 32 + t] = cells[t] + k;
    __syncthreads();
    data[t] = tile[8 * t] + tile[8 * t + 1] + tile[8 * t + 2] + tile[8 * t + 3];
}
"""
METRICS = [
    *(f"l1tex__t_sectors_pipe_lsu_mem_global_op_{access}.sum" for access in ("ld", "st")),
    *(f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{access}.sum" for access in ("ld", "st")),
]


def plans():
    def one_warp(title, name, cells):
        output = compile_cuda({"kernel.cu": SOURCE}, name, "", 75)
        kernel, args = (
            Kernel(name, output.entry, "cuda", SOURCE, output.ptx),
            (ArrayArg("cells"), ArrayArg("data")),
        )
        buffers = (
            Buffer("cells", "int32", (64,), "input", np.tile(cells, 2)),
            Buffer("data", "float32", (8192,), "output"),
        )
        return Plan(title, buffers, (Launch((1, 1, 1), (32, 1, 1), 0, kernel, args),), None, None)

    for kind in ("float", "double", "float4"):
        for name, cells in PATTERNS.items():
            yield one_warp(f"{kind}: {name}", f"one_of_each<{kind}>", cells)
    yield one_warp("four loads that the assembler merges", "neighbours", LANES)
    for dtype in ("float32", "float64"):
        for name in ALGORITHMS:
            yield replace(explore.plan(name, 256, 256, dtype), title=f"{name}, {dtype}")


def ours(plan):
    """Sectors and conflicts as `profile` counts them, and then as a picture's steps do."""
    accesses = LaunchCounts(next(sample(plan)), h100(), set()).accesses
    sectors = sum(each.total(each.sectors) for each in accesses if each.memory.space == "global")
    conflicts = sum(each.total(each.replays) for each in accesses if each.memory.space == "shared")
    report = Report(execute(plan, backend="model"))
    return (
        round(sectors),
        round(conflicts),
        report.totals.sectors,
        sum(s.shared_replays for s in report.story.steps),
    )


def theirs():
    command = ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--metrics", ",".join(METRICS)]
    output = subprocess.check_output([*command, sys.executable, __file__, "--launch"], text=True)
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    found = (
        [int(row[metric].replace(",", "")) for metric in METRICS]
        for row in rows
        if row["ID"] and "scrub" not in row["Kernel Name"]
    )
    return [(loads + stores, reads + writes) for loads, stores, reads, writes in found]


def main():
    print("| kernel | Nsight: sectors, conflicts | `profile` | a run's totals and steps |\n|---|--:|--:|--:|")
    for plan, nsight in zip(plans(), theirs(), strict=True):
        counts = ours(plan)
        print(f"| {plan.title} | {nsight} | {counts[:2]} | {counts[2:]} |")


if __name__ == "__main__":
    if sys.argv[1:] == ["--launch"]:
        for each in plans():
            run_here(each, None, 1, 60)
    else:
        main()

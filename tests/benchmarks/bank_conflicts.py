"""Our bank-conflict counts beside Nsight Compute's, for one block of each kernel. Needs a GPU and ncu.

python tests/benchmarks/bank_conflicts.py
"""

import csv
import subprocess
import sys
from dataclasses import replace

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.gpu.runner import run_here
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.data.patterns import Pattern
from reduction_lab.engine.core.plan import ArrayArg, Buffer, Launch, Plan, ScalarArg
from reduction_lab.engine.core.ptx.kernel import Kernel

ALGORITHMS = (
    "interleaved-divergent",
    "interleaved-strided",
    "sequential",
    "first-add",
    "up-sweep",
    "unrolled-warp",
    "warp-shuffle",
)
TYPES = {"float32": "float", "float64": "double"}
PATTERNS = {
    "every lane reads cell 0": (1, 0, 1),
    "pairs of lanes share a cell": (2, 1, 1024),
    "both half-warps read cells 0 to 15": (1, 1, 16),
    "two cells of one bank": (1, 32, 64),
    "pairs of lanes, stride 4": (2, 4, 1024),
    "threes of lanes, stride 4": (3, 4, 1024),
    "eights of lanes, stride 32": (8, 32, 1024),
    "stride 8, wrapping at 48": (1, 8, 48),
    **{f"stride {stride}": (1, stride, 1024) for stride in (1, 2, 3, 4, 6, 8, 12, 16, 32)},
}
"""Lane t reads cell t // group * stride % wrap."""

ONE_READ = """
template <typename T> __global__ void one_read(const T* in, T* out, int group, int stride, int wrap) {
    __shared__ T tile[1024];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads();
    if (t < 32) out[t] = in[1024 + t] + tile[t / group * stride % wrap];
}
"""
METRICS = [
    f"l1tex__data_{counter}_mem_shared_op_{access}.sum"
    for counter in ("bank_conflicts_pipe_lsu", "pipe_lsu_wavefronts")
    for access in ("ld", "st")
]


def plans():
    for dtype, c_type in TYPES.items():
        output = compile_cuda(ONE_READ, f"one_read<{c_type}>")
        kernel = Kernel("one_read", output.entry, "cuda", ONE_READ, output.ptx)
        values = Buffer("in", dtype, (1056,), "input", Pattern("digits"))
        buffers = (values, Buffer("out", dtype, (32,), "output"))
        for name, numbers in PATTERNS.items():
            args = (ArrayArg("in"), ArrayArg("out"), *(ScalarArg(number, "int32") for number in numbers))
            yield dtype, Plan(name, buffers, (Launch((1, 1, 1), (1024, 1, 1), 0, kernel, args),), None, None)
        for name in ALGORITHMS:
            for block in (64, 256, 1024):
                yield (
                    dtype,
                    replace(explore.plan(name, block, block, dtype), title=f"{name}, {block} threads"),
                )


def profile():
    """For each plan: conflicts of loads and of stores, then wavefronts of loads and of stores."""
    command = ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--metrics", ",".join(METRICS)]
    output = subprocess.check_output([*command, sys.executable, __file__, "--launch"], text=True)
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return [[int(row[metric].replace(",", "")) for metric in METRICS] for row in rows if row["ID"]]


def main():
    print("| kernel | type | worst ways | our replays | Nsight's conflicts |\n|---|---|--:|--:|--:|")
    for (dtype, plan), counters in zip(plans(), profile(), strict=True):
        steps = Report(execute(plan, backend="model")).story.steps
        ways, replays = max(s.bank_conflict_ways for s in steps), sum(s.shared_replays for s in steps)
        print(f"| {plan.title} | {dtype} | {ways} | {replays} | {counters[0] + counters[1]} |")


if __name__ == "__main__":
    if sys.argv[1:] == ["--launch"]:
        for _, plan in plans():
            run_here(plan, None, 1, 60)
    else:
        main()

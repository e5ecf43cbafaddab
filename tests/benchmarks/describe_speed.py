"""The processor time that it takes to say what a kernel computed, beside one checked run of the same launch.

python tests/benchmarks/describe_speed.py
"""

import statistics
import time
from dataclasses import replace

from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.model.computed import describe
from reduction_lab.tests.backends.model.computed.calls import calls_in

LARGER = {
    "squared_error": "grid=391 block=128 guess=input[50000] truth=input[50000] loss=output[1] n=50000",
    "gelu": "grid=196 block=256 x=input[50000] y=output[50000] n=50000",
    "softmax": "grid=50 block=32 x=input[50x1000] y=output[50000] cols=1000",
    "tiled_product": (
        "grid=8x8 block=16x16 A=input[128x128] B=input[128x128] C=output[16384] M=128 N=128 K=128"
    ),
    "saxpy": "grid=16384 block=256 a=2.5 x=input[4194304] y=input[4194304] n=4194304",
}


def seconds(function, *arguments, **options):
    started = time.process_time()
    function(*arguments, **options)
    return time.process_time() - started


def measured(call):
    """The second of two runs, so that neither side pays for reading the PTX."""
    plan, scalars = call.plan()
    return [(seconds(describe, plan, scalars), seconds(execute, plan, backend="model")) for _ in range(2)][1]


def main():
    calls = {call.name: call for call in calls_in("described.cu")}
    described, checked = zip(*map(measured, calls.values()), strict=True)
    print(
        f"{len(calls)} small kernels: median {statistics.median(described):.3f} s, longest "
        f"{max(described):.3f} s; "
        f"a checked run: median {statistics.median(checked):.3f} s"
    )
    for name, call in LARGER.items():
        own, run = measured(replace(calls[name], facts={"call": call}))
        print(f"{name}, {call}: {own:.2f} s, {own / run:.1f} times a checked run")


if __name__ == "__main__":
    main()

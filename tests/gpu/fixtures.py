"""Runs recorded on a real GPU, which hold the CPU model to the hardware where there is no GPU.

To record them again, on a machine with one:  python -m reduction_lab.tests.gpu.fixtures
"""

import dataclasses
import json
from datetime import date
from pathlib import Path

import numpy as np

from reduction_lab.engine import explore, gpu
from reduction_lab.engine import plan as plans
from reduction_lab.engine.data.patterns import Pattern
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.problems.reference import Reference
from reduction_lab.engine.ptx.kernel import Kernel
from reduction_lab.engine.trace.data import Shown
from reduction_lab.engine.trace.device import DeviceLog, DeviceRun
from reduction_lab.tests.gpu import instructions
from reduction_lab.tests.gpu.specimens import specimen

FOLDER = Path(__file__).parents[1] / "fixtures" / "h100"
RUNS = FOLDER / "runs"
INSTRUCTIONS = FOLDER / "instructions.npz"

_PLAN_PARTS = (plans.Plan, plans.Buffer, plans.Launch, plans.ArrayArg, plans.ScalarArg, plans.Answer)
_CLASSES = {c.__name__: c for c in (*_PLAN_PARTS, Kernel, Pattern, Reference, Shown, DeviceLog, DeviceRun)}


def save(path, plan, shown, run):
    """The plan goes in whole, PTX and all, so that a fixture outlives edits to the kernel."""
    arrays = []

    def encode(value):
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"array": f"arr_{len(arrays) - 1}"}
        return {
            "class": type(value).__name__,
            **{f.name: getattr(value, f.name) for f in dataclasses.fields(value)},
        }

    text = json.dumps([plan, shown, run], default=encode)
    np.savez_compressed(path, *arrays, json=text.encode(), date=str(date.today()))


def load(path):
    """The plan, the shown block and the DeviceRun."""

    def frozen(value):
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    def decode(fields):
        if "array" in fields:
            return file[fields["array"]]
        kind = _CLASSES[fields.pop("class")] if "class" in fields else dict
        return kind(**{name: frozen(value) for name, value in fields.items()})

    with np.load(path, allow_pickle=False) as file:
        return json.loads(file["json"].item(), object_hook=decode)


def _chosen():
    yield "two-passes", explore.plan("sequential", 20_000, 256, "int32"), Shown(1, 0)
    yield "0-to-63", explore.plan("sequential", 64, 64, "float64", data="arange"), Shown()
    gaps = np.where(np.arange(100) % 7 == 3, np.nan, np.sin(np.arange(100)))
    yield "max-with-nan", explore.plan("warp-shuffle", None, 64, "float64", "max", gaps), Shown()
    yield "int64-shuffles", explore.plan("single-pass", 700, 64, "int64", "min", "negative"), Shown()
    yield "every-access", specimen("every_access", 128 * 12, (4, 2, 4), (2, 3, 2)), Shown(0, 9)
    yield "fault", specimen("last_dynamic_cell", 4096, 1), Shown()
    for name in CATALOGUE:
        plan = explore.plan(name, 300, 64, "float32", data="uniform")
        yield name, plan, Shown(0, plan.launches[0].blocks - 1)


def main():
    RUNS.mkdir(parents=True, exist_ok=True)
    results = {case: gpu.run(instructions.plan(case), None).result for case in instructions.CASES}
    np.savez_compressed(INSTRUCTIONS, cases=list(results), results=np.array([*results.values()], np.uint64))
    for name, plan, shown in _chosen():
        save(RUNS / f"{name}.npz", plan, shown, gpu.run(plan, shown))
    print(f"Recorded on the {gpu.find_device().name} into {FOLDER}")


if __name__ == "__main__":
    main()

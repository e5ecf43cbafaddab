"""Runs recorded on a real GPU, which hold the CPU model to the hardware where there is no GPU.

To record them again, on a machine with one:  python -m reduction_lab.tests.gpu.fixtures
"""

import json
from dataclasses import fields, replace
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.compiler.numba.facts import with_facts
from reduction_lab.engine.core.ptx.kernel import Kernel
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.engine.core.trace.device import DeviceLog, DeviceRun
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.tests.gpu import instructions
from reduction_lab.tests.gpu.specimens import specimen

FOLDER = Path(__file__).parents[1] / "fixtures" / "h100"
RUNS = FOLDER / "runs"
INSTRUCTIONS = FOLDER / "instructions.npz"

_CLASSES = {c.__name__: c for c in (Kernel, Shown, DeviceLog, DeviceRun)}


def save(path, plan, shown, run):
    """The kernels go in whole, PTX and all, so that a fixture outlives edits to them."""
    arrays = []

    def encode(value):
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"array": f"arr_{len(arrays) - 1}"}
        return {
            "class": type(value).__name__,
            **{f.name: getattr(value, f.name) for f in fields(value) if f.name != "facts"},
        }

    launches = [{"kernel": launch.kernel} for launch in plan.launches]
    kept = replace(run, reference=None, outputs=())
    text = json.dumps([{"launches": launches}, shown, kept], default=encode)
    np.savez_compressed(path, *arrays, json=text.encode(), date=str(date.today()))


def load(path):
    """The plan, the shown block and the DeviceRun."""

    def frozen(value):
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    def decode(node):
        if "array" in node:
            return file[node["array"]]
        kind = _CLASSES.get(node.pop("class", ""), dict)
        return kind(**{name: frozen(value) for name, value in node.items()})

    with np.load(path, allow_pickle=False) as file:
        saved, shown, run = json.loads(file["json"].item(), object_hook=decode)
    plan = plan_of(path.stem)
    pairs = zip(plan.launches, saved["launches"], strict=True)
    plan = replace(
        plan, launches=tuple(replace(launch, kernel=with_facts(old["kernel"])) for launch, old in pairs)
    )
    return plan, shown, replace(run, reference=plan.reference())


_GAPS = np.where(np.arange(100) % 7 == 3, np.nan, np.sin(np.arange(100)))
BEYOND_THE_SUM = [name for name, each in CATALOGUE.items() if each.problem and not each.vectors]
_SPECIAL = {
    "two-passes": lambda: explore.plan("sequential", 20_000, 256, "int32"),
    "0-to-63": lambda: explore.plan("sequential", 64, 64, "float64", data="arange"),
    "max-with-nan": lambda: explore.plan("warp-shuffle", None, 64, "float64", "max", _GAPS),
    "int64-shuffles": lambda: explore.plan("single-pass", 700, 64, "int64", "min", "negative"),
    **{name: partial(explore.plan, name, "2x40", 32) for name in BEYOND_THE_SUM},
    "bfloat16": lambda: explore.plan("single-pass", 2300, 32, "bfloat16", data="uniform"),
    "every-access": lambda: specimen("every_access", 128 * 12, (4, 2, 4), (2, 3, 2)),
    "fault": lambda: specimen("last_dynamic_cell", 4096, 1),
}
_SHOWN = {"two-passes": Shown(1, 0), "every-access": Shown(0, 9)}
NAMES = sorted({*CATALOGUE, *_SPECIAL})


def plan_of(name):
    return _SPECIAL[name]() if name in _SPECIAL else explore.plan(name, 300, 64, "float32", data="uniform")


def main():
    RUNS.mkdir(parents=True, exist_ok=True)
    results = {case: gpu.run(instructions.plan(case), None).result for case in instructions.CASES}
    np.savez_compressed(INSTRUCTIONS, cases=list(results), results=np.array([*results.values()], np.uint64))
    for name in NAMES:
        plan = plan_of(name)
        shown = _SHOWN.get(name, Shown() if name in _SPECIAL else Shown(0, plan.launches[0].blocks - 1))
        save(RUNS / f"{name}.npz", plan, shown, gpu.run(plan, shown))
    print(f"Recorded on the {gpu.find_device().name} into {FOLDER}")


if __name__ == "__main__":
    main()

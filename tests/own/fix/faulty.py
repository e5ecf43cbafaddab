"""Every faulty kernel that is to be fixed, as the arguments of `check`: for the tests and the benchmarks."""

import tomllib
from pathlib import Path

import numpy as np

from reduction_lab.engine.teaching.lessons.catalogue import LESSONS
from reduction_lab.tests.gpu.cases import CASES, FOLDER, read

_PASSES = {"in-place-second-pass": "inplace", "int-overflow": "separate"}
"""These faults lie in the later passes, which `check` runs only when asked."""


def _cases():
    for name in CASES:
        source, settings, kinds = read(name)
        if kinds:
            yield f"case/{name}", (source, settings)


def _lessons():
    for lesson in (lesson for lesson in LESSONS.values() if lesson.has_bug):
        settings = {"n": lesson.sizes.n, "block": lesson.sizes.block, "dtype": lesson.dtype, "op": lesson.op}
        settings |= {"data": lesson.data[0], "passes": _PASSES.get(lesson.name), "filename": "faulty.py"}
        for variant in lesson.faults:
            yield f"lesson/{lesson.name}/{variant.name}", (lesson.source(variant), settings)


def _listed(group, folder):
    """The entries of a cases.toml that can only be faulty, with the command's words as keywords."""
    for entry in tomllib.loads((folder / "cases.toml").read_text(encoding="utf-8"))["case"]:
        words = entry["args"].split()
        settings = {
            name[2:].replace("-", "_"): value for name, value in zip(words[::2], words[1::2], strict=True)
        }
        if "input" in settings:
            settings["data"] = np.loadtxt(folder / settings.pop("input")).tolist()
        if "arg" in settings:
            settings["args"] = dict([settings.pop("arg").split("=")])
        if entry.get("verdict", ["faulty"]) == ["faulty"]:
            file = folder / entry["file"]
            yield (
                f"{group}/{file.stem}",
                (file.read_text(encoding="utf-8"), settings | {"filename": file.name}),
            )


_LISTS = {
    "verdict": FOLDER / "verdicts",
    "problem": FOLDER / "problems",
    "other": Path(__file__).with_name("kernels"),
}
FAULTY = dict([*_cases(), *_lessons(), *(each for item in _LISTS.items() for each in _listed(*item))])

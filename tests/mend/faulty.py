"""Every faulty kernel that is to be mended, as the arguments of `check`: for the tests and the benchmarks."""

from reduction_lab.engine.lessons.catalogue import LESSONS
from reduction_lab.tests.gpu.cases import CASES, read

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


FAULTY = dict([*_cases(), *_lessons()])

"""One variant of a lesson at settings that have been checked, and its plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ... import explore
from ...compiler.numba.built_in import kernel_of
from ...core.choices import either, quoted, whole
from ...core.data.patterns import Pattern
from ...core.errors import InputError
from ...core.plan import Buffer, Plan
from ...core.problems.framing import Framing
from ...core.problems.reference import Result
from .catalogue import LESSONS, lesson_named
from .launching import Compile, launched
from .record import Lesson, Variant

VECTOR_WIDTH = 16
"""For a catalogue algorithm on vectors: as wide as the accumulator that it replaces."""


@dataclass(frozen=True)
class Case:
    lesson: Lesson
    variant: Variant
    n: int
    block: int
    data: str

    @classmethod
    def of(
        cls,
        name: str,
        fixed: bool = False,
        variant: str | None = None,
        n: int | None = None,
        block: int | None = None,
        data: str | None = None,
    ) -> "Case":
        """What is left out is the lesson's own."""
        lesson = lesson_named(name)
        data = lesson.data[0] if data is None else data
        if not isinstance(data, str) or data not in lesson.data:
            raise InputError(f"{name} has no data pattern {quoted(data)}. Choose {either(lesson.data)}.")
        return cls(lesson, _variant(lesson, fixed, variant), *_sizes(lesson, n, block), data)

    @property
    def values(self) -> np.ndarray:
        return Pattern(self.data).values(self.n, self.lesson.dtype)

    @property
    def expected(self) -> Result:
        return Framing().reference(self.lesson.problem, [self.values]).expected

    @property
    def title(self) -> str:
        title = self.variant.title
        is_fix = self.variant.fixed and self.lesson.topic != "rounding"
        return f"Fix: {title[0].lower()}{title[1:]}" if is_fix else title

    def plan(self, compile_kernel: Compile = kernel_of) -> tuple[Plan, tuple[str, ...]]:
        """The plan, and what the reader should know of how it was made."""
        lesson, variant = self.lesson, self.variant
        settings: dict[str, str | int] = {"lesson": lesson.name, "variant": variant.name, "n": self.n}
        settings |= {"block": self.block, "dtype": lesson.dtype, "op": lesson.op, "data": self.data}
        title = f"{lesson.title} ({self.title[0].lower()}{self.title[1:]})"
        if variant.algorithm:
            plan = explore.plan(
                variant.algorithm, self.n, self.block, lesson.dtype, lesson.op, self.data, width=VECTOR_WIDTH
            )
            return plan, ()
        values = Buffer("", lesson.dtype, (self.n,), "input", Pattern(self.data))
        made = launched(lesson.source(variant), "launch", values, self.block, compile_kernel)
        return Plan(title, made.buffers, made.launches, lesson.problem, made.answer, settings), made.notes


def opening_cases() -> Iterator[Case]:
    """Every variant of every lesson, at the settings that it opens with."""
    return (Case.of(name, variant=v.name) for name, lesson in LESSONS.items() for v in lesson.variants)


def _variant(lesson: Lesson, fixed: bool, name: str | None) -> Variant:
    if name is None:
        return lesson.fixes[0] if fixed else lesson.faults[0]
    offered = {v.name: v for v in (lesson.fixes if fixed else lesson.variants)}
    if not isinstance(name, str) or name not in offered:
        kind = "fix" if fixed else "variant"
        raise InputError(f"{lesson.name} has no {kind} {quoted(name)}. Choose {either(tuple(offered))}.")
    return offered[name]


def _sizes(lesson: Lesson, n: int | None, block: int | None) -> tuple[int, int]:
    sizes = lesson.sizes
    if block is None:
        block = n if sizes.one_block and n is not None else sizes.block
    if not isinstance(block, Integral) or block not in sizes.blocks:
        why = " It runs one block, with a thread for each value." if sizes.one_block else ""
        raise InputError(
            f"{lesson.name} cannot run with a block of {quoted(block)}.{why} Choose {either(sizes.blocks)}."
        )
    if sizes.one_block:
        why = f", since {lesson.name} has one block with a value for each thread"
        return whole(block if n is None else n, "The array size n", block, block, why), int(block)
    return whole(sizes.n if n is None else n, "The array size n", 2, sizes.most, " in this lesson"), int(
        block
    )

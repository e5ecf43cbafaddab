"""Every way in which an array that a kernel wrote could be read as the answer to a problem."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ...core.geometry import WARP
from ...core.plan import Answer
from ...core.problems.framing import EPSILON, Framing, Per
from ...core.problems.problem import Problem, Shape
from ...core.trace.answer import Cells
from .claim import Claim
from .observed import Observed

_DIGITS = 10
_RECORD = 4
"""So few cells may be different results, such as a mean and a variance."""


@dataclass(frozen=True)
class Asked:
    """What the user has said of the answer."""

    problem: Problem | None = None
    per: Per | None = None
    result: str | None = None
    """`first`, `partials` or `inplace`."""
    epsilons: tuple[float, ...] = (EPSILON,)
    """The values that a norm's epsilon may have, the likeliest first."""


class Candidates:
    """For one array. With `forced`, claims are made even where the number of written cells is wrong."""

    def __init__(self, observed: Observed, name: str, asked: Asked, forced: bool = False) -> None:
        self.observed, self.name, self.asked, self.forced = observed, name, asked, forced
        self.cells, self.geometry = observed.cells(name), observed.geometry
        self.data_name = next(iter(observed.inputs))
        self.shape: Shape = observed.data.shape
        self.n = observed.data.size

    def of(self, problem: Problem) -> Iterator[Claim]:
        """The likeliest first."""
        if problem.answer == "table":
            yield from self._tables(problem)
            return
        for framing in self._framings(problem):
            for answer in self._answers(problem, framing):
                for epsilon in self.asked.epsilons if problem.takes_epsilon else (EPSILON,):
                    yield from self._with_inputs(Claim(answer, problem, replace(framing, epsilon=epsilon)))

    @property
    def is_few(self) -> bool:
        """Whether it gets one value, one per block or warp, or what a tree in place leaves behind."""
        count, blocks = int(self.observed.written[self.name].sum()), self.geometry.blocks
        if self.name in self.observed.loaded and count <= (self.n + 1) // 2 + blocks:
            return True
        return count <= blocks * -(-self.geometry.threads // WARP) and (count < self.n or self.n == 1)

    def _tables(self, problem: Problem) -> Iterator[Claim]:
        inputs = self.observed.inputs
        assert problem.layouts is not None
        for order in permutations(inputs, problem.inputs) if len(inputs) <= problem.inputs + 1 else ():
            for *shapes, answer in problem.layouts([inputs[name].shape for name in order], self.cells.end):
                needs = dict(zip(order, shapes, strict=True))
                clash = any(
                    _squeezed(inputs[name].shape) != _squeezed(needs[name])
                    for name in self.observed.fixed & needs.keys()
                    if inputs[name].ndim > 1 or inputs[name].size != math.prod(needs[name])
                )
                if not clash and (self.forced or self.cells.end == math.prod(answer)):
                    where = Answer.at(self.name, "vector", math.prod(answer))
                    yield Claim(where, problem, Framing(), order, needs | {self.name: answer})

    def _framings(self, problem: Problem) -> list[Framing]:
        whole, count = Framing(), self.cells.count
        if problem.answer == "bins":
            return [whole]
        if self.asked.per:
            return [Framing(self.asked.per, self.shape[-1])]
        if len(self.shape) > 1:
            row, column = Framing("row", self.shape[-1]), Framing("column", self.shape[-1])
            if problem.answer == "each":
                return [row] if self.asked.problem and problem.per_row else [row, whole, column]
            # One value per row is each row's answer, and never a partial result of the whole.
            sides = [each for each in (row, column) if each.count(problem, self.n) == count > 1]
            by_block = [column] if problem.join and count % self.shape[-1] == 0 and 1 < count < self.n else []
            return [whole] if self.asked.result else sides or [*by_block, whole]
        # A flat input whose length nothing confirms may be rows whose length is a constant in the kernel.
        per: Per = "run" if self.data_name in self.observed.fixed else "row"
        if problem.answer == "one":
            divides = per == "row" and 1 < count < self.n and self.n % count == 0 and not self.asked.result
            return [whole, Framing("row", self.n // count), Framing("column", count)] if divides else [whole]
        threads, blocks = self.geometry.threads, self.geometry.blocks
        widths = [threads * -(-self.n // (blocks * threads)), threads, WARP]
        widths += [self.n // each for each in (blocks, blocks * threads // WARP, blocks * threads) if each]
        return [
            whole,
            *(
                Framing(per if problem.per_row and self.n % width == 0 else "run", width)
                for width in dict.fromkeys(widths)
                if 1 < width < self.n
            ),
        ]

    def _answers(self, problem: Problem, framing: Framing) -> Iterator[Answer]:
        cells, blocks = self.cells, self.geometry.blocks
        count = framing.count(problem, self.n)
        if count is None:  # a histogram, or one per block
            every = Cells(self.name, cells.end)
            yield Answer((every,), "vector")
            for width in self._widths_of_copies() if blocks > 1 else ():
                yield Answer((Cells(self.name, -(-cells.end // width) * width),), "partials", width)
        elif framing.per or problem.answer == "each":
            fits = cells.end >= count - 1 if problem.answer == "each" else cells.count == count
            if (
                framing.per == "column"
                and problem.join
                and not problem.gives_index
                and cells.count in range(2 * count, self.n, count)
            ):
                yield Answer((cells,), "partials", count)  # a row of partial results from each block
            elif fits or self.forced:
                yield Answer((cells if cells.count == count else Cells(self.name, count),), "vector")
        else:
            yield from self._one_value(problem)

    def _widths_of_copies(self) -> list[int]:
        """How far apart several copies of a histogram may lie. Bins that stay empty may never be written."""
        end, blocks = self.cells.end, self.geometry.blocks
        widths = [end // blocks] if end % blocks == 0 else []
        filled = np.flatnonzero(self.observed.arrays[self.name])
        if len(filled) > 1:
            gaps = np.diff(filled)
            second = int(filled[1 + np.argmax(2 * gaps > gaps.max())])
            near = range(second, max(second - _DIGITS, 1), -1)
            widths += sorted(near, key=lambda width: (filled % width).max())[:1] if gaps.max() > 1 else []
        return list(dict.fromkeys(widths))

    def _one_value(self, problem: Problem) -> Iterator[Answer]:
        cells, first, blocks = self.cells, Answer.at(self.name), self.geometry.blocks
        if self.asked.result in ("first", "inplace") or cells.count == 1:
            yield first
            return
        partials = [Answer((each,), "partials") for each in self._partials()]
        if self.asked.result:
            yield from partials or [Answer((cells,), "partials")]
            return
        # A copy of the input adds up to the same total, so partial results have to be fewer.
        most = self.n if self.asked.problem else self.n // 2
        partials = [each for each in partials if problem.join and 1 < each.count <= most]
        is_tree = self.name in self.observed.loaded
        if blocks > 1 and not is_tree:
            yield from partials
            yield from [first] if self.forced else []
        elif blocks > 1 or (self.is_few and not is_tree):
            yield from [*partials, first]
        else:
            yield from [first, *partials]
        if cells.count <= _RECORD and not is_tree and not self.forced:
            yield from (Answer((Cells(self.name, 1, index),)) for index in cells.indices.tolist())

    def _partials(self) -> list[Cells]:
        """A tree in place leaves its levels behind too: there, only one cell per block counts."""
        if self.name not in self.observed.loaded:
            return [self.cells]
        blocks, threads = self.geometry.blocks, self.geometry.threads
        span, written = threads * -(-self.n // (blocks * threads)), self.observed.written[self.name]
        ways = Cells(self.name, blocks, 0, span), Cells(self.name, blocks)
        return [each for each in ways if each.end <= len(written) and written[each.indices].all()]

    def _with_inputs(self, claim: Claim) -> Iterator[Claim]:
        problem, framing, inputs = claim.problem, claim.framing, tuple(self.observed.inputs)
        assert problem is not None
        further = len(inputs) - problem.inputs
        if further < 0 or (framing.per == "column" and self.n % framing.width):
            return
        shape = self.shape
        if len(shape) == 1 and framing.per in ("row", "column"):
            shape = self.n // framing.width, framing.width
        shapes = dict.fromkeys(inputs[: problem.inputs], shape)
        if claim.answer.kind == "vector" and problem.answer != "bins" and claim.answer.places[0].step == 1:
            shapes.setdefault(self.name, shape if problem.answer == "each" else (claim.answer.count,))
        if not 0 < further <= len(problem.optional):
            yield replace(claim, inputs=inputs[: problem.inputs], shapes=shapes)
            return
        shapes |= dict.fromkeys(inputs[problem.inputs :], (framing.width or self.n,))
        for meant in permutations(problem.optional, further):
            yield replace(claim, framing=replace(framing, optional=meant), inputs=inputs, shapes=shapes)


def _squeezed(shape: Shape) -> Shape:
    return tuple(side for side in shape if side > 1)

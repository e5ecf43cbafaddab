"""Which of the arrays that a kernel writes are its results, and how each could be read as an answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from ...backends.model.probe import Probe
from ...core.plan import Answer
from ...core.problems import Problem
from ...core.problems.framing import Framing, Per
from ...core.trace.answer import Cells
from ..planning.setup import Claim, Setup
from .plain_operation import plain_operation
from .survey import Survey

WARP = 32


@dataclass(frozen=True, eq=False)
class Results:
    setup: Setup
    survey: Survey
    trial: Probe

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The one of which most is read comes first."""
        names = [role.name for role in self.setup.inputs]
        return (
            tuple(sorted(names, key=lambda name: -int(self.trial.arrays[name].read.sum())))
            if len(self.setup.shape) > 1
            else tuple(names)
        )

    @cached_property
    def written(self) -> tuple[str, ...]:
        finished, use = self.trial.finished, self.survey.usage
        return tuple(
            name
            for name, array in self.trial.arrays.items()
            if array.written.any() or (not finished and name in use.written)
        )

    @cached_property
    def holder(self) -> str:
        """Where the answer is, if the kernel's values do not say."""
        outputs = [] if self.survey.options.result == "inplace" else self.setup.named("output")
        return outputs[0].name if outputs else self.inputs[0]

    @cached_property
    def arrays(self) -> tuple[str, ...]:
        """Those that are handed over: no working space, whose values go on to another, and no counter."""
        options = self.survey.options
        if options.result == "inplace" or any(text.startswith("output") for text in options.args.values()):
            return (self.holder,)

        found = [name for name in self.written if name == self.holder or not self._is_working_space(name)]
        return tuple(sorted(found, key=lambda name: name != self.holder)) or (self.holder,)

    @cached_property
    def candidates(self) -> tuple[str, ...]:
        """Those, and working space that may be a result as well, like a scan whose total is passed on."""
        return (
            *self.arrays,
            *(name for name in self.written if name not in self.arrays and self._is_full(name)),
        )

    def _is_full(self, name: str) -> bool:
        return self.trial.arrays[name].written.sum() >= max(self.setup.n - 1, 2)

    def _is_working_space(self, name: str) -> bool:
        use, others = self.survey.usage, [other for other in self.written if other != name]
        if not others or (name in self.inputs and self._is_full(name) and not self.is_few(name)):
            return False
        is_counter = name in use.atomic and not use.holds[name] and self.cells(name).count == 1
        return is_counter or any(name in use.holds[other] for other in others)

    def cells(self, name: str) -> Cells:
        """Those that are written, if they are evenly spaced from the first on; else all up to the last."""
        if not self.trial.finished:
            by_block = "%ctaid" in self.survey.usage.indexed_by[name]
            return Cells(
                name, min(self.setup.geometry.blocks if by_block else 1, self.trial.arrays[name].values.size)
            )
        at = np.flatnonzero(self.trial.arrays[name].written)
        steps = np.unique(np.diff(at))
        if len(steps) == 1 and at[0] == 0:
            return Cells(name, len(at), 0, int(steps[0]))
        return Cells(name, int(at[-1]) + 1 if len(at) else 1)

    def is_few(self, name: str) -> bool:
        """Whether it gets one value, one a block or a warp, or what a tree in place leaves behind."""
        array, sizes = self.trial.arrays[name], self.setup.geometry
        count = int(array.written.sum())
        is_tree = self.survey.usage.has_barrier and array.read.any() and array.written[0]
        if is_tree and count <= (self.setup.n + 1) // 2 + sizes.blocks:
            return True
        return count <= sizes.blocks * -(-sizes.threads // WARP) and not self._sides(name)

    def claims(self, name: str, problem: Problem, asked: bool) -> Iterator[Claim]:
        """The likeliest first. If the problem was `asked` for, there is at least one."""
        for framing in self._framings(name, problem, asked):
            for answer in self._answers(name, problem, framing, asked):
                yield from self._with_inputs(Claim(answer, problem, framing), asked)

    def _sides(self, name: str) -> list[Framing]:
        """With a 2-D input, one value a row or a column is an answer for each, and no partial result."""
        shape, count = self.setup.shape, self.cells(name).count
        if len(shape) < 2 or self.survey.options.result or self.survey.options.passes or count == 1:
            return []
        counts: dict[Per, int] = {"row": self.setup.n // shape[-1], "column": shape[-1]}
        return [self._framing(per) for per, each in counts.items() if each == count]

    def _framing(self, per: Per | None, width: int = 0) -> Framing:
        return Framing(per, (width or self.setup.shape[-1]) if per else 0, (), self.setup.epsilon)

    def _framings(self, name: str, problem: Problem, asked: bool) -> list[Framing]:
        setup, per = self.setup, self.survey.options.per
        whole, row, column = map(self._framing, (None, "row", "column"))
        if per or problem.answer == "bins":
            return [self._framing(per if problem.answer != "bins" else None)]
        if problem.answer == "one":
            return self._sides(name) or [whole]
        if len(setup.shape) > 1:
            return [row] if asked and problem.per_row else [row, whole, column]
        runs = dict.fromkeys((setup.span, setup.geometry.threads, WARP))
        return [whole, *(self._framing("run", width) for width in runs if width < setup.n)]

    def _answers(self, name: str, problem: Problem, framing: Framing, asked: bool) -> Iterator[Answer]:
        cells, blocks = self.cells(name), self.setup.geometry.blocks
        count = framing.count(problem, self.setup.n)
        if count is None:
            whole = Cells(name, cells.end)
            apart = blocks > 1 and "%ctaid" in self.survey.usage.indexed_by[name] and cells.end % blocks == 0
            yield from [Answer((whole,), "partials", cells.end // blocks)] if apart else []
            yield Answer((whole,), "vector")
        elif framing.per or problem.answer == "each":
            fits = cells.end >= count - 1 if problem.answer == "each" else cells.count == count
            if fits or asked:
                yield Answer((cells if cells.count == count else Cells(name, count),), "vector")
        else:
            yield from self._one_value(cells, problem, asked)

    def _one_value(self, cells: Cells, problem: Problem, asked: bool) -> Iterator[Answer]:
        name, options, use = cells.buffer, self.survey.options, self.survey.usage
        first, where = Answer.at(name), "partials" if options.passes else options.result
        if where in ("first", "inplace") or cells.count == 1:
            yield first
            return
        partials = [Answer((each,), "partials") for each in self._partials(cells)]
        if where:
            yield from partials or [Answer((cells,), "partials")]
            return
        index, read_back = use.indexed_by[name], name in use.read
        # A copy of the input adds up to the same total, so partial results have to be fewer, or loops' sums.
        looped = use.reads_grid_size and problem.name in ("sum", "dot") and bool(use.operations["add"])
        may_copy = problem.name in ("sum", "max", "min") and not plain_operation(use, self.inputs)
        most = (
            math.inf
            if asked or looped
            else max(self.setup.n // 2, self.setup.geometry.blocks * (not may_copy))
        )
        gathers = read_back and "nothing" in index
        partials = [each for each in partials if problem.join and not gathers and 1 < each.count <= most]
        firsts = [first] if asked or read_back or "%ctaid" not in index else []
        spread = "%ctaid" in index or (not read_back and self.is_few(name))
        yield from [*partials, *firsts] if spread else [*firsts, *partials]

    def _partials(self, cells: Cells) -> list[Cells]:
        """A tree in place leaves its levels behind too: there, only a cell a block counts."""
        name, blocks = cells.buffer, self.setup.geometry.blocks
        if name not in self.survey.usage.read:
            return [cells]
        written, ways = (
            self.trial.arrays[name].written,
            (Cells(name, blocks, 0, self.setup.span), Cells(name, blocks)),
        )
        return [each for each in ways if each.end <= len(written) and written[each.indices].all()]

    def _with_inputs(self, claim: Claim, asked: bool) -> Iterator[Claim]:
        problem, inputs = claim.problem, self.inputs
        assert problem is not None
        further = len(inputs) - problem.inputs
        if further < 0:
            return
        if not 0 < further <= len(problem.optional):
            yield Claim(claim.answer, problem, claim.framing, inputs if asked else inputs[: problem.inputs])
            return
        for order in permutations(inputs):
            for meant in permutations(problem.optional, further) if further == 1 else [problem.optional]:
                framing = Framing(claim.framing.per, claim.framing.width, meant, claim.framing.epsilon)
                yield Claim(claim.answer, problem, framing, order)

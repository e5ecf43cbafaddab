"""Which of the arrays that a kernel writes are its results, and how each could be read as an answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from ...model.probe import Probe
from ...plan import Answer
from ...problems import Problem
from ...problems.framing import Framing
from ...trace.answer import Cells
from ..planning.setup import Claim, Setup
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
        use, options = self.survey.usage, self.survey.options
        if options.result == "inplace" or any(text.startswith("output") for text in options.args.values()):
            return (self.holder,)

        def works(name: str) -> bool:
            others = [other for other in self.written if other != name]
            counts = name in use.atomic and not use.holds[name] and self.cells(name).count == 1
            return (
                bool(others)
                and name != self.holder
                and (
                    counts
                    or any(name in use.holds[other] for other in others)
                    or self.is_input(name)
                    and name in use.holds[self.holder]
                )
            )

        found = [name for name in self.written if not works(name)]
        return tuple(sorted(found, key=lambda name: name != self.holder)) or (self.holder,)

    def is_input(self, name: str) -> bool:
        return name in self.inputs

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
        if array.read.any() and array.written[0] and count <= (self.setup.n + 1) // 2 + sizes.blocks:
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
        counts = {"row": self.setup.n // shape[-1], "column": shape[-1]}
        return [self._framing(per) for per, each in counts.items() if each == count]

    def _framing(self, per: str | None, width: int = 0) -> Framing:
        return Framing(per, (width or self.setup.shape[-1]) if per else 0, (), self.setup.epsilon)  # type: ignore[arg-type]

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
        name, setup, options, use = cells.buffer, self.setup, self.survey.options, self.survey.usage
        first, blocks, index = Answer.at(name), setup.geometry.blocks, use.indexed_by[name]
        where = "partials" if options.passes else options.result
        if where in ("first", "inplace") or cells.count == 1:
            yield first
            return
        partials = [cells]
        if self.is_input(name) or name in use.read:  # a tree in place leaves its levels behind too
            spaced = Cells(name, blocks, 0, setup.span)
            written = self.trial.arrays[name].written
            partials = [
                c for c in (spaced, Cells(name, blocks)) if c.end <= len(written) and written[c.indices].all()
            ]
        gathers = name in use.read and "nothing" in index
        if where or (
            problem.join
            and not gathers
            and (asked or partials[:1] and partials[0].count <= max(setup.n // 2, blocks))
        ):
            spread = "%ctaid" in index or (name not in use.read and self.is_few(name))
            yield from (
                Answer((each,), "partials")
                for each in partials or [cells] * bool(where)
                if where or spread and each.count > 1
            )
        if not where and (asked or name in use.read or "%ctaid" not in index):
            yield first
        if (
            not where
            and problem.join
            and not gathers
            and name not in use.read
            and "%ctaid" not in index
            and (asked or cells.count <= setup.n // 2)
        ):
            yield Answer((cells,), "partials")

    def _with_inputs(self, claim: Claim, asked: bool) -> Iterator[Claim]:
        problem, inputs = claim.problem, self.inputs
        assert problem is not None
        further = len(inputs) - problem.inputs
        if further < 0 or (further > len(problem.optional) and not asked):
            return
        if not 0 < further <= len(problem.optional):
            yield Claim(claim.answer, problem, claim.framing, inputs)
            return
        for order in permutations(inputs):
            for meant in permutations(problem.optional, further) if further == 1 else [problem.optional]:
                framing = Framing(claim.framing.per, claim.framing.width, meant, claim.framing.epsilon)
                yield Claim(claim.answer, problem, framing, order)

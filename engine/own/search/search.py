"""The search itself: runs proposals until one fits, and keeps the others that fit as well as it does."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

from ...analysis.words import listed
from ...core.data.patterns import Pattern
from ...core.errors import InputError, LimitError
from ...core.geometry import show
from ...core.problems.problem import Shape
from ...core.wording import Advice, Give, Message, Option
from ..call.call import Call, Source, size_of
from ..recognition.kernel_names import is_misnamed
from .claimed_call import Purpose
from .proposal import Proposal
from .proposals import blocks, proposals
from .purpose import purpose_of
from .refusals import require_problem, require_whole_vectors
from .runner import Runner
from .same_purpose import like
from .shapes import products
from .survey import Survey
from .trial import Demands, TooMuchWork, Trial, try_out

_MOST_TRIALS = 60
_PATIENCE = 7
"""Further trials, once one reads all of its input: another may stray less, or solve a known problem."""
_MOST_RIVALS = 5
SEARCHED = 1 << 16
"""A longer input is cut down for the search."""
_SHORT = 1 << 14


@dataclass(frozen=True, eq=False)
class Completed:
    trial: Trial
    purpose: Purpose
    search: "Search"
    smaller: "Completed | None" = None
    """For a long input: the same call on a short one."""

    @property
    def call(self) -> Call:
        return self.purpose.call

    @property
    def can_be_resized(self) -> bool:
        """Not if the user's own numbers, grid or shapes tie the call to its size."""
        survey = self.trial.survey
        is_own = survey.options.grid or survey.given_shapes or not isinstance(self.call.data, Pattern)
        return self.trial.survives and not is_own

    @cached_property
    def short(self) -> "Completed":
        """The same call on a shorter input, for the runs that differ only in their data or their order."""
        if self.smaller or self.call.n <= _SHORT or not self.can_be_resized:
            return self.smaller or self
        with suppress(InputError):
            if (short := self.resized(cut_down(self.call.shape, _SHORT))).trial.survives:
                return short
        return self

    def rivals(self) -> Iterator["Completed"]:
        """The same kernel with other assumptions that fit it as well, held to the same problem."""
        return (self.like(trial) for trial in self.search.rivals(self)) if not self.smaller else iter(())

    def like(self, trial: Trial) -> "Completed":
        return Completed(trial, like(trial, self.purpose, self.search.runner), self.search)

    def again(self, survey: Survey | None = None, **changes: Any) -> "Completed":
        """With another survey of the kernel, or with changes to its proposal."""
        proposal = replace(self.trial.proposal, data=self.call.data_name, **changes)
        trial = try_out(
            survey or self.trial.survey, proposal, Runner(self.search.runner.seconds), limited=False
        )
        assert trial is not None
        return self.like(trial)

    def resized(self, shape: Shape, survey: Survey | None = None, source: Source = "given") -> "Completed":
        """On an input of another shape. Each size that followed the old one follows the new."""
        call, proposal = self.call, self.trial.proposal
        sides = dict(zip(call.shape, shape, strict=True)) if len(shape) == len(call.shape) else {}
        width, values, following = call.arrays[call.data_name].parameter.width, {}, []
        for name, value in self.sizes.items():
            role = next((each.role for each in call.arguments if each.name == name), "side")
            follows = (
                role == "side" or proposal.roles.get(name) == "side" or (not proposal.data and value in sides)
            )
            by_value = {call.n: math.prod(shape), **sides}.get(value, value) if follows else value
            values[name] = size_of(role, shape, call.geometry, width) or by_value
            following += [name] if follows or role in ("count", "vectors", "rows", "columns") else []
        sides_of_data = {f"{call.data_name}.shape[{axis}]": side for axis, side in enumerate(shape)}
        values |= {name: side for name, side in sides_of_data.items() if name in values}
        survey = (survey or self.trial.survey).with_options(shape=shape)
        roles = dict.fromkeys(values, "own") | {n: r for n, r in proposal.roles.items() if r != "count"}
        roles |= dict.fromkeys(following, "side")
        return self.again(survey, values=values, shapes={call.data_name: shape}, source=source, roles=roles)

    @property
    def sizes(self) -> dict[str, int]:
        """The proposal's, and those that the kernel takes but does not use."""
        unused = {n: int(v) for n, v in self.call.scalars.items() if n in self.trial.survey.sizes and v}
        return unused | dict(self.trial.proposal.values)

    @property
    def assumed_sizes(self) -> dict[str, int]:
        """Those that neither the user nor the host code has a say in."""
        call, proposal = self.call, self.trial.proposal
        sources = {each.name: each.source for each in call.arguments if each.role not in ("block", "blocks")}
        for name in self.sizes.keys() - call.scalars.keys():  # a side of an array
            array = call.arrays[name.partition(".shape[")[0]]
            sources[name] = array.source if proposal.roles.get(name, "own") == "own" else proposal.source
        return {
            name: size for name, size in self.sizes.items() if sources.get(name) == "assumed" and size > 1
        }

    def with_sizes(self, changed: Mapping[int, int]) -> "Completed":
        """With other values for the assumed sizes. The inputs' shapes follow, and may not be overrun."""
        batches = self.call.grid[1:]  # a side may be a size times a number of blocks that no parameter gives
        ways = products([*self.sizes.values(), *batches]) | products(self.sizes.values())
        shapes = dict(self.trial.proposal.shapes)
        for array in self.call.inputs:
            if array.source == "assumed" and any(side in ways for side in array.shape):
                factors = (ways.get(side, (side,)) for side in array.shape)
                shapes[array.name] = tuple(math.prod(changed.get(f, f) for f in each) for each in factors)
        values = self.sizes | {name: changed.get(size, size) for name, size in self.assumed_sizes.items()}
        return self.again(values=values, shapes=shapes)


def complete(survey: Survey, seconds: float, limited: bool = True) -> Completed:
    """If `limited`, raises `TooMuchWork` where the sizes that the user left open cannot be small enough."""
    options = survey.options
    if options.shape and math.prod(options.shape) > SEARCHED and not (options.grid or survey.given_shapes):
        data = options.data if isinstance(options.data, Pattern) else Pattern("digits")
        small = Search(survey.with_options(shape=cut_down(options.shape), data=data), seconds).best()
        if small.trial.survives and len(small.call.shape) == len(options.shape):
            large = small.resized(options.shape, small.trial.survey.with_options(data=options.data))
            if large.trial.survives:
                return replace(large, smaller=small)
    return Search(survey, seconds, limited).best()


def cut_down(shape: Shape, most: int = SEARCHED) -> Shape:
    """A shape of at most so many values, with the same ragged edges.

    Rows keep their length if they can.
    """
    sides = list(shape)
    for axis, side in enumerate(sides):
        room = max(most // 4 // (math.prod(sides) // side), 8)
        unit = min(1 << (room // 2).bit_length() - 1, 1024)
        if math.prod(sides) > most // 2 and side > room:
            sides[axis] = (room // unit - 1) * unit + (side - 1) % unit + 1
    return tuple(sides)


def _implausibility(trial: Trial) -> tuple[object, ...]:
    """A stray access does not make a reading worse than one that needs more values of our own.

    But if values of our own make it stray, it gets no credit for the further cells that it reads.
    """
    made_up = trial.proposal.made_up if trial.proposal.data else 0
    misfit = trial.fit[2] + (0.5 if made_up and trial.strays else 0)
    return trial.fit[:2], misfit, bool(trial.proposal.special), made_up, trial.fit[3:]


class Search:
    def __init__(self, survey: Survey, seconds: float, limited: bool = True) -> None:
        self.survey, self.runner, self.limited = survey, Runner(seconds), limited
        self.tried: list[Trial] = []
        self._refusal: Exception | None = None
        self._trials = self._run(islice(self._proposals(), _MOST_TRIALS))

    def best(self) -> Completed:
        patience, plain, solved = _PATIENCE, None, None
        for trial in self._trials:
            # An exclusive scan leaves an input unread, so a match counts for more than a perfect fit.
            if trial.run.finished and not (trial.strays or trial.alone) and trial.misfit <= 0.5:
                found = Completed(trial, purpose_of(trial, self.runner), self)
                if solved := found if found.purpose.recognition.matched else self._looping(found):
                    break
                plain = plain or (found if trial.survives else None)
                if plain and self.survey.options.op == "none":
                    break
            if self._reads_all or trial.run.endless:
                patience -= 1
            if patience == 0:
                break
        if not self._reads_all and not solved:
            self._fall_back()
        # Sizes and blocks of our own choosing are all fair tests, so the first that fits must solve it too.
        if solved and plain and (not plain.trial.proposal.data or plain.call.block != solved.call.block):
            return solved.like(plain.trial)
        trial = solved.trial if solved else min(self.tried, key=_implausibility)
        require_problem(trial.call, self.survey.options)
        if not trial.survives:
            require_whole_vectors(trial.call)
        if solved and not is_misnamed(trial.call.kernel.name, solved.purpose.recognition):
            return solved
        return Completed(trial, purpose_of(trial, self.runner, presume=True), self)

    def _fall_back(self) -> None:
        """Nothing reads all of the input. Then the likeliest proposal stands, however far it strays, unless
        the kernel has sizes that the given shape says nothing about."""
        survey, first = next(self._proposals(), (self.survey, None))
        open_sizes = [
            name for name in (first.roles if first and first.data else ()) if name in survey.scalars
        ]
        sides = set(first.shapes[first.data]) if first and first.source == "given" else set()
        explained = any(
            sides <= set(each.proposal.values.values()) and not each.strays for each in self.tried
        )
        if first and sides and len(open_sizes) > 2 and not explained:
            shape = show(first.shapes[first.data])
            asks = f"No values of {listed(open_sizes)} fit an input of {shape}. What should they be?"
            advice = Advice(" ", Give, Option("arg", "VALUE", open_sizes[0]), ", and so on.")
            raise InputError(Message(asks, advice))
        was_tried = first and any(each.proposal.values == first.values for each in self.tried)
        if (
            first
            and not was_tried
            and not self._refusal
            and (trial := try_out(survey, first, self.runner, limited=self.limited))
        ):
            self.tried[:] = [trial]
        does_the_work = any(each.run.finished and each.misfit <= 0.5 for each in self.tried)
        if self.tried and not self.tried[0].run.finished and not does_the_work:
            del self.tried[1:]  # the others finish only because their sizes skip most of the work
        if not self.tried:
            raise self._refusal or InputError("No launch was found that this kernel can run with.")

    @property
    def _reads_all(self) -> bool:
        return any(each.reads_all for each in self.tried)

    @property
    def _demands(self) -> Demands:
        """The better the trials so far, the sooner a further one is given up."""
        most = max((each.run.instructions for each in self.tried), default=0)
        return Demands(
            True, bool(self.tried), self._reads_all, max(4 * most, 1 << 20) if self._reads_all else None
        )

    def _is_pointless(self, proposal: Proposal) -> bool:
        """Once the known sides explain a kernel, it is not tried with more values of our own."""

        if proposal.special and not proposal.special.endswith("equal"):
            return self._reads_all
        # A count that overruns the input by a little is still its count, although a smaller value would fit.
        reading_all = (each for each in self.tried if each.reads_all and not each.run.strays_elsewhere)
        fitting = [each.proposal for each in reading_all if not each.proposal.special]
        return bool(proposal.data and fitting) and proposal.made_up > min(each.made_up for each in fitting)

    def rivals(self, chosen: Completed) -> Iterator[Trial]:
        ours, survey = chosen.trial, chosen.trial.survey
        equal = (each for each in proposals(survey, ours.proposal.block) if each.special.endswith("equal"))
        is_open = chosen.assumed_sizes or ours.call.sources["block"] == "assumed"
        trials = chain(self.tried[:], islice(self._trials, 2 * _MOST_RIVALS if is_open else 0))
        fitting = (each for each in trials if each is not ours and each.fit[:5] <= ours.fit[:5])
        fitting = (
            each for each in fitting if not each.proposal.special and self._assumes_otherwise(each, chosen)
        )
        yield from islice(fitting, _MOST_RIVALS)
        yield from (
            each for each in self._run((survey, each) for each in equal) if each.fit[:5] <= ours.fit[:5]
        )

    def _assumes_otherwise(self, trial: Trial, chosen: Completed) -> bool:
        """Once the problem is known, giving the same sides to other parameters is only a misreading."""
        ours = chosen.trial.proposal
        same_sizes = sorted(trial.proposal.values.values()) == sorted(ours.values.values())
        is_misreading = trial.proposal.data != ours.data or (
            same_sizes and trial.proposal.block == ours.block
        )
        is_far_fetched = trial.proposal.made_up > ours.made_up
        return not (chosen.call.is_compared and ours.data and (is_misreading or is_far_fetched))

    def _looping(self, found: Completed) -> Completed | None:
        """With a thread for every input, a grid-stride loop that leaves a total per thread only copies."""
        trial = found.trial
        if not (
            trial.survey.usage.reads_grid_size and trial.call.sources["grid"] == "assumed" and trial.survives
        ):
            return None
        if len(trial.call.grid) > 1 or trial.call.geometry.blocks < 4:
            return None
        fewer = try_out(trial.survey, replace(trial.proposal, grid=(2,)), self.runner, limited=False)
        if fewer and fewer.survives and (purpose := purpose_of(fewer, self.runner)).recognition.matched:
            return Completed(fewer, purpose, self)
        return None

    def _proposals(self) -> Iterator[tuple[Survey, Proposal]]:
        """Each round takes the next proposal for every block so far, and one more block."""
        waiting = iter(blocks(self.survey))
        running: list[Iterator[tuple[Survey, Proposal]]] = []
        while True:
            running += [self._for_block(block) for block in islice(waiting, 1)]
            if not (offered := [each for stream in running for each in islice(stream, 1)]):
                return
            yield from offered

    def _for_block(self, block: Shape) -> Iterator[tuple[Survey, Proposal]]:
        survey = self.survey
        if (
            survey.compiled.follows_block
            and survey.again
            and survey.compiled.block != block
            and not survey.options.block
        ):
            try:
                survey = survey.again(block)
            except InputError as refusal:
                self._refusal = self._refusal or refusal
                return
        yield from ((survey, proposal) for proposal in proposals(survey, block))

    def _run(self, offered: Iterator[tuple[Survey, Proposal]]) -> Iterator[Trial]:
        for survey, proposal in offered:
            if self._is_pointless(proposal):
                continue
            try:
                trial = try_out(survey, proposal, self.runner, self._demands, self.limited)
            except (InputError, LimitError, TooMuchWork) as refusal:
                self._refusal = self._refusal or refusal
                if not self.tried and proposal.source == "given" and not proposal.values:
                    raise
                continue
            if trial:
                self.tried.append(trial)
                yield trial

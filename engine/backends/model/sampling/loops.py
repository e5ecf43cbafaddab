"""Leave out most turns of a long loop.

A few turns are watched. A counter or a pointer that grows by the same step each time can be moved on by any
number of turns at once. The loop's comparisons say how far is safe: to just before one of them would change.
For `i < n`, with i = 5, 6, 7 and n = 1,000, about 990 turns are left out, and the last ones run as usual.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....core.ptx.flow import polling_sites, reachable, results, sources
from ....core.ptx.program import Instruction, Program, Register, Symbol
from ..machine.batch import Batch, Lanes
from ..machine.control_flow import loop_bodies
from ..machine.operands import Decoder, Read, spread

_MARGIN = 2
"""Turns before a comparison changes that are always run."""
_ISSUES_PER_STEP, _MOST_TURNS_PER_STEP = 100, 8
_JUMPS_IF_UNEVEN = 8
"""A loop whose turns grow or shrink, as over the rows of a triangle, is watched at this many places."""


class Loop:
    """What the program's text says of one loop."""

    def __init__(self, program: Program, head: int, body: set[int], inner: set[int]) -> None:
        instructions = [program.instructions[site] for site in sorted(body)]
        self.head, self.body, self.has_inner_loop = head, frozenset(body), bool(inner)
        self.function = program.instructions[head].function
        own = [each for each in instructions if each.site not in inner]
        self.waits = any(_may_wait(program, each) for each in own)
        self.exits = [each for each in own if each.guard and _leaves(program, each, body) is not None]
        irregular = _irregular_registers(instructions)
        made = dict.fromkeys(register for each in instructions for register in results(each))
        self.counters = [r for r in made if r.type[0] in "bus" and r.name not in irregular]
        self.comparisons = [
            _sides(program, each)
            for each in own
            if each.opcode == "setp"
            and "f" not in each.types[0]
            and not any(source.name in irregular for source in sources(each))
        ]

    def leave(self, batch: Batch, lanes: Lanes, branch: Instruction) -> None:
        """Make these lanes leave the loop at one of its exits, whatever its condition is."""
        assert branch.guard
        when_taken = _leaves(batch.program, branch, self.body)
        batch.register(branch.guard)[lanes.at] = when_taken != branch.guard_negated


def loops_of(program: Program) -> dict[int, Loop]:
    found = {}
    for function in program.functions.values():
        bodies = loop_bodies(program, function)
        for head, body in bodies.items():
            inner = {site for other in body & bodies.keys() - {head} for site in bodies[other]}
            found[head] = Loop(program, head, body, inner)
    return found


def _may_wait(program: Program, instruction: Instruction) -> bool:
    swaps = instruction.opcode == "atom" and bool({"cas", "exch"} & {*instruction.modifiers})
    return swaps or instruction.site in polling_sites(program)


def _leaves(program: Program, branch: Instruction, body: set[int] | frozenset[int]) -> bool | None:
    """True if taking the branch leaves the loop, False if not taking it does, and None if neither."""
    if branch.opcode != "bra" or not isinstance(label := branch.operands[0], Symbol):
        return None
    if program.labels[label.name] not in body:
        return True
    return False if branch.site + 1 not in body else None


def _irregular_registers(body: list[Instruction]) -> frozenset[str]:
    """Those that depend on what the loop reads, or on a remainder, which only seems to grow steadily."""
    feeds: dict[str, list[str]] = defaultdict(list)
    seeds = []
    for instruction in body:
        made = [register.name for register in results(instruction)]
        if instruction.opcode in ("ld", "ldu", "atom", "shfl", "redux", "rem"):
            seeds += made
        for source in sources(instruction):
            feeds[source.name] += made
    return reachable(seeds, feeds)


def _sides(program: Program, comparison: Instruction) -> tuple[Read, Read]:
    decoder = Decoder(program, comparison)
    dtype = decoder.dtype()
    if decoder.has("eq", "ne"):  # a counter may climb to zero from below
        dtype = np.dtype(f"i{dtype.itemsize}")
    return decoder.reader(comparison.operands[1], dtype), decoder.reader(comparison.operands[2], dtype)


class _Snapshot(NamedTuple):
    issue: int
    work: float
    counters: dict[Register, np.ndarray]
    gaps: np.ndarray
    """For each comparison and each thread, its left side minus its right side."""
    present: np.ndarray
    """How many threads of each block are in the loop."""


class Jump(NamedTuple):
    start: int
    """The first issue of the turns that stand for those left out."""
    repeats: np.ndarray
    work: float


@dataclass
class Watch:
    """One stay of the sampled threads in a loop. It takes a snapshot every `step` turns."""

    loop: Loop
    entered: int
    """The issue at which the threads came in."""
    turns: int = 0
    step: int = 1
    snapshots: list[_Snapshot] = field(default_factory=list)
    longest_jump: np.ndarray | None = None
    is_counted: bool = False
    """Whether a counter has been seen to approach its limit."""

    def begin_turn(self, batch: Batch, lanes: Lanes, issue: int, work: float) -> Jump | None:
        """Called at the loop's head. `work` counts the instructions that all threads have run so far."""
        self.turns += 1
        if self.turns == 2:  # Short turns are watched for longer, since a sector can serve several of them.
            wanted = min(_ISSUES_PER_STEP // (issue - self.entered), _MOST_TURNS_PER_STEP)
            self.step = 1 << max(wanted - 1, 0).bit_length()
        if self.turns < 2 or self.turns % self.step or not self.loop.comparisons:
            return None
        self.snapshots = [*self.snapshots[-2:], self._snapshot(batch, lanes, issue, work)]
        return self._jump(batch, lanes) if len(self.snapshots) == 3 else None

    def _snapshot(self, batch: Batch, lanes: Lanes, issue: int, work: float) -> _Snapshot:
        gaps = np.zeros((len(self.loop.comparisons), batch.size))
        for row, (left, right) in zip(gaps, self.loop.comparisons, strict=True):
            row[lanes.at] = spread(left(batch, lanes), lanes).astype(float) - right(batch, lanes)
        counters = {register: batch.register(register).copy() for register in self.loop.counters}
        present = np.bincount(batch.block_of[lanes.at], minlength=batch.blocks)
        return _Snapshot(issue, work, counters, gaps, present)

    def _jump(self, batch: Batch, lanes: Lanes) -> Jump | None:
        first, second, third = self.snapshots
        steps = self._safe_steps(batch, lanes)
        if self.loop.has_inner_loop and third.work - second.work != second.work - first.work:
            if self.longest_jump is None:
                self.longest_jump = steps // _JUMPS_IF_UNEVEN + 1
            steps = np.minimum(steps, self.longest_jump)
        if not steps.any():
            return None
        each = np.zeros(batch.size, np.int64)
        each[lanes.at] = steps[batch.block_of[lanes.at]]
        for register, now in third.counters.items():
            change = now - second.counters[register]
            steady = change == second.counters[register] - first.counters[register]
            batch.register(register)[steady] += (change * each.astype(now.dtype))[steady]
        self.snapshots = []
        return Jump(first.issue, steps / 2, (third.work - first.work) * float(steps.mean()) / 2)

    def _safe_steps(self, batch: Batch, lanes: Lanes) -> np.ndarray:
        """For each block, how many steps can pass before a comparison changes in any of its threads."""
        first, second, third = (snapshot.gaps[:, lanes.at] for snapshot in self.snapshots)
        slope = third - second
        # A comparison that changed in the watched turns counts too: they are unlike the next ones.
        closing = (slope == second - first) & (slope != 0) & ((first - slope / self.step) * slope <= 0)
        self.is_counted |= bool(closing.any())
        until_change = np.full(batch.size, np.inf)
        until_change[lanes.at] = np.where(closing, -third / slope, np.inf).min(axis=0)
        steps = until_change.reshape(batch.blocks, -1).min(axis=1) - _MARGIN / self.step
        unchanged = self.snapshots[0].present == self.snapshots[2].present
        return np.where(unchanged & np.isfinite(steps) & (steps > 0), steps, 0).astype(np.int64)

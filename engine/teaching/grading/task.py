"""What a teacher asks for. Whatever a task leaves open is chosen to suit each kernel."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...bench.profiler.subject import REALISTIC_N
from ...compiler.limits import RUN_SECONDS
from ...core.data.patterns import Pattern
from ...core.geometry import show
from ...core.problems import Problem, problems
from ...own.reference_file import reference_in
from .costs import Limit, noun

Shape = tuple[int, ...]

_VALUES_A_SECOND = 25_000


@dataclass(frozen=True)
class Trial:
    """One input, and the block that it is run with."""

    title: str
    shape: Shape
    block: Shape
    data: Pattern
    optional: bool = False
    """Whether it is further data that the teacher did not name."""
    bins: int = 0
    """How many a histogram must have. If the task does not say, each kernel is held to its own."""

    @property
    def n(self) -> int:
        return math.prod(self.shape)

    @property
    def covering(self) -> int:
        """So many blocks have a thread for every value."""
        return math.ceil(self.n / math.prod(self.block))


@dataclass(frozen=True)
class Edit:
    """A change to the starter that a student can choose, in place of typing."""

    code: str
    """Whole lines, indented as they will stand."""
    remark: str
    """Why it fails or works, for after it has run."""
    solves: bool = False
    """Marks the solution to show. The marking never looks at it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """docs/assignments.md explains the fields, which are the keys of its file."""

    name: str
    files: tuple[Path, ...]
    """The files that the task was read from."""
    trials: tuple[Trial, ...]
    """The plainest first, since the first to fail is the one that is drawn."""
    seed: int

    op: str | None = None
    reference: Path | None = None
    expect: str | None = None
    result: str | None = None
    per: str | None = None
    epsilon: float | None = None
    dtype: str | None = None

    kernel: str | None = None
    args: Mapping[str, Any] = field(default_factory=dict)
    grid: Shape | None = None
    most_blocks: int | None = None
    shared_bytes: int | None = None
    shared_bytes_per_thread: int | None = None

    tree: bool = False
    limits: Mapping[str, Limit] = field(default_factory=dict)
    most_us: float | None = None
    timed_n: Shape | None = None
    seconds: float | None = None

    title: str
    text: str = ""
    starter: str = ""
    hints: tuple[str, ...] = ()
    last_hint: bool = False
    gap: str = ""
    """The lines of the starter that every edit replaces."""
    edits: tuple[Edit, ...] = ()
    minutes: int = 15
    core: bool = False

    @property
    def problem(self) -> Problem | None:
        """The problem to solve. None if the task has a reference or an expression instead."""
        return problems()[self.op] if self.op else None

    @property
    def timed(self) -> Trial:
        """The input on which `most_us` is judged. By default it has 2^24 values, in the longest rows."""
        longest = max(self.trials, key=lambda trial: trial.n)
        rest = longest.shape[1:]
        shape = self.timed_n or (max(REALISTIC_N // math.prod(rest), 1), *rest)
        return Trial("The estimated time", shape, longest.block, Pattern("digits"))

    def seconds_for(self, trial: Trial) -> float:
        """Of processor time for one run, so that a busy machine fails nobody."""
        return self.seconds or round(RUN_SECONDS + trial.n / _VALUES_A_SECOND)

    def settings(self, trial: Trial) -> dict[str, Any]:
        """The trial's settings, as keywords of `check`."""
        per_thread, each = self.shared_bytes_per_thread, self.problem and self.problem.answer == "each"
        return {
            "n": trial.shape,
            "block": trial.block,
            "grid": min(self.most_blocks, trial.covering) if self.most_blocks else self.grid,
            "shared_bytes": per_thread * math.prod(trial.block) if per_thread else self.shared_bytes,
            "data": trial.data,
            "dtype": self.dtype,
            "op": self.op,
            "reference": self.reference and reference_in(str(self.reference)),
            "expect": self.expect,
            "result": None if each and self.result != "inplace" else self.result or "first",
            "per": self.per or ("row" if each and len(trial.shape) > 1 else None),
            "epsilon": self.epsilon,
            "kernel": self.kernel,
            "args": self.args,
        }

    @property
    def demands(self) -> str:
        """What is asked for, in a few sentences."""
        what = f"the {self.problem.title}" if self.problem else self.expect or "the reference's answer"
        single = not self.per and (self.problem is None or self.problem.answer == "one")
        place = _PLACES.get(self.result or "first", "") if single and (self.op or self.result) else ""
        sizes, blocks = (
            ", ".join(dict.fromkeys(show(getattr(trial, side)) for trial in self.trials))
            for side in ("shape", "block")
        )
        atomics = f"at most one global atomic per block{'' if single else ' on each cell'}"
        rules = [f"be a tree, with {atomics}"] if self.tree else []
        rules.append("have no bug, such as a race")
        rules += [f"take at most {most} {noun(cost)}" for cost, most in self.limits.items()]
        if self.most_us:
            rules.append(
                f"take at most {self.most_us:g} µs for n = {show(self.timed.shape)}, by the estimate"
            )
        what += f" of each {self.per}" if self.per else place
        names = " The names in the expression are those of its parameters." if self.expect else ""
        return (
            f"The kernel must compute {what}, for n = {sizes}, in blocks of {blocks} threads.{names} "
            f"It must {', and '.join(rules)}. It is launched once, from its own file alone: host code is "
            "never run."
        )


_PLACES = {
    "first": " in the first cell of its output",
    "partials": " as a partial result for each block",
    "inplace": " in place",
}

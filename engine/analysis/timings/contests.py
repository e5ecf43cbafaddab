"""The kernels and libraries that were timed on one problem, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...core.problems import problems
from .results import TORCH, BenchmarkResults, Measurement
from .tables import Table, size_text, times_text, timing


def work_of(op: str | None) -> str:
    """The operation under which `op` is compared: an exclusive scan does the work of an inclusive one."""
    return (op or "").removeprefix("exclusive-")


@dataclass(frozen=True)
class Contest:
    measurements: tuple[Measurement, ...]
    """The measurements, with the slowest first."""
    problem: str
    values: str
    """The input in words, such as “2²⁶ float32 values”."""

    @classmethod
    def of(cls, measurements: Iterable[Measurement]) -> "Contest":
        """A contest of these measurements, named after the problem of the first one."""
        first, *_ = every = tuple(measurements)
        work = work_of(first.op)
        problem = problems()[work].title.removeprefix("inclusive ") if work in problems() else work
        problem += " of each column" if first.by_column else ""
        rows = f", rows of {first.columns:,}" if first.columns else ""
        slowest_first = tuple(sorted(every, key=lambda m: -m.median_us))
        return cls(slowest_first, problem + rows, f"{size_text(first.n)} {first.dtype} values")

    @property
    def title(self) -> str:
        return f"{self.problem[0].upper()}{self.problem[1:]}"

    def over_torch(self, measurement: Measurement) -> float | None:
        theirs = next((m for m in self.measurements if m.name == TORCH), None)
        return theirs.median_us / measurement.median_us if theirs else None


def contests(results: BenchmarkResults) -> list[Contest]:
    """One contest for each problem other than the plain sum."""
    groups: dict[tuple[str, int, bool], list[Measurement]] = {}
    for m in results.by_problem:
        groups.setdefault((work_of(m.op), m.columns, m.by_column), []).append(m)
    return [Contest.of(group) for group in groups.values()]


def contest_table(*shown: Contest) -> Table:
    header: tuple[str, ...] = ("Problem", "Kernel", "Block", "µs", "Spread", "GB/s", "Speed over PyTorch's")
    rows = tuple(
        (contest.title, m.name, str(m.block or ""), *timing(m), times_text(contest.over_torch(m)))
        for contest in shown
        for m in contest.measurements
    )
    columns = slice(0 if len(shown) > 1 else 1, None if any(row[-1] for row in rows) else -1)
    return Table(header[columns], tuple(row[columns] for row in rows), names=2 if len(shown) > 1 else 1)

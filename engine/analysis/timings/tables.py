"""A benchmark's results as rows of text, which the page and the terminal both show."""

from dataclasses import dataclass

from .ladder import FASTEST, LADDER, against_cub, rungs
from .results import CUB, ON_VECTORS, BenchmarkResults, Measurement

METHOD = (
    "Each answer is checked before it is timed. A time is the median GPU time of all passes, on a cold L2 "
    "cache, and half of the samples lie within the spread. What queueing the work costs the CPU (Host µs) "
    "is no part of a time."
)


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    names: int = 1
    """How many columns name the row. The others hold numbers."""


def size_text(n: int) -> str:
    """A size in words: 2²² for a power of two, and 1,000 for any other."""
    if n & (n - 1):
        return f"{n:,}"
    return "2" + str(n.bit_length() - 1).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def size_label(n: int) -> str:
    return " = ".join(dict.fromkeys((size_text(n), f"{n:,}")))


def figure_text(value: float) -> str:
    """A number with at least three digits, and never an exponent."""
    return f"{value:,.{0 if value >= 1000 else 1 if value >= 10 else 2 if value >= 0.1 else 3}f}"


def times_text(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.{2 if ratio >= 0.01 else 4}f}×"


def timing(m: Measurement) -> tuple[str, ...]:
    spread = f"±{50 * (m.high_us - m.low_us) / m.median_us:.1f}%"
    return figure_text(m.median_us), spread, figure_text(m.gb_per_s)


def ladder_table(results: BenchmarkResults, n: int) -> Table:
    """The rungs, then whatever else was timed at this size."""
    header = (
        "Kernel",
        "Block",
        "µs",
        "Spread",
        "GB/s",
        "Step",
        "Total",
        "Harris step",
        "Harris total",
        "Host µs",
    )
    gains = {
        rung.measurement.name: (rung.step, rung.total, rung.harris_step, rung.harris_total)
        for rung in rungs(results, n)
    }
    rows = (
        (
            m.name,
            str(m.block or ""),
            *timing(m),
            *map(times_text, gains.get(m.name, [None] * 4)),
            f"{m.host_us:,.0f}",
        )
        for m in comparable(results, n)
    )
    return Table(header, tuple(rows))


def comparable(results: BenchmarkResults, n: int) -> list[Measurement]:
    """The measurements that reduce n numbers to one: the rungs in order, then libraries, then the rest."""
    numbers = [m for m in results.at(n).values() if m.name not in ON_VECTORS]
    return sorted(numbers, key=lambda m: (m.name not in LADDER, m.block is not None))


def cub_table(measurements: tuple[Measurement, ...]) -> Table:
    header = "Problem", "n", f"{FASTEST} µs", "Spread", "GB/s", "CUB µs", "Spread", "GB/s", "Speed over CUB's"
    pairs = against_cub(measurements)
    rows = tuple(
        (f"{ours.dtype} {ours.op}", f"{ours.n:,}", *timing(ours))
        + ((*timing(cub), f"{cub.median_us / ours.median_us:.3f}×") if cub else ("",) * 4)
        for ours, cub in pairs
    )
    columns = len(header) if any(cub for _, cub in pairs) else 5
    return Table(header[:columns], tuple(row[:columns] for row in rows))


def sweep_table(measurements: list[Measurement], by: str) -> Table:
    """GB/s, a row for each contender and a column for each `n` or `block`."""
    places = sorted({getattr(m, by) for m in measurements})
    speeds = {(m.name, getattr(m, by)): figure_text(m.gb_per_s) for m in measurements}
    names = dict.fromkeys(m.name for m in measurements)
    rows = tuple((name, *(speeds.get((name, place), "") for place in places)) for name in names)
    return Table(("Kernel", *map(size_text if by == "n" else str, places)), rows)


def headlines(results: BenchmarkResults, n: int) -> dict[str, str]:
    """The few figures to remember, by their labels. What was not measured is left out."""
    said = {}
    if fastest := next((rung for rung in rungs(results, n) if rung.measurement.name == FASTEST), None):
        ours = fastest.measurement
        said[f"Top rung: {FASTEST}"] = f"{figure_text(ours.gb_per_s)} GB/s"
        said["Speed over the first rung"] = f"{fastest.total:.1f}×"
        if cub := results.at(n).get(CUB):
            said["Speed over NVIDIA's CUB library"] = times_text(cub.median_us / ours.median_us)
    if results.copy:
        said["Memory bandwidth, by a copy"] = f"{results.copy.gb_per_s:,.0f} GB/s"
    return said

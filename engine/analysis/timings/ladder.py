"""The optimisation ladder: what each rung gains here, beside what it gained when it was published."""

from dataclasses import dataclass

from .results import CUB, BenchmarkResults, Measurement

HARRIS_CREDIT = "Mark Harris, “Optimizing Parallel Reduction in CUDA”, NVIDIA, 2007: 2²² integers on a G80"
HARRIS_URL = "https://developer.download.nvidia.com/assets/cuda/files/reduction.pdf"

# Each rung: what it changes, and the speed-up over the first that Harris published for it.
LADDER: dict[str, tuple[str, float | None]] = {
    "interleaved-divergent": ("The starting point", 1.0),
    "interleaved-strided": ("Fewer divergent warps", 2.33),
    "sequential": ("No bank conflicts", 4.68),
    "first-add": ("Two values per thread", 8.34),
    "unrolled-warp": ("Fewer block barriers", 15.01),
    "fully-unrolled": ("No loop in the tree", 21.16),
    "grid-stride": ("Many values per thread", 30.04),
    "warp-shuffle": ("Registers, not shared memory", None),
    "single-pass": ("16-byte loads, one launch", None),
}
FASTEST = "single-pass"

WORTHWHILE = 1.03
"""A smaller speed-up, or one within the spread, counts as none."""


@dataclass(frozen=True)
class Rung:
    measurement: Measurement
    change: str
    step: float | None
    """Its speed over that of the rung before."""
    total: float
    """Its speed over that of the first rung."""
    harris_step: float | None
    harris_total: float | None
    helps: bool | None


def rungs(results: BenchmarkResults, n: int) -> list[Rung]:
    measured, climbed = results.at(n), []
    names = [name for name in LADDER if name in measured]
    for index, name in enumerate(names):
        this, before = measured[name], measured[names[max(index - 1, 0)]]
        step = before.median_us / this.median_us
        change, published = LADDER[name]
        harris_step, harris_total = (
            published / base if published and (base := LADDER[other][1]) else None
            for other in (before.name, names[0])
        )
        total = measured[names[0]].median_us / this.median_us
        helps = step >= WORTHWHILE and this.high_us < before.low_us
        if index:
            climbed.append(Rung(this, change, step, total, harris_step, harris_total, helps))
        else:
            climbed.append(Rung(this, change, None, total, None, harris_total, None))
    return climbed


def against_cub(measurements: tuple[Measurement, ...]) -> list[tuple[Measurement, Measurement | None]]:
    """The fastest rung's measurements, each with CUB's of the same problem, if that was timed."""
    theirs = {(m.n, m.dtype, m.op): m for m in measurements if m.name == CUB}
    return [(m, theirs.get((m.n, m.dtype, m.op))) for m in measurements if m.name == FASTEST]


def remarks(results: BenchmarkResults, n: int) -> list[str]:
    """A sentence for each rung that does not help on this card at this size."""
    said = []
    for rung in rungs(results, n):
        if rung.helps is False and rung.step:
            slower = rung.step < 1 / WORTHWHILE
            verdict = "is slower than the rung before" if slower else "brings no clear gain"
            then = f" It gave Harris {rung.harris_step:.2f}×." if rung.harris_step else ""
            said.append(f"{rung.measurement.name} {verdict} here ({rung.step:.2f}×).{then}")
    return said

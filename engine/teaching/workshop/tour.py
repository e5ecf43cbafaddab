"""The order of the tour, and running one of its stops."""

from collections.abc import Callable

from ...analysis.timings.ladder import FASTEST
from ...bench import Timed, time_of
from ...bench.rivals import BLOCK, FASTEST_BLOCK
from ...compiler.numba.recipe import Recipe
from ...core.errors import InputError, LabError
from ...core.text import quoted
from . import sources
from .exercises import EXERCISES, Exercise
from .record import Evidence, Stop
from .stops import beyond, blocks, bugs, ladder, tree

PARTS: dict[str, tuple[Stop | Exercise, ...]] = {
    "The tree": (
        tree.ONE_THREAD,
        tree.ALL_AT_ONCE,
        tree.TREE,
        tree.BIGGER_TREE,
        EXERCISES["finish-the-tree"],
        tree.ATOMICS,
    ),
    "Many blocks": (blocks.MANY_BLOCKS, blocks.RAGGED_TAIL, blocks.BLOCKS_RACE, EXERCISES["one-total"]),
    "Classic bugs": (
        bugs.MISSING_BARRIER,
        EXERCISES["mend-the-barrier"],
        EXERCISES["mend-the-max"],
        bugs.OVERFLOW,
        bugs.FLOAT_ORDER,
    ),
    "Making it fast": (
        ladder.DIVERGENCE,
        ladder.BANKS,
        ladder.SHUFFLES,
        EXERCISES["stride-the-grid"],
        ladder.LADDER,
    ),
    "Beyond the sum": (
        beyond.ARGMAX,
        beyond.VARIANCE,
        beyond.SOFTMAX,
        beyond.SCAN,
        EXERCISES["mend-the-scan"],
        beyond.HISTOGRAM,
    ),
}
TOUR = {stop.name: stop for stops in PARTS.values() for stop in stops}

TIMED_N = 2**26


def stop_named(name: str) -> Stop | Exercise:
    if name not in TOUR:
        raise InputError(f"There is no stop {quoted(name)}. Choose from {', '.join(TOUR)}.")
    return TOUR[name]


def gather(stop: Stop, backend: str = "auto", progress: Callable[..., object] | None = None) -> Evidence:
    reports = tuple(run(backend=backend) for run in stop.runs)
    try:
        return Evidence(reports, _times(stop, backend, progress))
    except LabError:  # a GPU that is too full to time must not stop a class: the recording says what it is
        return Evidence(reports, _times(stop, "model", progress))


def _times(stop: Stop, backend: str, progress: Callable[..., object] | None) -> dict[str, Timed]:
    times = {}
    for done, name in enumerate(stop.timed):
        if progress:
            progress(done / len(stop.timed), f"Timing {name}")
        timed = time_of(name, TIMED_N, FASTEST_BLOCK if name == FASTEST else BLOCK, backend=backend)
        assert timed, "the recording has every algorithm of the catalogue"
        times[name] = timed
    return times


def recipes() -> list[Recipe]:
    """Every kernel that the tour does not borrow from the catalogue or the clinic."""
    runs = [run for stop in TOUR.values() if isinstance(stop, Stop) for run in stop.runs]
    own = [sources.recipe(sources.read(run.name)) for run in runs if isinstance(run, sources.OneBlock)]
    return own + [recipe for exercise in EXERCISES.values() for recipe in exercise.recipes()]

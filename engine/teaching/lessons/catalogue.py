"""The lessons, in teaching order."""

from importlib import import_module

from ...core.errors import InputError
from ...core.text import quoted
from .record import Lesson

_FOLDERS = (
    "missing_shared_size",
    "short_shared_size",
    "int_shared_for_floats",
    "in_place_second_pass",
    "unguarded_up_sweep",
    "unwritten_tail",
    "every_block_writes_cell_zero",
    "racy_accumulator",
    "cross_block_race",
    "missing_barrier",
    "barrier_in_branch",
    "lockstep_warp",
    "odd_block_size",
    "wrong_identity",
    "int_overflow",
    "float_order",
    "half_total_stalls",
    "variance_cancels",
    "softmax_overflow",
    "argmax_ties",
    "scan_in_place",
    "uncoalesced_loads",
    "atomic_per_thread",
    "too_few_blocks",
)

LESSONS: dict[str, Lesson] = {
    each.name: each for each in (import_module(f".{folder}", __package__).LESSON for folder in _FOLDERS)
}


def lesson_named(name: str) -> Lesson:
    if not isinstance(name, str) or name not in LESSONS:
        raise InputError(f"There is no lesson {quoted(str(name))}. Choose from {', '.join(LESSONS)}.")
    return LESSONS[name]

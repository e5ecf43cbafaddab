"""A run's totals in words, for a page, a sheet and the terminal alike."""

from typing import NamedTuple

from ...core.text import counted
from ...core.trace.data import Totals


class NamedTotal(NamedTuple):
    name: str
    total: int
    meaning: str


def heading(totals: Totals) -> str:
    return "The whole run" if totals.scope == "run" else "The block shown"


def rows(totals: Totals) -> list[NamedTotal]:
    return [
        NamedTotal(
            "Additions", totals.additions, "The work: additions and subtractions of data, not of indices."
        ),
        NamedTotal("Comparisons", totals.comparisons, "Of data, as in a max."),
        NamedTotal(
            "Depth",
            totals.depth,
            "The longest chain of operations on data in which each needs the one before. "
            "No number of threads can shorten it.",
        ),
        NamedTotal("Barriers", totals.barriers, "Each block counts each one that it passes."),
        NamedTotal("Shared atomics", totals.shared_atomics, "Updates that queue only within a block."),
        NamedTotal(
            "Global atomics", totals.global_atomics, "Updates that queue with those of every other block."
        ),
        NamedTotal(
            "Memory requests", totals.requests, "To global memory: one for a warp's load, store or atomic."
        ),
        NamedTotal("Memory sectors", totals.sectors, "The pieces of 32 bytes that those requests move."),
    ]


def in_brief(totals: Totals) -> str:
    parts = [
        counted(totals.additions, "addition"),
        counted(totals.comparisons, "comparison") if totals.comparisons else "",
        f"depth {totals.depth:,}",
        counted(totals.barriers, "barrier"),
        counted(totals.shared_atomics + totals.global_atomics, "atomic"),
        counted(totals.requests, "memory request"),
    ]
    return f"{heading(totals)}: {' · '.join(filter(None, parts))}"

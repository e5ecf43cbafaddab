"""Follows a value that reaches no result to the last place where it was seen."""

from dataclasses import replace

import numpy as np

from ....core.trace.hazards import Access, DroppedInput
from .nodes import Op, Tape, Transfer


def first_load(tape: Tape, nodes: np.ndarray) -> Access | None:
    """The first read of memory that finds one of the nodes in this mask."""
    for transfer in tape.transfers:
        if not transfer.stores and (found := nodes[transfer.nodes]).any():
            return transfer.issue.access(int(found.argmax()), "read")
    return None


def _same_copy(transfer: Transfer, other: Transfer, position: int) -> np.ndarray:
    """Which lanes of a transfer use the array that one lane of another does.

    Each block has its shared one.
    """
    if transfer.region is not other.region:
        return np.zeros(len(transfer.words), bool)
    pitch = other.region.pitch
    return transfer.words * transfer.size // pitch == int(other.words[position]) * other.size // pitch


def next_load(tape: Tape, time: int, position: int, nodes: np.ndarray) -> Access | None:
    """After the store that is transfer number `time`, the next read of its array that finds one of
    `nodes`."""
    store = tape.transfers[time]
    for later in tape.transfers[time + 1 :]:
        if not later.stores and (found := _same_copy(later, store, position) & nodes[later.nodes]).any():
            return later.issue.access(int(found.argmax()), "read")
    return None


def cell_of(transfer: Transfer, position: int) -> int:
    return int(transfer.words[position]) % (transfer.region.pitch // transfer.size)


def dropped(tape: Tape, live: np.ndarray, term: int, leaf: int, count: int) -> DroppedInput:
    """`term` is made of the input `leaf`, and is one of `count` that are lost."""
    carriers = tape.made_of(term) & ~live
    carriers[term] = True
    last, (array, first) = int(np.flatnonzero(carriers)[-1]), tape.input_of(leaf)
    at = first_load(tape, carriers) if tape.ops[last] == Op.INPUT else tape.access(last)
    assert at is not None
    hazard = DroppedInput(fate="left-in-register", at=at, array=array, cell=leaf - first, count=count)
    stores = [time for time, each in enumerate(tape.transfers) if each.stores and last in each.nodes]
    if not stores:
        return hazard
    time, store = stores[-1], tape.transfers[stores[-1]]
    position = int((store.nodes == last).argmax())
    if read_again := next_load(tape, time, position, np.arange(tape.size) == last):
        return replace(hazard, at=read_again)
    wrote = store.issue.access(position, "write")
    hazard = replace(
        hazard, fate="left-in-cell", at=wrote, home=store.region.name, home_cell=cell_of(store, position)
    )
    for later in tape.transfers[time + 1 :]:
        if (
            later.stores
            and later.region is store.region
            and (hits := later.words == store.words[position]).any()
        ):
            return replace(
                hazard, fate="overwritten", at=later.issue.access(int(hits.argmax()), "write"), other=wrote
            )
    reader = next_load(tape, time, position, live)
    return replace(hazard, at=reader, other=wrote) if reader else hazard

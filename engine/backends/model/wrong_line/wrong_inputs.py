"""Finds where a wrong value misses an input that it needs, or takes one that it should not."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ....core.geometry import WARP
from ....core.trace.hazards import Access, Hazard, WrongInputs
from ..tape.nodes import Op, Tape
from ..tape.totals import DistinctTotals
from ..tape.trail import cell_of, dropped, first_load, next_load
from .needs import Needs


def _of_array(tape: Tape, nodes: np.ndarray, name: str) -> np.ndarray:
    own = np.zeros(tape.size, bool)
    own[tape.inputs[name]] = nodes[tape.inputs[name]]
    return own


def missing_input(tape: Tape, used: np.ndarray, needs: Needs, output: int) -> Iterator[Hazard]:
    """`used` is a mask of all that goes into the wrong value."""
    for which, buffer in enumerate(needs.plan.inputs):
        own = tape.inputs.get(buffer.name)
        if own is None or (cell := needs.one_of(which, np.flatnonzero(~used[own]))) is None:
            continue
        carriers = tape.made_of(own.start + cell)
        # A value that is made of no input at all took nothing from any read.
        taken = used if (used & tape.varies[: tape.size]).any() else np.ones(tape.size, bool)
        found = partial(WrongInputs, array=buffer.name, cell=cell, output=output)
        if passed := _passed_over(tape, carriers, taken):
            yield found(at=passed[0], fault="missing", home=passed[1], home_cell=passed[2])
        elif at := _shuffled_past(tape, carriers, taken):
            yield found(at=at, fault="shuffled")
        elif at := first_load(tape, _of_array(tape, taken, buffer.name)):
            yield found(at=at, fault="missing")


def _shuffled_past(tape: Tape, carriers: np.ndarray, used: np.ndarray) -> Access | None:
    """The last shuffle in which a lane offered the missing value, and a lane of its warp took another."""
    for issue, offered, received in reversed(tape.shuffles):
        block, thread = np.divmod(issue.ids, issue.place.threads)
        warps = block * issue.place.threads + thread // WARP
        if (beside := used[received] & np.isin(warps, warps[carriers[offered]])).any():
            return issue.access(int(beside.argmax()))
    return None


def _passed_over(tape: Tape, carriers: np.ndarray, used: np.ndarray) -> tuple[Access, str, int] | None:
    """The read of a shared array that took other values, while the missing one was in that array."""
    for time, store in reversed(list(enumerate(tape.transfers))):
        if store.stores and store.region.space == "shared":
            holding = np.flatnonzero(carriers[store.nodes])
            blocks = store.words[holding] * store.size // store.region.pitch
            for position in holding[np.unique(blocks, return_index=True)[1]][:16].tolist():
                if load := next_load(tape, time, position, used):
                    return load, store.region.name, cell_of(store, position)
    return None


def extra_input(tape: Tape, used: np.ndarray, needs: Needs, output: int) -> Iterator[Hazard]:
    """A loop that runs too far takes its extra value at one end or the other."""
    for which, buffer in enumerate(needs.plan.inputs):
        own = tape.inputs.get(buffer.name, slice(0, 0))
        cells = np.flatnonzero(used[own])
        for cell in (*cells[-1:].tolist(), *cells[:1].tolist()):
            if needs.any_of(which, np.array([cell])) is False and needs.any_of(which, cells):
                leaf = np.arange(tape.size) == own.start + cell
                if at := first_load(tape, leaf):
                    yield WrongInputs(at=at, array=buffer.name, cell=cell, fault="extra", output=output)


def short_total(totals: DistinctTotals, output: int) -> Iterator[Hazard]:
    """The only total of its kind in a wrong value, if it has just a part of the inputs that the value
    uses."""
    tape = totals.tape
    for kind in totals.kinds():
        inputs = totals.inputs_of(kind.nodes)
        for name, own in tape.inputs.items() if len(np.unique(kind.totals)) == 1 else ():
            missing, term = totals.live[own] & ~inputs[own], int(kind.nodes.min())
            at = first_load(tape, inputs) if tape.ops[term] == Op.INPUT else tape.access(term)
            if at and inputs[own].any() and missing.any():
                cell, count = int(missing.argmax()), int(missing.sum())
                yield WrongInputs(
                    at=at, array=name, cell=cell, count=count, fault=kind.op.name.lower(), output=output
                )


def lost_counts(totals: DistinctTotals) -> Iterator[Hazard]:
    """Values that were counted into a bin which never reaches the answer."""
    lost = np.flatnonzero((totals.ops == Op.SCATTER) & ~totals.live & (totals.last > 0))
    if len(lost):
        term = int(lost[0])
        yield dropped(
            totals.tape, totals.live, term, int(totals.first[term]), len(np.unique(totals.first[lost]))
        )

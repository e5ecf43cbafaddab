"""Terms that a total loses or takes twice, and a max or a min that no input ever changes.

A correct kernel may leave inputs out. So an input counts as lost only if the kernel had begun to add it, and
only where the totals divide the inputs among them, which those of a stencil or a scan do not.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ....core.ptx.flow import results, sources
from ....core.trace.hazards import EndsAtStart, Hazard, RepeatedInput
from ..tape.nodes import Op
from ..tape.structure import FEW
from ..tape.totals import DistinctTotals, TermKind
from ..tape.trail import dropped


def lost_terms(totals: DistinctTotals, kind: TermKind, told: Mapping[str, range]) -> Iterator[Hazard]:
    tape = totals.tape
    if kind.overlaps:
        return
    begun = np.concatenate([*_begun(totals, kind.op)])
    begun = begun[totals.form[begun] == totals.form[kind.nodes[0]]]
    # The last value of an argmax only takes part in a comparison.
    compared = tape.operands[: tape.size][totals.live & (totals.ops >= Op.LT) & (totals.ops <= Op.GE), :2]
    arrived = totals.inputs_of(np.append(kind.nodes, compared if kind.op != Op.ADD else kind.nodes[:0]))
    lost = totals.inputs_of(begun) & ~arrived
    if lost.any():
        lost &= ~tape.sources(tape.masked)
    for name, nodes in tape.inputs.items():
        if cells := told.get(name):
            lost[nodes][: cells.start] = lost[nodes][cells.stop :] = False
    if lost.any():
        leaf = int(lost.argmax())
        term = begun[(totals.first[begun] == leaf) | (totals.last[begun] == leaf)][0]
        count = int(lost[tape.inputs[tape.input_of(leaf)[0]]].sum())
        yield dropped(tape, totals.live, int(term), leaf, count)


def _begun(totals: DistinctTotals, op: Op) -> Iterator[np.ndarray]:
    """Terms that were combined in vain, or put in a shared array in which partial results are combined."""
    partial = (totals.ops == op) & (totals.count > 1)
    for nodes, _ in totals.terms_under(np.flatnonzero(partial & ~totals.live)):
        yield nodes
    stores = [each for each in totals.tape.transfers if each.stores and each.region.space == "shared"]
    trees = {store.region for store in stores if (partial[store.nodes] & totals.live[store.nodes]).any()}
    yield from (store.nodes for store in stores if store.region in trees)


def repeated_terms(totals: DistinctTotals, kind: TermKind) -> Iterator[Hazard]:
    """One thread may well add a cell twice, at a clamped border. Threads that add together should not."""
    tape, again = totals.tape, kind.times > 1
    if kind.op != Op.ADD or kind.is_shared or not 0 < 2 * again.sum() < len(again):
        return
    chosen = np.flatnonzero(again)[totals.last[kind.nodes[again]].argmin()]
    term, total = int(kind.nodes[chosen]), int(kind.totals[chosen])
    parts = tape.sources([np.array([total])], through=totals.ops == Op.ADD) & (totals.ops == Op.ADD)
    adders = {
        (step.issue.place.first_block, thread)
        for step in tape.steps
        if step.op == Op.ADD and step.issue
        for thread in step.issue.ids[parts[step.nodes]][:2].tolist()
    }
    if len(adders) < 2:
        return
    leaf = int(totals.last[term])
    holds = tape.made_of(leaf)
    meetings = np.flatnonzero(parts & holds[tape.operands[: tape.size, :2].T].all(axis=0))
    if len(meetings):
        name, first = tape.input_of(leaf)
        at, times = tape.access(int(meetings[0])), int(kind.times[chosen])
        yield RepeatedInput(at=at, array=name, cell=leaf - first, count=int(again.sum()), times=times)


def ends_at_start(
    totals: DistinctTotals, roots: np.ndarray, blames_cell: Callable[[float], bool]
) -> Iterator[EndsAtStart]:
    """If all the maxima or all the minima among `roots` end at a constant that beats each of their terms."""
    tape = totals.tape
    for op in (Op.MAX, Op.MIN):
        own = roots[(totals.ops[roots] == op) & (totals.count[roots] >= FEW)]
        if not len(own) or (tape.values[own] != (start := float(tape.values[own[0]]))).any():
            continue
        parts = np.flatnonzero(tape.sources([own], through=totals.ops == op) & (totals.ops == op))
        operands = tape.operands[parts, :2]
        terms = operands[tape.varies[operands] & (totals.ops[operands] != op)]
        values = tape.values[terms]
        if np.isnan(values).all() or (values == start).any():
            continue
        starts = (~tape.varies[operands] & (tape.values[operands] == start)).any(axis=1)
        if _bounds_each_term(totals, parts[starts], terms):
            continue
        for node in parts[starts][:1].tolist():
            issue = tape.step_of(node).issue
            in_cell = issue is not None and issue.instruction.opcode in ("atom", "red")
            # A constant that only meets the finished total is a bound on it, as in max(largest, 1e-6).
            if blames_cell(start) if in_cell else totals.count[node] < totals.count[own].min():
                best = np.nanmax(values) if op == Op.MAX else np.nanmin(values)
                yield EndsAtStart(
                    at=tape.access(node), start=start, best=float(best), larger=op == Op.MAX, in_cell=in_cell
                )


def _bounds_each_term(totals: DistinctTotals, meetings: np.ndarray, terms: np.ndarray) -> bool:
    """Whether a constant meets every term on its own, as in a ReLU. A loop's running value does not count,
    although it too meets every term if each thread has just one."""
    tape, meets = totals.tape, np.zeros(totals.tape.size, bool)
    meets[meetings] = True
    for step in tape.steps:
        if step.issue and meets[step.nodes].any():
            instruction = step.issue.instruction
            is_running = instruction.opcode in ("atom", "red") or {*results(instruction)} & {
                *sources(instruction)
            }
            meets[step.nodes] &= not is_running
    return bool(np.isin(terms, tape.operands[: tape.size][meets, :2]).all())

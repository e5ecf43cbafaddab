"""Garbage that a launch finds in persistent memory, and where it goes.

To read it is no fault, nor to leave what is made of it in cells that nobody will look at.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....core.trace.data import Kind
from ....core.trace.hazards import UnwrittenRead
from ..checks.evidence import Evidence
from ..machine.graph import Graph
from .heap import UNWRITTEN
from .session import HeapSession
from .usage import Use


@dataclass(frozen=True, eq=False)
class GarbageRead:
    hazard: UnwrittenRead
    """Unless it `reaches_output`, it decides a branch or an address."""
    use: Use
    mark: int
    """The mark of the bytes that were read."""
    spoils: dict[Use, np.ndarray]
    """The grains that now hold something made of them."""


def _computed(graph: Graph) -> np.ndarray:
    """The nodes that are more than a copy."""
    nodes = np.zeros(graph.size, bool)
    for tick in graph.ticks:
        nodes[tick.nodes] = tick.kind in (Kind.COMBINE, Kind.CONVERT, Kind.ATOMIC)
    return nodes


def excuse_padding(session: HeapSession, evidence: Evidence) -> None:
    """Unwritten shared or local bytes that are only moved into an array of structs are taken for padding."""
    left = [
        (region.dtype, region.tags[region.tags != 0]) for region in session.uses if region.tags is not None
    ]
    if not evidence.suspects or all(dtype for dtype, _ in left):
        return
    graph = session.graph
    computed = np.flatnonzero(_computed(graph) & (graph.weights((tags for _, tags in left), False) != 0))
    used = graph.weights([computed, *evidence.steering, *(tags for dtype, tags in left if dtype)], False) != 0
    evidence.suspects = [
        each
        for each in evidence.suspects
        if used[each.nodes].any() or not isinstance(each.hazard(0, 1, True), UnwrittenRead)
    ]


def excuse_unfollowed(session: HeapSession, evidence: Evidence) -> None:
    """With no graph, padding cannot be told from garbage, nor can garbage be followed into later launches."""
    has_structs = any(not region.dtype and region.tags is not None for region in session.uses)
    doubtful = evidence.withdraw(UnwrittenRead) if has_structs else []
    if doubtful or evidence.inherited:
        evidence.unchecked = (
            "It reads memory that nothing has written, and is too large for the CPU model to tell whether "
            "that matters. Try a smaller input."
        )


def garbage_reads(session: HeapSession, evidence: Evidence) -> Iterator[GarbageRead]:
    """Those that decide something or leave a trace: one for each array and mark."""
    if not evidence.inherited:
        return
    graph, groups = session.graph, defaultdict(list)
    for region, nodes, words, size in evidence.inherited:
        assert region.garbage is not None
        use, marks = session.uses[region], region.garbage.reshape(-1, size)[words].max(axis=1)
        cells = words * size // use.cell if use.views else words
        for mark in np.unique(marks).tolist():
            groups[use, mark].append((nodes[marks == mark], cells[marks == mark]))
    written = {use: region.tags for region, use in session.uses.items() if region.tags is not None}
    decides = graph.weights(evidence.steering, signed=False) != 0
    lasts = graph.weights((tags[tags != 0] for tags in written.values()), signed=False) != 0
    for (use, mark), parts in groups.items():
        nodes, cells = map(np.concatenate, zip(*parts, strict=True))
        steers = bool(decides[nodes].any())
        if len(matter := np.flatnonzero((decides if steers else lasts)[nodes])):
            first, made = int(nodes[matter[0]]), graph.descendants(nodes)
            if mark == UNWRITTEN and not use.region.dtype:  # to move a struct is to move its padding too
                made = graph.descendants(made & _computed(graph))
            hazard = UnwrittenRead(
                at=graph.access(first),
                array=use.name,
                cell=int(cells[matter[0]]),
                count=len(matter),
                time=graph.locate(first)[0],
                space="global",
                reaches_output=not steers,
            )
            spoils = {each: made[tags] for each, tags in written.items() if made[tags].any()}
            if steers or spoils:
                yield GarbageRead(use.renumbered(hazard), use, mark, spoils)

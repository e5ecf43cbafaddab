"""What became of an input that reaches the answer never, or more than once."""

from dataclasses import replace

import numpy as np

from ....core.trace.data import Kind
from ....core.trace.hazards import Access, DroppedInput, Hazard, RepeatedInput
from ..machine.graph import Graph
from ..machine.memory import Region
from ..machine.session import Session
from .evidence import Evidence


def one_dropped(
    session: Session, evidence: Evidence, region: Region, dropped: np.ndarray, origin: np.ndarray | None
) -> Hazard:
    """Tell of the first; or, of values that were compared, of the one that got furthest."""
    index, count = int(dropped.argmax()), int(dropped.sum())
    if origin is not None:
        leaves = region.first_leaf + np.flatnonzero(dropped)
        stuck = np.intersect1d(leaves, origin[np.concatenate([leaves[:0], *evidence.lost_to_nan])])
        if len(stuck):
            return replace(
                _dropped(session, region, int(stuck[0]) - region.first_leaf, count), fate="lost-to-nan"
            )
        if (furthest := int(np.flatnonzero(np.isin(origin, leaves))[-1])) > leaves[-1]:
            index = int(origin[furthest]) - region.first_leaf
    hazard = _dropped(session, region, index, count)
    return (
        replace(hazard, fate="skipped")
        if hazard.fate == "never-read" and not dropped[index:].all()
        else hazard
    )


def last_access(session: Session) -> Access:
    """Somewhere to point at when no thread is to blame: the kernel's last line."""
    ticks = session.graph.ticks
    return ticks[-1].access(0) if ticks else Access(0, 0, 0, 1, 0)


def _dropped(session: Session, region: Region, index: int, count: int) -> DroppedInput:
    """Follow one lost input to the last place where it was seen."""
    graph = session.graph
    carriers = np.flatnonzero(graph.descendants(region.first_leaf + index))
    hazard = DroppedInput(
        fate="never-read", at=last_access(session), array=region.name, cell=index, count=count
    )
    if len(carriers) == 1:
        load = next((t for t in graph.ticks if t.kind == Kind.LOAD and t.region is region), None)
        return replace(hazard, at=load.access(0), time=len(graph.ticks)) if load else hazard
    time, position = graph.locate(int(carriers[-1]))
    tick = graph.ticks[time]
    hazard = replace(hazard, fate="left-in-register", at=tick.access(position), time=time)
    if tick.kind not in (Kind.STORE, Kind.ATOMIC) or tick.region is None:
        return hazard
    if tick.offsets is None or tick.bits is None:
        return replace(hazard, fate="stored", home=tick.region.name)
    offset, home = int(tick.offsets[position]), tick.region
    hazard = replace(hazard, fate="left-in-cell", home_cell=offset // tick.bits.itemsize, home=home.name)
    next_read = None
    for later in graph.ticks[time:]:
        if later.region is not home or later.offsets is None:
            continue
        peers = np.full(len(later.ids), True)
        if home.space == "shared":
            peers = later.ids // later.place.threads == tick.ids[position] // tick.place.threads
        if later is tick:
            peers[: position + 1] = False
        hits = np.flatnonzero(peers & (later.offsets == offset))
        if later.kind == Kind.STORE and len(hits):
            return replace(hazard, fate="overwritten", at=later.access(int(hits[0])), other=hazard.at)
        if later.kind == Kind.LOAD and peers.any():
            next_read = next_read or later.access(int(peers.argmax()))
    return replace(hazard, at=next_read, other=hazard.at) if next_read else hazard


def one_repeated(graph: Graph, region: Region, index: int, count: int, weight: np.ndarray) -> RepeatedInput:
    """Find where the copies of one input part ways: the second use of the last value that holds it once."""
    leaf = region.first_leaf + index
    carries = graph.descendants(leaf) & (weight != 0)
    fork = int(np.flatnonzero(carries & (weight > 1))[-1])
    users = []
    for time, tick in enumerate(graph.ticks):
        for side in (tick.left, tick.right):
            if side is not None:
                users += [
                    (time, tick, int(p)) for p in np.flatnonzero((side == fork) & carries[tick.nodes])[:2]
                ]
    time, tick, position = users[min(1, len(users) - 1)]
    first = users[0][1].access(users[0][2])
    return RepeatedInput(
        at=tick.access(position),
        other=first,
        array=region.name,
        cell=index,
        count=count,
        time=time,
        times=int(weight[leaf]),
    )

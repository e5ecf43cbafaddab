"""Whether every input reached the answer exactly once, and what else did."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.number_types import number_type
from ...problems.reference import Result
from ...trace.data import Kind
from ...trace.hazards import (
    Access,
    AnswerNeverStored,
    DroppedInput,
    Hazard,
    RepeatedInput,
    StrayConstant,
    WrongAnswerStored,
)
from ..machine.graph import Graph
from ..machine.memory import Region
from ..machine.session import Session
from .evidence import Check, Evidence
from .suspects import answer_tags


class Excuses(Check):
    """A kernel may leave out a value that it has seen lose a comparison, or seen to be zero in a sum."""

    def compared(self, left: np.ndarray, right: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
        problem = self.evidence.plan.problem
        picks = problem and problem.picks
        for tags, own, other in ((left, a, b), (right, b, a)):
            harmless = ~(own > other) if picks == "larger" else ~(own < other) if picks else own == 0
            if harmless.any():
                self.evidence.excused.append(tags[np.broadcast_to(harmless, tags.shape)])

    def swapped_in_vain(self, tags: np.ndarray) -> None:
        self.evidence.excused.append(tags)


def contributions(session: Session, evidence: Evidence, result: Result, expected: Result) -> Iterator[Hazard]:
    graph, plan, tags = session.graph, session.plan, answer_tags(session)
    assert plan.problem is not None
    picks, data = bool(plan.problem.picks), number_type(plan.dtype)
    weight = graph.weights([tags], signed=not picks)
    excused = None
    for buffer in plan.inputs[: plan.problem.inputs if plan.problem.operator else 0]:
        region = session.buffers[buffer.name]
        own = slice(region.first_leaf, region.first_leaf + buffer.size)
        dropped, repeated = weight[own] == 0, weight[own] > 1
        if dropped.any() and evidence.excused:
            excused = graph.weights(evidence.excused, signed=False) if excused is None else excused
            dropped &= excused[own] == 0
        if dropped.any():
            yield _dropped(session, region, int(dropped.argmax()), int(dropped.sum()))
        if repeated.any() and not picks:
            yield _repeated(graph, region, int(repeated.argmax()), int(repeated.sum()), weight)
    if result == expected:
        return
    written = tags[tags >= graph.ticks[0].base] if graph.ticks else tags[:0]
    end = graph.access(int(written[0])) if len(written) else _last_access(session)
    yield (WrongAnswerStored if len(written) else AnswerNeverStored)(at=end, time=len(graph.ticks))
    for (line, bits, size, _), tag in graph.constants.items():
        value = (data if size == data.size else data.at_size(size)).from_bits(bits).item()
        if weight[tag] and (value == result if picks else value != 0):
            at = replace(_first_use(graph, tag, weight) or end, line=line)
            yield StrayConstant(at=at, value=value, times=int(weight[tag]))


def _first_use(graph: Graph, tag: int, weight: np.ndarray) -> Access | None:
    for tick in graph.ticks:
        uses = tick.takes(tag) & (weight[tick.nodes] != 0)
        if uses.any():
            return tick.access(int(uses.argmax()))
    return None


def _last_access(session: Session) -> Access:
    """Somewhere to point at when no thread is to blame: the kernel's last line."""
    ticks = session.graph.ticks
    return ticks[-1].access(0) if ticks else Access(0, 0, 0, 1, 0)


def _dropped(session: Session, region: Region, index: int, count: int) -> Hazard:
    """Follow one lost input to the last place where it was seen."""
    graph = session.graph
    carriers = np.flatnonzero(graph.descendants(region.first_leaf + index))
    hazard = DroppedInput(
        fate="never-read", at=_last_access(session), array=region.name, cell=index, count=count
    )
    if len(carriers) == 1:
        load = next((t for t in graph.ticks if t.kind == Kind.LOAD and t.region is region), None)
        return replace(hazard, at=load.access(0), time=len(graph.ticks)) if load else hazard
    time, position = graph.locate(int(carriers[-1]))
    tick = graph.ticks[time]
    hazard = replace(hazard, fate="left-in-register", at=tick.access(position), time=time)
    if (
        tick.kind not in (Kind.STORE, Kind.ATOMIC)
        or tick.region is None
        or tick.offsets is None
        or tick.bits is None
    ):
        return hazard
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


def _repeated(graph: Graph, region: Region, index: int, count: int, weight: np.ndarray) -> Hazard:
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

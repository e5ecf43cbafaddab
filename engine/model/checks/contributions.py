"""Whether every input reached the answer exactly once, and what else did."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.number_types import TYPES, NumberType, number_type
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
from ..machine.graph import Constant, Graph
from ..machine.memory import Region
from ..machine.session import Session
from .comparisons import contenders, origins
from .evidence import Evidence
from .suspects import answer_tags

_NEARLY = 0.97
"""Of the digits of a type's extreme: -1e38 will do for float32's lowest, and -1e35 will not."""


def contributions(session: Session, evidence: Evidence, result: Result, expected: Result) -> Iterator[Hazard]:
    graph, plan, tags = session.graph, session.plan, answer_tags(session)
    assert plan.problem is not None
    picks, data = plan.problem.picks, number_type(plan.dtype)
    weight = graph.weights([tags], signed=not picks)
    # Where values are scaled, as in a running mean, counting their paths says only that they arrive.
    scaled = not picks and plan.problem.inputs == 1 and evidence.does_to_data("mul", "div", "fma")
    origin = origins(graph) if evidence.beaten else None
    if origin is not None:
        reaches = contenders(evidence, tags, origin)
    else:
        reaches = (graph.weights([tags], signed=False) if scaled else weight) != 0
    for buffer in plan.inputs[: plan.problem.inputs if plan.problem.operator else 0]:
        region = session.buffers[buffer.name]
        own = slice(region.first_leaf, region.first_leaf + buffer.size)
        dropped, repeated = ~reaches[own], weight[own] > 1
        if dropped.any() and evidence.excused:
            dropped &= graph.weights(evidence.excused, signed=False)[own] == 0
        if dropped.any():
            yield _one_dropped(session, evidence, region, dropped, origin)
        if repeated.any() and not picks:
            yield replace(
                _repeated(graph, region, int(repeated.argmax()), int(repeated.sum()), weight), scaled=scaled
            )
    written = tags[tags >= graph.ticks[0].base] if graph.ticks else tags[:0]
    end = graph.access(int(written[0])) if len(written) else _last_access(session)
    if result != expected:
        yield (WrongAnswerStored if len(written) else AnswerNeverStored)(at=end, time=len(graph.ticks))
    # A kernel that flips bits to order its floats as integers has an identity of its own.
    judges_padding = picks and not evidence.does_to_data("xor", "not")
    for constant, tag in graph.constants.items():
        if not reaches[tag]:
            continue
        value = (
            (data if constant.size == data.size else data.at_size(constant.size))
            .from_bits(constant.bits)
            .item()
        )
        shows = result != expected and (value == result if picks else value != 0)
        if shows or (
            judges_padding and not constant.given and not _is_identity(constant, data, picks == "larger")
        ):
            at = _first_use(graph, tag, weight) or end
            at = at if at.line == constant.line else replace(at, line=constant.line, called_from=())
            yield StrayConstant(at=at, value=value, times=max(int(weight[tag]), 1), latent=not shows)


def _is_identity(constant: Constant, data: NumberType, larger: bool) -> bool:
    """PTX keeps a constant's bits and not its type, so any reading of them will do."""
    bound = -((-data.lowest) ** _NEARLY) if larger else data.highest**_NEARLY
    for held in (
        each for each in TYPES if each.size == constant.size and (each.kind != "unsigned" or each is data)
    ):
        value = held.from_bits(constant.bits).item()
        if (value != value and held is data) or (value <= bound if larger else value >= bound):
            return True
    return False


def _one_dropped(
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


def _dropped(session: Session, region: Region, index: int, count: int) -> DroppedInput:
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


def _repeated(graph: Graph, region: Region, index: int, count: int, weight: np.ndarray) -> RepeatedInput:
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

"""After a run: which suspect values mattered, and whether every input reached the answer exactly once."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..problems.reference import Result
from ..trace.data import Access, Hazard, Kind, Touch
from .graph import ACTIONS, UNSET, Graph
from .memory import Region
from .session import Session

_TOUCHES = 10
_TIMELINES = 32


def audit(session: Session, result: Result, expected: Result) -> list[Hazard]:
    hazards = list(_suspects(session))
    if session.plan.op and session.plan.answer and not session.replay:
        hazards += _contributions(session, result, expected)
    return hazards


def _outputs(session: Session) -> list[np.ndarray]:
    """What the run leaves behind: the answer if it has one, else whatever it wrote to global memory."""
    if session.plan.answer and not session.replay:
        return [_answer_tags(session)]
    return [region.tags[region.tags != 0] for region in session.global_regions() if region.tags is not None]


def _answer_tags(session: Session) -> np.ndarray:
    answer = session.plan.answer
    assert answer is not None
    region = session.buffers[answer.buffer]
    return region.tags_at(np.arange(answer.count), np.dtype(region.dtype).itemsize)


def _suspects(session: Session) -> Iterator[Hazard]:
    graph = session.graph
    unset = [t for t in graph.ticks if t.kind != Kind.LOAD and t.takes(UNSET).any()]
    if not (graph.suspects or unset or session.hazards.doubtful):
        return
    output = graph.weights(_outputs(session), signed=False) != 0
    used = output | (graph.weights(graph.steering, signed=False) != 0) if graph.steering else output
    for race in session.hazards.doubtful:
        if len(matter := np.flatnonzero(used[race.reads])):
            yield race.hazard(int(matter[0]), len(matter))
    for suspect in graph.suspects:
        garbage = suspect.kind in ("uninit-read", "bad-shuffle")
        matter = np.flatnonzero((used if garbage else output)[suspect.nodes])
        if len(matter):
            first, node = matter[0], int(suspect.nodes[matter[0]])
            numbers = tuple(column[first].item() for column in suspect.numbers)
            yield Hazard(
                suspect.kind,
                suspect.detail,
                graph.access(node),
                array=suspect.array,
                cell=-1 if suspect.cells is None else int(suspect.cells[first]),
                count=len(matter),
                time=graph.locate(node)[0],
                numbers=(int(output[node]),) if garbage else numbers,
            )
    for tick in unset:
        matter = np.flatnonzero(tick.takes(UNSET) & used[tick.nodes])
        if len(matter):
            time = graph.locate(tick.base)[0]
            yield Hazard("uninit-read", "register", tick.access(int(matter[0])), count=len(matter), time=time)


def _contributions(session: Session, result: Result, expected: Result) -> Iterator[Hazard]:
    graph, plan, tags = session.graph, session.plan, _answer_tags(session)
    weight = graph.weights([tags], signed=not session.picks)
    excused = None
    for buffer in plan.inputs[: 2 if plan.op == "dot" else 1]:
        region = session.buffers[buffer.name]
        own = slice(region.first_leaf, region.first_leaf + buffer.size)
        dropped, repeated = weight[own] == 0, weight[own] > 1
        if dropped.any() and graph.excused:
            excused = graph.weights(graph.excused, signed=False) if excused is None else excused
            dropped &= excused[own] == 0
        if dropped.any():
            yield _dropped(session, region, int(dropped.argmax()), int(dropped.sum()))
        if repeated.any() and not session.picks:
            yield _repeated(graph, region, int(repeated.argmax()), int(repeated.sum()), weight)
    if result == expected:
        return
    written = tags[tags >= graph.ticks[0].base] if graph.ticks else tags[:0]
    end = graph.access(int(written[0])) if len(written) else _last_access(session)
    yield Hazard("wrong-result", "stored" if len(written) else "never-stored", end, time=len(graph.ticks))
    for (line, bits), tag in graph.constants.items():
        value = np.array(bits, "u8").astype(f"u{session.dtype.itemsize}").view(session.dtype).item()
        wide = np.array(bits, "u8").view("f8" if session.dtype.kind == "f" else "i8").item()
        value = wide if bits >> 32 else value
        if weight[tag] and (value == result if session.picks else value != 0):
            at = replace(_first_use(graph, tag, weight) or end, line=line)
            yield Hazard("wrong-result", "constant", at, numbers=(value, int(weight[tag])))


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
    hazard = Hazard(
        "wrong-result", "never-read", _last_access(session), array=region.name, cell=index, count=count
    )
    if len(carriers) == 1:
        load = next((t for t in graph.ticks if t.kind == Kind.LOAD and t.region is region), None)
        return replace(hazard, at=load.access(0), time=len(graph.ticks)) if load else hazard
    time, position = graph.locate(int(carriers[-1]))
    tick = graph.ticks[time]
    hazard = replace(hazard, detail="left-in-register", at=tick.access(position), time=time)
    if (
        tick.kind not in (Kind.STORE, Kind.ATOMIC)
        or tick.region is None
        or tick.offsets is None
        or tick.bits is None
    ):
        return hazard
    offset, home = int(tick.offsets[position]), tick.region
    hazard = replace(hazard, detail="left-in-cell", numbers=(offset // tick.bits.itemsize,), home=home.name)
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
            return replace(hazard, detail="overwritten", at=later.access(int(hits[0])), other=hazard.at)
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
    return Hazard(
        "wrong-result",
        "repeated",
        tick.access(position),
        first,
        region.name,
        index,
        count,
        time,
        (int(weight[leaf]),),
    )


def with_timelines(graph: Graph, hazards: list[Hazard]) -> list[Hazard]:
    races = [h for h in hazards if h.kind.startswith("race")][:_TIMELINES]
    return [replace(h, timeline=_timeline(graph, h)) if h in races else h for h in hazards]


def _timeline(graph: Graph, race: Hazard) -> tuple[Touch, ...]:
    """Both threads' accesses to the contested cell, around the race."""
    assert race.other is not None
    ticks = [
        (time, tick)
        for time, tick in enumerate(graph.ticks, 1)
        if tick.region and tick.region.name == race.array and tick.place.launch == race.at.launch
    ]
    floats = any(
        "f" in (tick.region.dtype[:1], tick.instruction.types[-1][0]) for _, tick in ticks if tick.region
    )
    touches: list[tuple[int, Touch]] = []
    for time, tick in ticks:
        if tick.offsets is None or tick.bits is None:
            continue
        for who in sorted({(race.at.block, race.at.thread), (race.other.block, race.other.thread)}):
            wanted = (who[0] - tick.place.first_block) * tick.place.threads + who[1]
            at = min(int(tick.ids.searchsorted(wanted)), len(tick.ids) - 1)
            if tick.ids[at] == wanted and tick.offsets[at] == race.cell * race.numbers[0]:
                size = tick.bits.itemsize
                value = tick.bits[at].view(f"{'f' if floats and size > 1 else 'i'}{size}").item()
                here = tick.access(at)
                racing = (here == race.at and time == race.time) or (
                    here == race.other and time == race.numbers[1]
                )
                touches.append((time, Touch(*who, ACTIONS[tick.kind], here.line, value, racing=racing)))
    middle = sum(time <= race.time for time, _ in touches)
    start = max(0, min(middle - _TOUCHES // 2, len(touches) - _TOUCHES))
    return _mark_lost([touch for _, touch in touches])[start : start + _TOUCHES]


def _mark_lost(touches: list[Touch]) -> tuple[Touch, ...]:
    unseen = None
    for index, touch in enumerate(touches):
        other = unseen is not None and (touches[unseen].block, touches[unseen].thread) != (
            touch.block,
            touch.thread,
        )
        if touch.action == "write":
            if unseen is not None and other:
                touches[unseen] = replace(touches[unseen], lost=True)
            unseen = index
        elif other:
            unseen = None
    return tuple(touches)

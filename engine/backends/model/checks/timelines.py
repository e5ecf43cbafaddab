"""A race looked at closely: both threads' accesses to the cell, in the order that the model ran them."""

from dataclasses import replace

from ....core.number_types import IN_PTX, NAMED
from ....core.trace.data import Kind
from ....core.trace.hazards import Access, Hazard, Race, Touch
from ..machine.graph import ACTIONS, Graph, Tick

_TOUCHES = 10
_TIMELINES = 32


def with_timelines(graph: Graph, hazards: list[Hazard]) -> list[Hazard]:
    races = [h for h in hazards if isinstance(h, Race) and graph.ticks][:_TIMELINES]
    return [
        replace(h, timeline=_timeline(graph, h), one_statement=_in_one_statement(graph, h))
        if isinstance(h, Race) and h in races
        else h
        for h in hazards
    ]


def _position(tick: Tick, block: int, thread: int) -> int | None:
    wanted = (block - tick.place.first_block) * tick.place.threads + thread
    at = min(int(tick.ids.searchsorted(wanted)), len(tick.ids) - 1)
    return at if tick.ids[at] == wanted else None


def _stores_and_loads(graph: Graph, access: Access, time: int) -> list[Tick]:
    """The memory accesses of one thread, from its last barrier up to this access."""
    own = (t for t in graph.ticks[:time] if t.region and t.place.launch == access.launch)
    return [
        t
        for t in own
        if (at := _position(t, access.block, access.thread)) is not None
        and t.access(at).barriers == access.barriers
    ]


def _in_one_statement(graph: Graph, race: Race) -> bool:
    """Whether the write is the other access itself, or the first store after it, in the same turn."""
    sides = (race.at, race.time), (race.other, race.other_time)
    (write, written), (other, time) = sorted(sides, key=lambda side: side[0].action != "write")
    if race.reach == 2 or write.action != "write" or write.line != other.line:
        return False
    writer, turns = _stores_and_loads(graph, write, written), _stores_and_loads(graph, other, time)
    visits = [index for index, tick in enumerate(writer) if tick.instruction.site == other.site]
    if len(visits) != sum(tick.instruction.site == other.site for tick in turns):
        return False
    return all(tick.kind != Kind.STORE for tick in writer[visits[-1] : -1])


def _timeline(graph: Graph, race: Race) -> tuple[Touch, ...]:
    ticks = [
        (time, tick)
        for time, tick in enumerate(graph.ticks, 1)
        if tick.region and tick.region.name == race.array and tick.place.launch == race.at.launch
    ]
    names = [tick.region.dtype or tick.instruction.types[-1] for _, tick in ticks if tick.region]
    held = max(((NAMED | IN_PTX)[name] for name in names), key=lambda each: each.is_float)
    touches: list[tuple[int, Touch]] = []
    for time, tick in ticks:
        if tick.offsets is None or tick.bits is None:
            continue
        for who in sorted({(race.at.block, race.at.thread), (race.other.block, race.other.thread)}):
            at = _position(tick, *who)
            if at is not None and tick.offsets[at] == race.cell * race.cell_bytes:
                value = held.at_size(tick.bits.itemsize).from_bits(tick.bits[at]).item()
                here = tick.access(at)
                racing = (here == race.at and time == race.time) or (
                    here == race.other and time == race.other_time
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

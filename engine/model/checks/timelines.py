"""For drawing a race: both threads' accesses to the contested cell, in the order that the model ran them."""

from dataclasses import replace

from ...core.number_types import IN_PTX, NAMED
from ...trace.hazards import Hazard, Race, Touch
from ..machine.graph import ACTIONS, Graph

_TOUCHES = 10
_TIMELINES = 32


def with_timelines(graph: Graph, hazards: list[Hazard]) -> list[Hazard]:
    races = [h for h in hazards if isinstance(h, Race)][:_TIMELINES]
    return [
        replace(h, timeline=_timeline(graph, h)) if isinstance(h, Race) and h in races else h for h in hazards
    ]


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
            wanted = (who[0] - tick.place.first_block) * tick.place.threads + who[1]
            at = min(int(tick.ids.searchsorted(wanted)), len(tick.ids) - 1)
            if tick.ids[at] == wanted and tick.offsets[at] == race.cell * race.cell_bytes:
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

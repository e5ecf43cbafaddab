"""Rounds that are told as one step, where a step for each would not teach.

Values that travel together are one step. Other arithmetic is told an operation at a time, with all the turns
of a loop at once. A stretch that only adds, or only compares, is left as it is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ...core.trace.data import CONSTANT, Kind
from ..membership import among
from ..rounds import Round
from .flow import NEVER, Flow
from .local_sums import around_products, window_sum
from .stages import made_of_inputs, staged
from .stretches import RoundGroup, Stretch, stretches


def grouped(flow: Flow, threads: int) -> Iterator[Round | RoundGroup]:
    """Everything in order. A group comes after the loads and shuffles of its stretch."""
    found, after_bundle = stretches(flow), False
    stretch_of = {index: stretch for stretch in found for index in stretch.rounds}
    of_inputs = made_of_inputs(flow)
    for stretch in (part for each in found for part in around_products(flow, each)):
        if isinstance(stretch, RoundGroup):
            after_bundle = False
            yield stretch
            continue
        groups = []
        if stretch.working:
            after_bundle = _travel_together(flow, stretch, stretch_of, after_bundle)
            if after_bundle:
                groups = [RoundGroup(stretch.working, True)]
            else:
                groups = staged(flow, stretch, of_inputs, threads) or window_sum(flow, stretch)
        taken = {index for group in groups for index in group.rounds}
        yield from (flow.rounds[index] for index in stretch.rounds if index not in taken)
        yield from groups


def _compares_cells(flow: Flow, stretch: Stretch) -> bool:
    """Whether a comparison decides what the cells of a tree are to hold."""
    role, compares = flow.layout.role, stretch.of_kind(flow, Kind.COMPARE)
    stores = any(role[flow.rows[index][0]] == "work" for index in stretch.of_kind(flow, Kind.STORE))
    return any(stores or (role[flow.operands(index)] == "work").all() for index in compares)


def _travel_together(
    flow: Flow, stretch: Stretch, stretch_of: dict[int, Stretch], after_bundle: bool
) -> bool:
    if _compares_cells(flow, stretch):
        return True
    events, computing = flow.events, stretch.of_kind(flow, Kind.COMBINE)
    operations = {flow.operation(flow.rows[index][0]) for index in computing}
    mixed = len(operations) > 1 or "keep" in operations or after_bundle
    if stretch.repeats and mixed and any(_takes_from_others(flow, index) for index in computing):
        return True

    def reader(rows: np.ndarray) -> Stretch | None:
        first = flow.first_fetch[rows].min()
        return stretch_of[first] if first < NEVER else None

    if len(computing) > 1:
        rows = np.concatenate([flow.rows[index] for index in computing])
        following = reader(rows)
        sent = rows[flow.first_fetch[rows] < (following.rounds[-1] + 1 if following else 0)]
        if stretch.repeats and any(flow.rounds[index].kind == Kind.SHUFFLE for index in stretch.rounds):
            sent = np.setdiff1d(rows, np.append(flow.left[rows], flow.right[rows]))
        if np.bincount(events.thread[sent], minlength=1).max() > 1:
            return True
    members = _members(flow, stretch)
    if len(members) < 2 or not _read_alike(flow, members):
        return False
    readers = [reader(rows) for rows in members]
    if not any(readers):
        return after_bundle or stretch.repeats
    soonest = min(filter(None, readers), key=lambda each: each.rounds[0])
    return stretch.repeats or all(each is soonest for each in readers) or _compares_cells(flow, soonest)


def _read_alike(flow: Flow, members: list[np.ndarray]) -> bool:
    """Whether a thread that reads several arrays takes one writer's cells. Two tiles are not read so."""
    events, loads = flow.events, np.flatnonzero(flow.events.kind == Kind.LOAD)
    if len({events.array[stores[0]] for stores in members}) < len(members):
        return True
    pairs = []
    for stores in members:
        own = loads[among(events.left[loads], stores)]
        pairs.append(
            set(zip(events.thread[own].tolist(), events.thread[events.left[own]].tolist(), strict=True))
        )
    most = max(pairs, key=len)
    return all(2 * len(each & most) >= len(each) for each in pairs)


def _takes_from_others(flow: Flow, index: int) -> bool:
    operands = flow.operands(index)
    return bool(((flow.events.kind[operands] == Kind.SHUFFLE) | (flow.layout.role[operands] == "work")).any())


def _members(flow: Flow, stretch: Stretch) -> list[np.ndarray]:
    """Its stores, sorted by what they store, if each of its storing threads writes a cell of each sort."""
    events, stores = flow.events, stretch.of_kind(flow, Kind.STORE)
    if len(stores) < 2:
        return []
    sorts: dict[tuple[object, ...], list[np.ndarray]] = defaultdict(list)
    for index in stores:
        first, rows = flow.rows[index][0], flow.rows[index]
        pads = (flow.left[rows] == CONSTANT).all() and not np.ptp(events.bits[rows])
        how = (
            flow.layout.types[first],
            flow.operation(flow.left[rows].max()),
            stretch.repeats and events.line[first],
        )
        sorts[events.array[first], *(() if pads else how)].append(rows)
    filled = {key[0] for key in sorts if key[1:]}
    members = [np.concatenate(rows) for key, rows in sorts.items() if key[1:] or key[0] not in filled]
    rows = np.concatenate(members)
    cells = set(
        zip(*(column[rows].tolist() for column in (events.thread, events.array, events.offset)), strict=True)
    )
    each = set(Counter(thread for thread, _, _ in cells).values())
    return members if each == {len(members)} and len(set(flow.layout.role[rows])) == 1 else []

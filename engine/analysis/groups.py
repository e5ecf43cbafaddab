"""Rounds that are told as one step, where a step for each would not teach.

Values that travel together are one step. Other arithmetic is told an operation at a time, with all the turns
of a loop at once. A stretch that only adds, or only compares, is left as it is.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..ptx.flow import reachable
from ..trace.data import CONSTANT, Kind
from .drawn_cells import MAX_CELLS
from .flow import NEVER, Flow
from .operations import CHOOSING
from .rounds import Round
from .stretches import Stretch, stretches

_GATHERING = CHOOSING | {"add", "multiply"}
_MOST_STAGES = 10
_MOST_TO_JOIN = 100


@dataclass(eq=False)
class Group:
    rounds: list[int]
    """In order."""
    together: bool = False
    """Whether a thread's results are the members of one value, and not the turns of a loop."""


@dataclass(eq=False)
class _Stage:
    depth: int
    rounds: list[int] = field(default_factory=list)
    needs: set["_Stage"] = field(default_factory=set)


def grouped(flow: Flow) -> Iterator[Round | Group]:
    """Everything in order. A group comes after the loads and shuffles of its stretch."""
    found, after_bundle = stretches(flow), False
    stretch_of = {index: stretch for stretch in found for index in stretch.rounds}
    of_inputs = _of_inputs(flow)
    for stretch in found:
        groups = []
        if stretch.working:
            after_bundle = _travel_together(flow, stretch, stretch_of, after_bundle)
            groups = [Group(stretch.working, True)] if after_bundle else _staged(flow, stretch, of_inputs)
        taken = {index for group in groups for index in group.rounds}
        yield from (flow.rounds[index] for index in stretch.rounds if index not in taken)
        yield from groups


def _of_kind(flow: Flow, stretch: Stretch, kind: Kind) -> list[int]:
    return [index for index in stretch.working if flow.rounds[index].kind == kind]


def _of_inputs(flow: Flow) -> list[bool]:
    """For each round, whether it holds inputs, or sums, products or winners of inputs alone."""
    found: list[bool] = []
    for index, round_ in enumerate(flow.rounds):
        first = round_.rows[0]
        gathers = round_.kind == Kind.COMBINE and flow.operation(first) in _GATHERING
        gathers = gathers and all(each < index and found[each] for each in flow.feeders(index))
        found.append(gathers or flow.layout.role[first] == "input")
    return found


def _compares_cells(flow: Flow, stretch: Stretch) -> bool:
    """Whether a comparison decides what the cells of a tree are to hold."""
    role, compares = flow.layout.role, _of_kind(flow, stretch, Kind.COMPARE)
    stores = any(role[flow.rows[index][0]] == "work" for index in _of_kind(flow, stretch, Kind.STORE))
    return any(stores or (role[flow.operands(index)] == "work").all() for index in compares)


def _travel_together(
    flow: Flow, stretch: Stretch, stretch_of: dict[int, Stretch], after_bundle: bool
) -> bool:
    if _compares_cells(flow, stretch):
        return True
    events, computing = flow.events, _of_kind(flow, stretch, Kind.COMBINE)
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
    if len(members) < 2:
        return False
    readers = [reader(rows) for rows in members]
    if not any(readers):
        return after_bundle or stretch.repeats
    soonest = min(filter(None, readers), key=lambda each: each.rounds[0])
    return stretch.repeats or all(each is soonest for each in readers) or _compares_cells(flow, soonest)


def _takes_from_others(flow: Flow, index: int) -> bool:
    operands = flow.operands(index)
    return bool(((flow.events.kind[operands] == Kind.SHUFFLE) | (flow.layout.role[operands] == "work")).any())


def _members(flow: Flow, stretch: Stretch) -> list[np.ndarray]:
    """Its stores, sorted by what they store, if each of its storing threads writes a cell of each sort."""
    events, stores = flow.events, _of_kind(flow, stretch, Kind.STORE)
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
    cells = np.unique([events.thread[rows], events.array[rows], events.offset[rows]], axis=1)
    each = np.unique(cells[0], return_counts=True)[1]
    return members if (each == len(members)).all() and len(set(flow.layout.role[rows])) == 1 else []


def _staged(flow: Flow, stretch: Stretch, of_inputs: list[bool]) -> list[Group]:
    computing = [i for i in _of_kind(flow, stretch, Kind.COMBINE) if not of_inputs[i] or _scales(flow, i)]
    operations = {flow.operation(flow.rows[index][0]) for index in computing}
    plain = operations in ({"add"}, {"other"}) and not any(flow.has_constant(index) for index in computing)
    if plain or operations <= CHOOSING:
        return []
    working = [index for index in stretch.working if flow.rounds[index].kind != Kind.COMPARE]
    stages = _stages(flow, working, of_inputs)
    for stage in list(stages) if len(stages) < _MOST_TO_JOIN else ():
        users = [each for each in stages if stage in each.needs]
        if users and _is_part_of(flow, stage, users):
            _absorb(stages, stage, users[0])
    return list(_as_groups(stages))


def _scales(flow: Flow, index: int) -> bool:
    """Whether a round squares its values, or multiplies them by a constant."""
    first = flow.rows[index][0]
    return flow.operation(first) == "multiply" and (
        flow.left[first] == flow.right[first] or flow.has_constant(index)
    )


def _as_groups(stages: list[_Stage]) -> Iterator[Group]:
    """One for each stage; but one for a whole tangle, such as a running mean or an unknown function."""
    linked = {stage: list(stage.needs) for stage in stages}
    for stage in stages:
        for each in stage.needs:
            linked[each].append(stage)
    told: set[_Stage] = set()
    for stage in stages:
        if stage not in told:
            tangle = reachable([stage], linked)
            own = tangle if len(tangle) > _MOST_STAGES else {stage}
            told |= own
            yield Group(sorted(index for each in own for index in each.rounds))


def _stages(flow: Flow, working: list[int], of_inputs: list[bool]) -> list[_Stage]:
    """The rounds that do the same thing at the same depth, each stage after those that it needs."""
    stages: dict[tuple[object, ...], _Stage] = {}
    stage_of: dict[int, _Stage] = {}
    doing: dict[_Stage, tuple[object, ...]] = {}
    for index in working:
        first, feeders = flow.rows[index][0], flow.feeders(index)
        stored = [
            each for load in feeders if flow.rounds[load].kind == Kind.LOAD for each in flow.feeders(load)
        ]
        needs = {stage_of[each] for each in (*feeders, *stored) if each in stage_of}
        operation = flow.operation(first)
        does = (
            ("gather",)
            if of_inputs[index]
            else (operation, flow.rounds[index].line, flow.events.array[first])
        )
        runs_on = of_inputs[index] or operation in ("add", *CHOOSING)
        depth = max((each.depth + (doing[each] != does or not runs_on) for each in needs), default=0)
        stage = stage_of[index] = stages.setdefault((*does, depth), _Stage(depth))
        stage.rounds.append(index)
        stage.needs |= needs - {stage}
        doing[stage] = does
    due: dict[_Stage, int] = {}
    for stage in sorted(stages.values(), key=lambda each: each.depth):
        due[stage] = max([stage.rounds[0], *(due[each] for each in stage.needs)])
    return sorted(due, key=lambda stage: (due[stage], stage.depth))


def _is_part_of(flow: Flow, stage: _Stage, users: list[_Stage]) -> bool:
    """Whether its first user stores all that it makes, or is its only one and gets too much to draw."""
    if flow.rounds[stage.rounds[-1]].kind == Kind.STORE:
        return False
    made = np.concatenate([flow.rows[index] for index in stage.rounds])
    made = made[flow.last_use[made] >= 0]
    made = made[~np.isin(flow.last_use[made], stage.rounds)]
    users.sort(key=lambda each: flow.rounds[each.rounds[0]].kind != Kind.STORE)
    if flow.rounds[users[0].rounds[0]].kind == Kind.STORE and users[0].needs == {stage}:
        stored = np.concatenate([flow.operands(index) for index in users[0].rounds])
        kept = not any(flow.outlasting[flow.rows[index]].any() for index in users[0].rounds)
        return kept and bool(np.isin(made, stored).all())
    return len(users) == 1 and len(made) > MAX_CELLS


def _absorb(stages: list[_Stage], stage: _Stage, user: _Stage) -> None:
    """A store moves up to what it keeps; anything else moves down to its user."""
    place = stages.index(stage if user.needs == {stage} else user)
    user.rounds, user.needs = sorted(stage.rounds + user.rounds), stage.needs | user.needs - {stage}
    stages[stages.index(user)], stages[place] = stage, user
    stages.remove(stage)
    for each in stages:
        if stage in each.needs:
            each.needs = each.needs - {stage} | {user}

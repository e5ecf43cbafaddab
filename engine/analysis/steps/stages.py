"""A stretch of arithmetic, an operation at a time: subtract, exp, add, each for all the turns of its loop."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ...core.ptx.flow import reachable
from ...core.trace.data import CONSTANT, Kind
from ..drawn_cells import MAX_CELLS
from ..membership import among
from ..operations import CHOOSING
from .flow import Flow
from .stretches import RoundGroup, Stretch

_GATHERING = CHOOSING | {"add", "multiply"}
_MOST_STAGES = 24
_MOST_ALIKE = 3
_MOST_MEMBERS = 4


@dataclass(eq=False)
class _Stage:
    does: tuple[object, ...]
    depth: int
    rounds: list[int] = field(default_factory=list)
    needs: set["_Stage"] = field(default_factory=set)


def made_of_inputs(flow: Flow) -> list[bool]:
    """For each round, whether it holds inputs, or sums, products or winners of inputs alone."""
    found: list[bool] = []
    for index, round_ in enumerate(flow.rounds):
        first = round_.rows[0]
        gathers = round_.kind == Kind.COMBINE and flow.operation(first) in _GATHERING
        gathers = gathers and all(each < index and found[each] for each in flow.feeders(index))
        found.append(gathers or flow.layout.role[first] == "input")
    return found


def staged(flow: Flow, stretch: Stretch, of_inputs: list[bool], threads: int) -> list[RoundGroup]:
    """A group for each operation. A stretch that only adds, or only chooses, needs none."""
    stored = {int(flow.layout.slot[flow.rows[index][0]]) for index in stretch.of_kind(flow, Kind.STORE)}
    maps = {index for index in stretch.of_kind(flow, Kind.COMBINE) if _maps(flow, index, stored)}
    computing = [
        index for index in stretch.of_kind(flow, Kind.COMBINE) if not of_inputs[index] or index in maps
    ]
    operations = {flow.operation(flow.rows[index][0]) for index in computing}
    plain = not (maps or any(map(flow.has_constant, computing)))
    if (operations <= CHOOSING and not maps) or (plain and operations in ({"add"}, {"other"})):
        return []
    working = [index for index in stretch.working if flow.rounds[index].kind != Kind.COMPARE]
    stages, tangle = _untangled(flow, _stages(flow, working, of_inputs))
    if len(stages) > 2 * _MOST_STAGES:
        return [RoundGroup(working)]
    together = tangle is not None and 1 < _most_results(flow, tangle) <= _MOST_MEMBERS
    for stage in list(stages):
        users = [each for each in stages if stage in each.needs]
        if users and not (together and stage is tangle) and _is_part_of(flow, stage, users, threads):
            _absorb(stages, stage, users[0])
    groups = [RoundGroup(stage.rounds, together and stage is tangle) for stage in stages]
    return groups if len(groups) <= _MOST_STAGES else [RoundGroup(working)]


def _maps(flow: Flow, index: int, stored: set[int]) -> bool:
    """Whether a round reduces nothing, but squares, scales or clamps each value, or adds a carry to it."""
    rows, operation = flow.rows[index], flow.operation(flow.rows[index][0])
    if operation == "multiply":
        return flow.left[rows[0]] == flow.right[rows[0]] or flow.has_constant(index)
    if flow.left[rows[0]] == CONSTANT or flow.right[rows[0]] == CONSTANT:
        return _is_output(flow, index) and (operation in CHOOSING or flow.has_constant(index))
    sides = np.array([flow.left[rows], flow.right[rows]])
    if operation != "add" or len(rows) < 2 or sides.min() < 0 or (cells := flow.layout.slot[sides]).min() < 0:
        return False
    if (cells[:, 0] != cells[:, -1]).all():
        return False
    one, many = sorted(cells, key=np.ptp)
    return not np.ptp(one) and one[0] not in stored and len({one[0], *many.tolist()}) > len(rows)


def _is_output(flow: Flow, index: int) -> bool:
    """Whether the values that a round makes are last used by a store to global memory."""
    user = flow.rounds[max(flow.last_use[flow.rows[index][0]], 0)]
    first = user.rows[0]
    several = len(flow.rows[index]) > 1 and flow.layout.slot[first] >= 0
    return several and user.kind == Kind.STORE and flow.layout.strip_at(first).space == "global"


def _stages(flow: Flow, working: list[int], of_inputs: list[bool]) -> list[_Stage]:
    """The rounds that do the same thing at the same depth, each stage after those that it needs."""
    stages: dict[tuple[object, ...], _Stage] = {}
    stage_of: dict[int, _Stage] = {}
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
        depth = max((each.depth + (each.does != does or not runs_on) for each in needs), default=0)
        stage = stage_of[index] = stages.setdefault((*does, depth), _Stage(does, depth))
        stage.rounds.append(index)
        stage.needs |= needs - {stage}
    due: dict[_Stage, int] = {}
    for stage in sorted(stages.values(), key=lambda each: each.depth):
        due[stage] = max([stage.rounds[0], *(due[each] for each in stage.needs)])
    return sorted(due, key=lambda stage: (due[stage], stage.depth))


def _untangled(flow: Flow, stages: list[_Stage]) -> tuple[list[_Stage], _Stage | None]:
    """Join the stages that feed each other in a loop, as in a running mean, into one: the tangle."""
    times = Counter(stage.does for stage in stages)
    sums = Counter(s.does for s in stages if s.does[0] == "add" and not flow.has_constant(s.rounds[0]))
    again = [stage for stage in stages if times[stage.does] > _MOST_ALIKE or sums[stage.does] > 1]
    if not again:
        return stages, None
    knot = reachable(again, {stage: list(stage.needs) for stage in stages})
    tangle = _Stage(("tangle",), 0, sorted(index for stage in knot for index in stage.rounds))
    rest = [stage for stage in stages if stage not in knot]
    for stage in rest:
        stage.needs = {tangle if each in knot else each for each in stage.needs}
    return [tangle, *rest], tangle


def _results(flow: Flow, stage: _Stage) -> np.ndarray:
    made = np.concatenate([flow.rows[index] for index in stage.rounds])
    return made[(flow.last_use[made] >= 0) & ~among(flow.last_use[made], stage.rounds)]


def _most_results(flow: Flow, stage: _Stage) -> int:
    return int(np.bincount(flow.events.thread[_results(flow, stage)], minlength=1).max())


def _is_part_of(flow: Flow, stage: _Stage, users: list[_Stage], threads: int) -> bool:
    """Whether its first user stores all that it makes, or is its only one and gets too much to draw."""
    if flow.rounds[stage.rounds[-1]].kind == Kind.STORE:
        return False
    users.sort(key=lambda each: flow.rounds[each.rounds[0]].kind != Kind.STORE)
    if flow.rounds[users[0].rounds[0]].kind == Kind.STORE and users[0].needs == {stage}:
        stored = np.concatenate([flow.operands(index) for index in users[0].rounds])
        kept = not any(flow.outlasting[flow.rows[index]].any() for index in users[0].rounds)
        return kept and bool(among(_results(flow, stage), stored).all())
    return len(users) == 1 and _most_results(flow, stage) * threads > MAX_CELLS


def _absorb(stages: list[_Stage], stage: _Stage, user: _Stage) -> None:
    """A store moves up to what it keeps; anything else moves down to its user."""
    place = stages.index(stage if user.needs == {stage} else user)
    user.rounds, user.needs = sorted(stage.rounds + user.rounds), stage.needs | user.needs - {stage}
    stages[stages.index(user)], stages[place] = stage, user
    stages.remove(stage)
    for each in stages:
        if stage in each.needs:
            each.needs = each.needs - {stage} | {user}

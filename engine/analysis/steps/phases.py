"""The phases of a story: find the max, exp, add, divide; a scan's way up and down; clear, count, merge."""

from dataclasses import replace
from itertools import groupby, pairwise

from ..operations import Operation
from ..story import Action, Step

_REDUCTIONS: dict[tuple[Operation, ...], str] = {
    ("add",): "add",
    ("multiply", "add"): "add",
    ("exp", "add"): "add",
    ("subtract", "exp", "add"): "add",
    ("max",): "find the max",
    ("min",): "find the min",
}


def with_phases(steps: list[Step], scans: bool) -> list[Step]:
    """A scan only adds, even where it takes a thread's own value off again."""
    names = _of_histogram(steps) or _of_sweeps(steps) or ([] if scans else _of_operations(steps))
    if len(set(names) - {""}) < 2:
        return steps
    return [replace(step, phase=name) for step, name in zip(steps, names, strict=True)]


def _of_histogram(steps: list[Step]) -> list[str]:
    counts = [index for index, step in enumerate(steps) if step.action is Action.COUNT]
    if not counts:
        return []
    cleared = max((i + 1 for i in range(counts[0]) if steps[i].action is Action.CLEAR), default=0)
    return (
        ["clear"] * cleared
        + ["count"] * (counts[-1] + 1 - cleared)
        + ["merge"] * (len(steps) - counts[-1] - 1)
    )


def _of_sweeps(steps: list[Step]) -> list[str]:
    """The two phases of a scan whose strides double, and then halve."""
    levels = [(i, step.stride) for i, step in enumerate(steps) if step.kind == "combine" and step.stride]
    swaps = [index for index, _ in levels if steps[index].action is Action.SWAP_AND_ADD]
    falls = [index for (_, before), (index, stride) in pairwise(levels) if stride < before]
    rises = [index for (_, before), (index, stride) in pairwise(levels) if stride > before]
    if not swaps and not (
        rises and len(falls) > 1 and rises[-1] < falls[0] and levels[0][1] == levels[-1][1] == 1
    ):
        return []
    turn = (swaps or falls)[0]
    if turn > 0 and steps[turn - 1].action is Action.CLEAR:
        turn -= 1
    last = levels[-1][0]
    return [
        "" if not levels[0][0] <= i <= last else "way up" if i < turn else "way down"
        for i in range(len(steps))
    ]


def _of_operations(steps: list[Step]) -> list[str]:
    """Each reduction is a phase, and so is the arithmetic between two. A move joins the phase after it."""
    working = [index for index, step in enumerate(steps) if not _only_moves(step)]
    if not working:
        return []
    names: dict[int, str] = {}
    for reduces, run in groupby(working, lambda index: _reduces(steps[index])):
        indices = list(run)
        between = "" if reduces else _aim([steps[index] for index in indices])
        names |= {index: between or _reduction(steps[index]) for index in indices}
    if len(set(names.values())) == len(names) and not any(steps[index].stride for index in working):
        return []  # each step would be a phase of its own
    return [names[next((i for i in working if i >= index), working[-1])] for index in range(len(steps))]


def _only_moves(step: Step) -> bool:
    unknown = ("other",) if step.kind == "atomic" else ("keep",)
    return step.action in (Action.MOVE, Action.CLEAR) or step.stages == unknown


def _reduction(step: Step) -> str:
    """The phase to which a step would belong if it reduced, or nothing."""
    return "merge" if step.action is Action.MERGE else _REDUCTIONS.get(step.stages, "")


def _reduces(step: Step) -> bool:
    """Whether it leaves fewer values than it takes, as adding a bias to each does not."""
    moves = step.moves
    gathers = step.kind in ("load", "atomic") or len(moves.target) > len(set(moves.target.tolist()))
    running = (
        not step.formulas
        and step.broadcast < 0
        and step.kind != "store"
        and len(moves.target) <= len(step.active)
    )
    return bool(_reduction(step)) and (
        gathers or running or step.stride is not None or step.together.size > 0
    )


def _aim(steps: list[Step]) -> str:
    """A name for the arithmetic between two reductions."""
    done = [stage for step in steps for stage in step.stages or ("other",)]
    if {"sqrt", "rsqrt"} & {*done[:-1]}:
        return "normalise"
    if "{0} * {0}" in steps[-1].formulas.values():
        return "square"
    divides = {"divide", "reciprocal"}
    if divides & {*done} and done[-1] in (*divides, "multiply"):  # or multiply by one over it
        return "divide"
    return "exp" if "exp" in done else steps[-1].name.split(", ")[-1]

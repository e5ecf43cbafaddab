"""The phases of a story: find the max, exp, add, divide; a scan's way up and down; clear, count, merge."""

from dataclasses import replace
from itertools import groupby, pairwise

from ..story import Step

_REDUCING = {
    "add": "add", "multiply, add": "add", "atomic add": "add", "accumulate": "merge", "merge": "merge",
    "max": "find the max", "keep larger": "find the max", "atomic max": "find the max",
    "min": "find the min", "keep smaller": "find the min", "atomic min": "find the min",
    "subtract, exp, add": "add", "exp, add": "add",
}  # fmt: skip
_MOVING = ("load", "store", "copy", "clear", "keep one", "atomic")


def with_phases(steps: list[Step], scans: bool) -> list[Step]:
    """A scan only adds, even where it takes a thread's own value off again."""
    names = _of_histogram(steps) or _of_sweeps(steps) or ([] if scans else _of_operations(steps))
    if len(set(names) - {""}) < 2:
        return steps
    return [replace(step, phase=name) for step, name in zip(steps, names, strict=True)]


def _of_histogram(steps: list[Step]) -> list[str]:
    counts = [index for index, step in enumerate(steps) if step.name == "count"]
    if not counts:
        return []
    cleared = max((index + 1 for index in range(counts[0]) if steps[index].name == "clear"), default=0)
    return (
        ["clear"] * cleared
        + ["count"] * (counts[-1] + 1 - cleared)
        + ["merge"] * (len(steps) - counts[-1] - 1)
    )


def _of_sweeps(steps: list[Step]) -> list[str]:
    """Strides that double, and then halve."""
    levels = [(i, step.stride) for i, step in enumerate(steps) if step.kind == "combine" and step.stride]
    swaps = [index for index, _ in levels if steps[index].name == "swap and add"]
    falls = [index for (_, before), (index, stride) in pairwise(levels) if stride < before]
    rises = [index for (_, before), (index, stride) in pairwise(levels) if stride > before]
    if not swaps and not (
        rises and len(falls) > 1 and rises[-1] < falls[0] and levels[0][1] == levels[-1][1] == 1
    ):
        return []
    turn = (swaps or falls)[0]
    turn -= turn > 0 and steps[turn - 1].name == "clear"
    last = levels[-1][0]
    return [
        "" if not levels[0][0] <= i <= last else "way up" if i < turn else "way down"
        for i in range(len(steps))
    ]


def _of_operations(steps: list[Step]) -> list[str]:
    """Each reduction is one, and so is the arithmetic between two. Moves join what they prepare for."""
    working = [index for index, step in enumerate(steps) if step.name not in _MOVING]
    names: dict[int, str] = {}
    for reduces, run in groupby(working, lambda index: _reduces(steps[index])):
        indices = list(run)
        between = "" if reduces else _aim([steps[index] for index in indices])
        names |= {index: between or _REDUCING[steps[index].name] for index in indices}
    return [
        names[next((i for i in working if i >= index), working[-1])]
        for index in range(len(steps) * bool(working))
    ]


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
    return step.name in _REDUCING and (
        gathers or running or step.stride is not None or step.together.size > 0
    )


def _aim(steps: list[Step]) -> str:
    done = [name for step in steps for name in step.name.split(", ")]
    if {"sqrt", "rsqrt"} & {*done[:-1]}:
        return "normalise"
    if "{0} * {0}" in steps[-1].formulas.values():
        return "square"
    if "divide" in done and done[-1] in ("divide", "multiply"):  # or multiply by one over it
        return "divide"
    return "exp" if "exp" in done else done[-1]

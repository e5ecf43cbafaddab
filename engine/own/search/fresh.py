"""Sizes for a kernel of which none is known. Some are long, a multiple of the block, and the others short.

They differ from each other and are never 1, so that no mix-up of two sizes comes out right.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, cycle

from ...analysis.words import listed
from ...compiler.parameter_names import suggests
from ...core.geometry import WARP
from ...core.problems.problem import Shape
from .proposal import Proposal
from .survey import Survey

_SMALL = (3, 5, 7, 6, 9, 11, 13, 14, 15, 17)
_SMALL_FOR_INDICES = (10, 12, 14, 11, 13, 15, 17, 18, 19, 21)
"""Large enough that digits, used as indices, stay inside."""
_MOST_CHOICES = 4
"""Of which sizes are the long ones."""

Long = dict[str, int]


def unit_of(survey: Survey, block: Shape) -> int:
    """A size that is a multiple of this leaves no block partly empty."""
    if len(block) > 1:
        return max(*block[:2], 8)
    return WARP if len(survey.usage.block_axes) > 1 else max(block[0], 8)


def small_values(survey: Survey) -> tuple[int, ...]:
    return _SMALL_FOR_INDICES if survey.usage.indices else _SMALL


def fresh(survey: Survey, base: Proposal, names: Sequence[str]) -> Iterator[Proposal]:
    """`names` are the open sizes, in the order of the kernel's parameters."""
    roles = {name: survey.settings[name] for name in names if name in survey.settings}
    guessed = {name: "block" for name in names if name not in roles and suggests(name, "block")}
    pitches = set().union(*survey.usage.pitches.values())
    written = survey.replaced_sizes
    leader = {name: next(n for n in names if written.get(n, n) == written.get(name, name)) for name in names}
    for following in [roles | guessed, roles] if guessed else [roles]:
        launch = {name: math.prod(base.block) for name, role in following.items() if role == "block"}
        free = [name for name in reversed(names) if name not in launch and leader[name] == name]
        free.sort(key=lambda name: (suggests(name, "small"), name not in pitches))  # a row's length first
        for long, special in _long_sizes(survey, base.block, free) if free else [({}, "")]:
            short = dict(
                zip((name for name in reversed(free) if name not in long), cycle(small_values(survey)))
            )
            chosen = launch | long | short
            values = {name: chosen.get(name, chosen.get(leader[name], 1)) for name in names}
            yield replace(base, values={**base.values, **values}, roles=following, special=special)


def _long_sizes(survey: Survey, block: Shape, names: list[str]) -> Iterator[tuple[Long, str]]:
    """Each choice of long sizes, with what is special about it. The likeliest to be long is named first."""
    unit, is_tiled = unit_of(survey, block), len(block) > 1 or len(survey.usage.block_axes) > 1
    likely = [name for name in names if not suggests(name, "small")] or names

    def sized(some: Sequence[str], *sizes: int) -> tuple[Long, str]:
        return dict(zip(some, sizes, strict=False)), ""

    if is_tiled:
        for count in (3, 2) if len(likely) <= 3 else (2, 3):
            choices = list(combinations(names, min(count, len(likely))))[:_MOST_CHOICES]
            yield from (sized(some, 3 * unit, 2 * unit, 4 * unit) for some in choices)
        yield sized(likely, 8 * unit, 4 * unit, 2 * unit)  # for threads that each take a tile of their own
    else:
        for name in names[:_MOST_CHOICES]:
            others = [each for each in names if each != name]
            is_row = any(name in pitches for pitches in survey.usage.pitches.values())
            yield sized([name], (2 if others or is_row else 4) * unit)
            yield from [sized([name, others[0]], 2 * unit, 3 * WARP)] if others else []
        yield sized(likely, 3 * WARP, 2 * WARP, 4 * WARP)
    for size in dict.fromkeys(
        (2 * unit, unit, WARP, 16)
    ):  # for a kernel that takes only short inputs or rows
        yield sized(names[:1], size)
        yield from [sized(names, size, 3 * unit)] if len(names) > 1 else []
    if len(likely) > 1:
        size = min(4 * unit, 128) if is_tiled else unit
        yield dict.fromkeys(likely, size), f"{listed(likely[::-1])} are equal"
    if 1 < len(names) <= _MOST_CHOICES and not is_tiled:  # one of them may be a step or an offset
        for value in (1, 0):
            for name in (each for each in names if each in survey.scalars):
                length = next(each for each in names if each != name)
                yield {length: 4 * unit, name: value}, f"{name} is {value}"

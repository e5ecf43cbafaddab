"""Values for whatever the user and the host code leave open, the likeliest first."""

import heapq
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from ...compiler import limits
from ...compiler.arguments import number
from ...compiler.parameter_names import suggests
from ...core.data.patterns import Pattern
from ...core.errors import InputError
from ...core.geometry import WARP, Geometry, dim3, show
from ...core.problems.problem import MOST_BINS, Shape
from ...core.wording import Advice, Message, Option
from ..call.call import size_of
from .fresh import fresh, small_values, unit_of
from .proposal import Proposal
from .survey import Survey
from .usage import side_name

_MOST_READINGS = 16
"""Of one input's shape."""


def blocks(survey: Survey) -> list[Shape]:
    """Those that fill the kernel's own shared arrays come first."""
    given, written = survey.options.block, survey.host.block if survey.host else None
    if given and written and (math.prod(written),) == given and not survey.options.grid:
        return [written]
    if known := given or written or (survey.compiled.is_specialised and survey.compiled.block):
        return [known]
    use, most = survey.usage, survey.compiled.max_threads or limits.BLOCK_THREADS
    sizes = {nbytes // cell for nbytes in use.shared_arrays for cell in use.shared_cells if cell < 16}
    cells = sorted(sizes, reverse=True)
    lines = [count if count % WARP == 0 else _power_of_two(count) for count in cells if count > WARP]
    lines += [most] if most < limits.BLOCK_THREADS else []
    lines += [WARP] if use.has_shuffles and not (use.shared_cells or use.splits_warps) else []
    flat: list[Shape] = [(threads,) for threads in (*lines, 128, 256, 32, 64, 512, 1024, 16, 8)]
    squares = [(_power_of_two(math.isqrt(count)),) * 2 for count in cells if count >= 4]
    if not use.thread_axes:
        found: list[Shape] = [(1,)]
    elif "z" in use.thread_axes and "z" in use.block_axes:
        found = [(8, 8, 8), (4, 4, 4), (8, 8, 4)]
    elif "y" in use.thread_axes and ("z" not in use.thread_axes or "y" in use.block_axes):
        found = [*squares, (16, 16), (32, 32), (32, 8), (8, 8), (32, 4), (4, 4), (2, 2), (8, 8, 4)]
    else:  # cooperative groups number a block's threads by all three axes
        found = [*flat, (8, 8, 4)] if "z" in use.thread_axes else flat
    return [block for block in dict.fromkeys(found) if math.prod(block) <= most]


def _power_of_two(at_most: int) -> int:
    return 1 << at_most.bit_length() - 1


def proposals(survey: Survey, block: Shape) -> Iterator[Proposal]:
    options, host = survey.options, survey.host
    given = {n: v for n in survey.sizes if isinstance(v := number(survey.settings.get(n, "")), int | float)}
    given |= _sides(survey, survey.given_shapes)
    read = _read_values(survey)
    base = Proposal(block, {name: int(value) for name, value in given.items()}, shapes=survey.given_shapes)
    shaped = [name for name in survey.data_candidates if name in survey.given_shapes]
    if options.shape or shaped:
        for name in shaped[:1] if not options.shape else survey.data_candidates[:3]:
            for shape in _data_shapes(survey, name):
                start = replace(base, data=name, shapes={**base.shapes, name: shape}, source="given")
                written = math.prod(survey.host_shape(name, host) or (0,))
                if written == math.prod(shape) or (not written and set(shape) <= set(read.values())):
                    start = replace(start, values={**read, **start.values})
                start = replace(start, values={**start.values, **survey.sizes_from_shape(name, shape, block)})
                yield from _readings(survey, start, read)
        return
    base = replace(base, values={**read, **base.values})
    sized = [name for name in survey.data_candidates if survey.host_shape(name, host)]
    if host and sized and sized[0] in host.assumed:
        for start in _on_assumed_shapes(survey, base, sized[0], given):
            yield from islice(_readings(survey, start, read), _MOST_READINGS // 2)
    elif not _open(survey, base):
        yield base
    elif sized and not all(survey.arrays[name].shape for name in sized):
        yield from _readings(survey, replace(base, data=sized[0], source="read"), read)
    else:
        yield from fresh(survey, base, _open(survey, base))


def _on_assumed_shapes(
    survey: Survey, base: Proposal, data: str, given: Mapping[str, float]
) -> Iterator[Proposal]:
    """For a wrapper that takes tensors of any shape. A side that no scalar has is a size too."""
    usual = survey.host_shape(data, survey.host) or (1,)
    small = tuple(
        min(side, 2 * WARP) // 2 if axis == len(usual) else side for axis, side in enumerate(usual, 1)
    )
    for shape in dict.fromkeys([usual] if given else [usual, small, (16,) * len(usual)]):
        if shape == usual or 0 < math.prod(shape) <= 1 << 16:
            values = {**base.values, **survey.sizes_from_shape(data, shape, base.block)}
            sides = {
                side_name(data, at): side for at, side in enumerate(shape) if side not in values.values()
            }
            yield replace(base, data=data, shapes={**base.shapes, data: shape}, values=values | sides)


def _sides(survey: Survey, shapes: Mapping[str, Shape]) -> dict[str, int]:
    sides = {side_name(name, axis): side for name, shape in shapes.items() for axis, side in enumerate(shape)}
    return {name: side for name, side in sides.items() if name in survey.sizes}


def _read_values(survey: Survey) -> dict[str, int]:
    """What the host code, or a parameter's default, says of the sizes."""
    host = survey.host
    read = {name: each.default for name, each in survey.scalars.items()} | dict(host.scalars if host else {})
    for name, each in survey.scalars.items():  # one that is passed in an array, or is a variable
        if each.ndim and (fill := (host.fills.get(name) if host else None) or each.fill):
            read[name] = fill.at(0)
    read |= _sides(survey, {n: shape for n in survey.arrays if (shape := survey.host_shape(n, host))})
    roles = {name for name in survey.settings if number(survey.settings[name]) is None}
    return {n: int(v) for n, v in read.items() if v is not None and n in survey.sizes and n not in roles}


def _open(survey: Survey, proposal: Proposal) -> list[str]:
    return [name for name in survey.sizes if name not in proposal.values and survey.is_used(name)]


def _data_shapes(survey: Survey, name: str) -> Iterator[Shape]:
    """The user's shape for this input. A plain count may be that of a table, if the kernel takes one."""
    shape, ndim = survey.options.shape or survey.given_shapes[name], survey.arrays[name].ndim
    n = math.prod(shape)
    if name in survey.given_shapes and math.prod(survey.given_shapes[name]) != n:
        if name == survey.data_candidates[0] and len(survey.data_candidates) == 1:
            raise InputError(f"{name} is given the size {show(survey.given_shapes[name])}, but n is {n:,}.")
        return
    shape = survey.given_shapes.get(name, shape)
    if len(shape) == ndim or ndim == 1:
        yield shape
    elif len(shape) > 1 or ndim > 2:
        if name == survey.data_candidates[0]:
            advice = Advice(" Give its shape as n, such as ", Option("n", show([8] * ndim)), ".")
            raise InputError(Message(f"{name} has {ndim} dimensions.", advice))
        return
    if len(shape) == 1 and (ndim == 2 or survey.usage.pitches[name] or len(survey.usage.block_axes) > 1):
        written = survey.host_shape(name, survey.host) or ()
        threads = [
            g * b
            for g, b in zip(dim3(survey.options.grid or 1), dim3(survey.options.block or 1), strict=True)
        ]
        x_first = ndim == 2 and not survey.arrays[name].x_axis
        launched = (threads[0], threads[1]) if x_first else (threads[1], threads[0])
        columns = max(c for c in range(1, math.isqrt(n) + 1) if n % c == 0)
        for table in dict.fromkeys([written, launched, (n // columns, columns)]):
            if (
                len(table) == 2
                and math.prod(table) == n
                and (min(table) > 1 or (ndim == 2 and table[1] == columns))
            ):
                yield table


def _readings(survey: Survey, start: Proposal, read: Mapping[str, int]) -> Iterator[Proposal]:
    """Each way to give the open sizes the sides of the known shapes, in the order of a cost."""
    data, use = start.data, survey.usage
    shape = start.shapes.get(data) or survey.host_shape(data, survey.host) or (1,)
    n, width = math.prod(shape), survey.arrays[data].width
    geometry = Geometry(dim3(survey.options.grid or 1), dim3(start.block), 0)
    roles = {name: survey.settings[name] for name in survey.sizes if name in survey.settings}
    roles = {name: role for name, role in roles.items() if name not in start.values}
    values = {**start.values, **_sides(survey, start.shapes)}
    values |= {name: size for name, role in roles.items() if (size := size_of(role, shape, geometry, width))}
    start = replace(start, values=values, roles=roles)
    names = _open(survey, start)
    sides = list(dict.fromkeys(side for each in (shape, *start.shapes.values()) for side in each))
    pitched = use.pitches[data] & set(survey.scalars)
    written_size = math.prod(survey.host_shape(data, survey.host) or (1,))

    def choices(name: str, index: int) -> Iterator[tuple[float, int, str]]:
        """A cost, a value, and its role: `side` for any side, `own` for a value of its own."""

        def hint(meaning: str) -> float:
            return -0.2 if suggests(name, meaning) else 0

        for axis, side in enumerate(sides if name not in roles else ()):
            inner = 0 < axis < len(shape)
            misplaced = 0.5 if pitched and name in survey.scalars and inner != (name in pitched) else 0
            position = 0.02 * abs(axis - index)
            yield (
                misplaced + position + hint("count" if len(shape) == 1 else "columns" if inner else "rows"),
                side,
                "side",
            )
        if name not in roles:
            yield from [(0.6 if len(names) == 1 else 1.1, n, "count")] if len(shape) > 1 else []
            yield from [(0.55, n // width, "vectors")] if width > 1 and n % width == 0 else []
            yield from (
                [(0.7, p, "side") for p in (shape[0] * shape[1], shape[1] * shape[2])]
                if len(shape) == 3
                else []
            )
            yield from [(0.8, math.isqrt(n), "side")] if name in pitched and math.isqrt(n) ** 2 == n else []
        if name in read:  # the host's own value, unless that is part of the size which the user has replaced
            yield (2 if read[name] > 1 and written_size % read[name] == 0 else 0.1), read[name], "own"
        else:
            taken = {*sides, n}
            for cost, value in zip(
                (0.7, 1.0), _own_values(survey, start.block, name, index, taken), strict=True
            ):
                yield cost, value, "own"
        if name in survey.scalars and name not in roles:
            yield 1.2 + 5 * hint("block"), geometry.threads, "block"
            yield 1.4 + 5 * hint("blocks"), geometry.blocks, "blocks"
            yield 2.5 + 5 * hint("other"), 1, "special"
            yield 2.6 + 5 * hint("other"), 0, "special"

    def repeated(picks: tuple[tuple[int, str], ...]) -> list[str]:
        """The scalars that got a side which another scalar has, although the shapes have it only once."""
        taken = [v for name, v in values.items() if name in survey.scalars and survey.is_used(name)]
        found = []
        for name, (value, role) in zip(names, picks, strict=False):
            if name in survey.scalars and role == "side":
                found += [name] if taken.count(value) >= max(shape.count(value), 1) else []
                taken.append(value)
        return found

    beam: list[tuple[float, tuple[tuple[int, str], ...]]] = [(0, ())]
    for index, name in enumerate(names):
        grown = [
            (cost + more, (*picks, (v, r))) for cost, picks in beam for more, v, r in choices(name, index)
        ]
        beam = heapq.nsmallest(
            8 * _MOST_READINGS, grown, key=lambda each: each[0] + 1.5 * len(repeated(each[1]))
        )
    seen = set()
    for _, picks in beam:
        chosen = dict(zip(names, picks, strict=True))
        key = tuple((value, role == "blocks") for value, role in picks)
        kinds = [role for name, (_, role) in chosen.items() if name in survey.scalars]
        has_side = "side" in kinds or any(
            value in shape for name, value in values.items() if name in survey.scalars
        )
        # A table is not flattened for a kernel with several sizes.
        if key in seen or ("count" in kinds and len(kinds) > 1 and not has_side):
            continue
        seen.add(key)
        special = [name for name, (_, role) in chosen.items() if role == "special"] + repeated(picks)
        yield replace(
            start,
            values=values | {name: value for name, (value, _) in chosen.items()},
            roles=roles | {name: role for name, (_, role) in chosen.items() if role != "special"},
            special=" and ".join(f"{name} is {chosen[name][0]:,}" for name in special),
        )
        if len(seen) == _MOST_READINGS:
            return


def _own_values(survey: Survey, block: Shape, name: str, index: int, taken: set[int]) -> list[int]:
    """A large and a small value that no other size has."""
    unit = min(unit_of(survey, block), 256)
    large = [value for value in range(2 * unit, 40 * unit, unit) if value not in taken]
    small = [value for value in small_values(survey) if value not in taken]
    values = [large[index % len(large)], small[index % len(small)]]
    if (
        survey.options.data_was_given and survey.data_candidates[0] in survey.usage.indices
    ):  # it may count bins
        data, dtype = survey.options.data, survey.arrays[survey.data_candidates[0]].dtype
        largest = float((data.values(max(taken), dtype) if isinstance(data, Pattern) else data).max())
        values[0] = int(largest) + 1 if small[0] <= largest < MOST_BINS else small[0]
    return values[::-1] if suggests(name, "small") else values

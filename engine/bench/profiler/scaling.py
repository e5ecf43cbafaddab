"""A call at a size that is too large to run, worked out from the same call at small sizes.

Each size is tried small, and then doubled. Whatever doubles with it, be it an array's side, a scalar or the
grid, is taken to stay in proportion: if 65,536 values need 256 blocks, 2^24 values need 65,536.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ...core.data.patterns import Pattern
from ...core.geometry import dim3
from ...core.problems.problem import Shape
from ...own.call.call import Call
from ...own.checker.prepare import Prepared

_NUMBER = re.compile(r"(?:^|(?<=[\[x]))\d+(?:\^\d+)?(?=$|[\]x])")
"""A whole number in the value of an `--arg`: all of it, or one side of a shape such as input[64x128]."""
_LARGE = 256
_TRIED_CELLS, _OTHER_SIDES = 1 << 18, 32

Name = tuple[str, int]
"""A size that can be changed: ("n", axis) for a side of the input, or ("value", number) for every place
where the user gave that number."""


def _whole(text: str) -> int:
    base, _, power = text.partition("^")
    return int(base) ** min(int(power or 1), 64)


def large_numbers(args: Mapping[str, Any]) -> list[int]:
    found = (_whole(number) for text in args.values() for number in _NUMBER.findall(str(text).strip()))
    return [number for number in found if number > _LARGE]


def with_numbers(args: Mapping[str, Any], changed: Mapping[int, int]) -> dict[str, str]:
    def swap(found: re.Match[str]) -> str:
        return str(changed.get(_whole(found[0]), found[0]))

    return {name: _NUMBER.sub(swap, str(text).strip()) for name, text in args.items()}


@dataclass(frozen=True)
class Sizes:
    """The input's shape, and the user's `--arg`s, which may hold further sizes."""

    shape: Shape
    args: Mapping[str, Any]
    free: frozenset[int] = frozenset()
    """The numbers in `args` that are sizes, and may be changed."""

    @property
    def places(self) -> list[Name]:
        """The size that stands at each side of the input, and then at each other place."""
        sides = [
            ("value", side) if side in self.free else ("n", axis) for axis, side in enumerate(self.shape)
        ]
        rest = [
            number for number in large_numbers(self.args) if number in self.free and number != self._count
        ]
        return [*sides, *(("value", number) for number in rest)]

    @property
    def values(self) -> dict[Name, int]:
        return {name: self.shape[name[1]] if name[0] == "n" else name[1] for name in self.places}

    @property
    def _count(self) -> int:
        return math.prod(self.shape) if len(self.shape) > 1 else 0

    def at(self, values: Mapping[Name, int]) -> "Sizes":
        shape = tuple(values[name] for name in self.places[: len(self.shape)])
        changed = {number: value for (kind, number), value in values.items() if kind == "value"}
        return Sizes(shape, with_numbers(self.args, {self._count: math.prod(shape)} | changed))


def resized(prepared: Prepared, sizes: Sizes, grid: Shape | None = None) -> Prepared:
    """With no `grid`, it gets one that covers the work."""
    data = prepared.call.data if isinstance(prepared.call.data, Pattern) else Pattern("digits")
    survey = prepared.survey.with_options(args=sizes.args, grid=grid, data=data)
    if not survey.given_shapes:
        return prepared.varied(prepared.completed.resized(sizes.shape, survey))
    # The scalars were worked out from the arrays' shapes, so they follow the sides that they were equal to.
    pairs = ((prepared.survey.given_shapes[name], shape) for name, shape in survey.given_shapes.items())
    sides = {old: new for pair in pairs for old, new in zip(*pair, strict=True)}
    values = {name: sides.get(value, value) for name, value in prepared.completed.sizes.items()}
    shapes = survey.given_shapes | {prepared.call.data_name: sizes.shape}
    return prepared.varied(
        prepared.completed.again(survey.with_options(shape=sizes.shape), values=values, shapes=shapes)
    )


def scaled(prepared: Prepared, target: Sizes, longest_side: int) -> Call:
    """The prepared call at the target's sizes, with a grid that covers the work.

    No size is tried beyond `longest_side`, since one thread may have to walk along all of it.
    """
    wanted = target.values
    sides = dict(zip(target.places, prepared.call.shape, strict=False))
    changing = [name for name, value in wanted.items() if value > _OTHER_SIDES and value != sides.get(name)]
    if not changing:
        return resized(prepared, target).call
    powers, starts = {}, []
    for name in changing:
        least = wanted | dict.fromkeys(changing, _OTHER_SIDES)
        others = math.prod(least[each] for each in target.places[: len(target.shape)] if each != name)
        room = max(_TRIED_CELLS // others, 2 * _OTHER_SIDES).bit_length() - 1
        size = 1 << room // min(target.places.count(name), 3) - 1
        if not prepared.survey.usage.block_axes:  # there is no grid to learn, and one block does all the work
            size = min(size, max(prepared.call.geometry.threads, _OTHER_SIDES))
        size = min(size, longest_side // 2)
        small, double = (
            _flat(resized(prepared, target.at(least | {name: s})).call) for s in (size, 2 * size)
        )
        powers[name] = {
            key: _power(value, _numbers(double).get(key, value)) for key, value in _numbers(small).items()
        }
        starts.append((least | {name: 2 * size}, _numbers(double)))

    def grown(key: tuple[str, int]) -> int:
        def from_start(values: dict[Name, int], numbers: dict[tuple[str, int], int]) -> Fraction:
            factors = (Fraction(wanted[name], values[name]) ** powers[name].get(key, 0) for name in changing)
            return numbers[key] * math.prod(factors, start=Fraction(1))

        # A count that was rounded up, such as that of the blocks, is too large where its size was small.
        return math.ceil(min(from_start(*start) for start in starts if key in start[1]))

    return _compiled_for(prepared, _with_numbers(double, grown))


def _compiled_for(prepared: Prepared, call: Call) -> Call:
    """Triton compiles a kernel for its sizes: it needs to know which of them are multiples of 16."""
    survey = prepared.survey
    if not survey.compiled.is_specialised:
        return call
    sizes = {name: value for name, value in call.scalars.items() if name in prepared.completed.sizes}
    host = survey.host_at(sizes, {call.data_name: call.shape}, call.block)
    return replace(call, kernel=survey.for_launch(host, call.block).compiled.kernel)


def _flat(call: Call) -> Call:
    """A pointer has no shape, only a length. Its rows were a guess, which may differ from size to size."""
    if call.kernel.dialect.arrays_carry_shape:
        return call
    return call.with_shapes(
        {name: (each.size,) for name, each in call.arrays.items() if name != call.data_name}
    )


def _power(before: int, after: int) -> int:
    return round(math.log2(after / before)) if before > 0 and after > 0 else 0


def _numbers(call: Call) -> dict[tuple[str, int], int]:
    """Every whole number of a call, by its parameter and axis. The grid's have no parameter."""
    found = {
        ("", axis): count for axis, count in enumerate((*call.geometry.grid, call.geometry.shared_bytes))
    }
    found |= {(name, 0): value for name, value in call.scalars.items() if isinstance(value, int)}
    return found | {
        (name, axis): side for name, each in call.arrays.items() for axis, side in enumerate(each.shape)
    }


def _with_numbers(call: Call, number: Callable[[tuple[str, int]], int]) -> Call:
    for name, value in call.scalars.items():
        if isinstance(value, int):
            call = call.with_argument(name, value=number((name, 0)))
    shapes = {
        name: tuple(number((name, axis)) for axis in range(len(a.shape))) for name, a in call.arrays.items()
    }
    grid = dim3(tuple(number(("", axis)) for axis in range(3)))
    geometry = replace(call.geometry, grid=grid, shared_bytes=number(("", 3)))
    return replace(call.with_shapes(shapes), geometry=geometry)


def on_grid(call: Call, grid: Shape) -> Call:
    """With more blocks, an array that has a cell for each block grows too."""
    blocks, more = call.geometry.blocks, math.ceil(math.prod(grid) / call.geometry.blocks)
    longer = {
        name: (each.size * more,)
        for name, each in call.arrays.items()
        if each.role != "input" and len(each.shape) == 1 and blocks <= each.size < call.n
    }
    return call.with_shapes(longer).with_grid(grid)

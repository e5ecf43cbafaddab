"""Works a Triton launch out from its terms. The sides of tensors that nothing gives get usual values."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ..arguments import number
from ..host.launch import work_out
from ..host.site import Site
from ..host.terms import Term, Values, within
from ..outline import Given, HostLaunch
from .autotuning import Tuning
from .tensors import sides_of
from .uses import Uses

_SHORT_SIDES = (6, 3, 2, 5, 7)
_USUAL_ROW = 256


@dataclass(frozen=True)
class Sizing:
    use: Uses
    tuning: Tuning
    tiles: Collection[str]
    """The `constexpr` parameters that size a block."""

    def launch(self, site: Site, given: Given, open_sides: Mapping[int, Term]) -> HostLaunch | None:
        """None if the script does not reach it. `open_sides` go by their axis from the end."""
        numbers = {name: v for name, text in given.constants.items() if (v := number(text)) is not None}
        scalars = {name: numbers.pop(name) for name in site.scalars.keys() & numbers.keys()} | dict(
            given.scalars
        )
        values = Values(numbers)
        if any(values(test) is not None and not values(test) for test in site.conditions):
            return None
        ranks = {name: len(sides_of(array.shape)) for name, array in site.arrays.items()}
        shapes = {
            name: _in_rank(shape, ranks[name]) for name, shape in given.shapes.items() if ranks.get(name)
        }

        def with_sides(sides: Mapping[Term, int]) -> HostLaunch:
            constants = {**numbers, **{term.label: size for term, size in sides.items()}}
            texts = {name: str(value) for name, value in constants.items()}
            # The block does not change what a program does, so the grid holds for any block.
            launch = work_out(
                [site], replace(given, scalars=scalars, shapes=shapes, block=None, constants=texts)
            )
            assert launch is not None
            return launch

        made_up = self._made_up_sides(site, values)
        launch = with_sides(made_up)
        # An unknown tensor that is only asked for its strides is taken to be laid out like the largest.
        largest = max(launch.shapes.values(), key=lambda shape: (len(shape), math.prod(shape)), default=())
        alike = {term: largest[axis] for axis, term in open_sides.items() if -axis <= len(largest)}
        launch = with_sides(alike | made_up) if alike.keys() - made_up.keys() else launch

        sides = {part for each in site.arrays.values() for part in within(each.shape) if part.op == "name"}
        sides |= alike.keys()
        terms = {**site.scalars, **{name: each.shape for name, each in site.arrays.items()}}
        passed = {**launch.scalars, **scalars}
        return replace(
            launch,
            block=given.block or launch.block,
            constants={},
            follows_shapes=frozenset(name for name, term in site.scalars.items() if within(term) & sides),
            assumed=frozenset(name for name, term in terms.items() if within(term) & made_up.keys()),
            multiples_of_16=frozenset(n for n, v in passed.items() if isinstance(v, int) and v % 16 == 0),
        )

    def _made_up_sides(self, site: Site, values: Values) -> dict[Term, int]:
        """Values that leave no program partly empty."""
        tiles = [values(term) for name in self.tiles if isinstance(term := site.template[name], Term)]
        tiles += [values.constants.get(name) for name in self.tiles]
        tiles += [number(each.get(name, "")) for each in self.tuning.configurations for name in self.tiles]
        tile = max((each for each in tiles if isinstance(each, int) and each > 1), default=0)
        cuts = [term.parts for term in within(site.grid) if term.op == "//"]
        shapes = sorted((sides_of(each.shape) for each in site.arrays.values()), key=len, reverse=True)
        made_up: dict[Term, int] = {}
        for axis, side in ((axis, side) for shape in shapes for axis, side in enumerate(shape[::-1])):
            for term in sorted(_open_names(side, values) - made_up.keys(), key=lambda term: term.label):
                steps = [values(step) for count, step in cuts if term in within(count) - within(step)]
                if steps and all(isinstance(step, int) and step > 0 for step in steps):
                    made_up[term] = 2 * math.lcm(*steps, 1 if axis else tile or 1)
                elif axis:
                    made_up[term] = _SHORT_SIDES[(axis - 1) % len(_SHORT_SIDES)]
                else:
                    made_up[term] = tile * (2 if self.use.loops else 1) or _USUAL_ROW
        return made_up


def _in_rank(shape: tuple[int, ...], rank: int) -> tuple[int, ...]:
    """With its first sides joined, or with ones in front."""
    joined = max(len(shape) - rank + 1, 1)
    return (*[1] * (rank - len(shape)), math.prod(shape[:joined]), *shape[joined:])


def _open_names(term: Term, values: Values) -> set[Term]:
    return {part for part in within(term) if part.op == "name" and not part.parts and values(part) is None}

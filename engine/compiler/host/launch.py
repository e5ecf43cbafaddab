"""Works out a kernel's launch from its terms: as it is written, or for the user's own sizes."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

from ...core.number_types import number_type
from ..arguments import number
from ..constant_arithmetic import dimensions, shape_of
from ..outline import Fill, Given, HostLaunch, Shrunk
from .shrink import shrink
from .site import PassedArray, Site
from .terms import DATA_SIZE, ITEMSIZE, Term, Values, apply, within


def work_out(sites: Sequence[Site], given: Given | None = None) -> HostLaunch | None:
    """The first launch that these sizes would reach, such as the right case of a `switch`."""
    if not sites:
        return None
    readings = [_Reading(site, given or Given()) for site in sites]
    fewest = min(reading.unmet for reading in readings)
    first, *others = (reading for reading in readings if reading.unmet == fewest)
    agreed = {
        name
        for name, text in first.template().items()
        if all(other.template().get(name) == text for other in others)
    }
    if given and (given.most_cells or given.most_threads):
        first.shrink(given.most_cells or math.inf, given.most_threads or math.inf)
    return first.launch(agreed)


class _Reading:
    def __init__(self, site: Site, given: Given) -> None:
        self.site = site
        constants = {name: number(text) for name, text in given.constants.items()}
        self.values = values = Values({name: value for name, value in constants.items() if value is not None})
        if given.dtype:
            values.pins[ITEMSIZE] = number_type(given.dtype).size
        shaped = [(site.arrays[n], shape, n) for n, shape in given.shapes.items() if n in site.arrays]
        wanted: list[tuple[Term | None, Any, str]] = [(a.shape, s, n) for a, s, n in shaped if a.own_shape]
        wanted += [(site.scalars.get(name), value, name) for name, value in given.scalars.items()]
        if not given.scalars:
            wanted += [(a.shape, math.prod(s), n) for a, s, n in shaped if not a.own_shape]
        sizes = [(term, value, name) for term, value, name in wanted if term]
        self.resized = any(values(term) not in (None, value) for term, value, _ in sizes)
        written_block = dimensions(values(site.block))
        if given.block:
            values.set(site.block, given.block if len(given.block) > 1 else given.block[0], "block")
        self.reblocked = dimensions(values(site.block)) != written_block
        for term, value, name in sizes:
            values.set(term, value, name)
        self.by_block = within(site.block, values.pins) & values.pins.keys()
        self.by_size = set().union(*(within(term, values.pins) for term, _, _ in sizes)) & values.pins.keys()
        changed = {t: was for t in values.names if (was := values.as_written(t)) not in (None, values(t))}
        # With `N = B * T` changed, what else was computed from B or T belongs to the old N.
        beneath = (part for term in changed for each in term.parts for part in within(each, values.pins))
        self.stale = {part for part in beneath if part.op == "name" and part not in values.pins}
        self.unmet = sum(values(test) is not None and not values(test) for test in site.conditions)
        self.shrunk: tuple[Shrunk, ...] = ()
        self.constants: dict[str, str] = {}

    def template(self) -> dict[str, str]:
        arguments = {n: a if isinstance(a, str) else self.values(a) for n, a in self.site.template.items()}
        return {name: "" if each is None else str(each) for name, each in arguments.items()}

    def shrink(self, most_cells: float, most_threads: float) -> None:
        template = self.template()
        self.shrunk = shrink(self.site, self.values, most_cells, most_threads)
        beneath = within(apply("tuple", *self.site.constants.values()))
        lowered = {each.name for each in self.shrunk}
        used = (
            term for term in beneath & self.values.pins.keys() if term.op == "name" and term.label in lowered
        )
        self.constants = {term.label: str(self.values(term)) for term in used}
        self.constants |= {name: text for name, text in self.template().items() if text != template[name]}

    def launch(self, agreed: Collection[str]) -> HostLaunch:
        """`agreed` are the template parameters on which all launches that may be reached agree."""
        site, values = self.site, self.values
        scalars = {n: v for n, term in site.scalars.items() if isinstance(v := values(term), int | float)}
        arrays = {name: array for name, array in site.arrays.items() if name not in scalars}
        shapes = {name: shape for name, array in arrays.items() if (shape := shape_of(values(array.shape)))}
        grid = dimensions(values(site.grid)) if self._follows(site.grid, self.by_size) else None
        for_data = Values(values.constants)
        for_data.pin(values.pins | {DATA_SIZE: values(ITEMSIZE)})
        shared = for_data(site.shared_bytes)
        sound = shared == 0 or self._follows(site.shared_bytes, self.by_size | self.by_block)
        dtypes = {name: array.dtype for name, array in arrays.items() if array.dtype}
        return HostLaunch(
            line=site.line,
            grid=grid,
            block=dimensions(values(site.block)),
            shared_bytes=shared if sound and isinstance(shared, int) and shared >= 0 else None,
            scalars=scalars,
            template=tuple(text if name in agreed else "" for name, text in self.template().items()),
            shapes={n: shape for n, shape in shapes.items() if self._follows(arrays[n].shape, self.by_size)},
            dtypes={**site.scalar_types, **dtypes},
            fills=self._fills(shapes),
            aliases=self._aliases(arrays),
            no_blocks=values(apply("size", site.grid)) == 0 and self._follows(site.grid, self.by_size),
            shrunk=self.shrunk,
            constants=self.constants,
        )

    def _fills(self, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Fill]:
        terms = {**self.site.variables, **{name: array.fill for name, array in self.site.arrays.items()}}
        fills = {name: fill for name, term in terms.items() if isinstance(fill := self.values(term), Fill)}
        for name, fill in list(fills.items()):
            if fill.values and name in shapes and len(fill.values) != (count := math.prod(shapes[name])):
                del fills[name]
                if len(fill.values) > count:
                    fills[name] = Fill.listing(fill.values[:count])
        return fills

    def _aliases(self, arrays: Mapping[str, PassedArray]) -> tuple[tuple[str, ...], ...]:
        groups: dict[Hashable, list[str]] = defaultdict(list)
        for name, array in arrays.items():
            if array.memory and (offset := self.values(array.offset)) is not None:
                groups[array.memory, offset].append(name)
        return tuple(tuple(names) for names in groups.values() if len(names) > 1)

    def _follows(self, term: Term, sizes: set[Term]) -> bool:
        """Whether it still holds. In `<<<4, threads, 1024>>>`, both numbers were meant for the old sizes."""
        parts = within(term, self.values.pins)
        has_numbers = any(part.op == "number" for part in parts)
        if self.reblocked and has_numbers and not parts & self.by_block:
            return False
        return not parts & self.stale and (not self.resized or bool(parts & sizes))

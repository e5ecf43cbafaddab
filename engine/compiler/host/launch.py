"""Works out a kernel's launch from its terms: as it is written, or for the user's own sizes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from ...core.number_types import DTYPES, number_type
from ..arguments import number
from ..constant_arithmetic import dimensions
from ..outline import Fill, Given, HostLaunch
from ..parameter_names import count_among
from .terms import ITEMSIZE, Term, Values, within


@dataclass(frozen=True)
class Site:
    """One place where the host code launches a kernel. The mappings go by the kernel's parameter names."""

    line: int
    grid: Term
    block: Term
    shared_bytes: Term
    scalars: Mapping[str, Term]
    fills: Mapping[str, Term]
    shapes: Mapping[str, Term] = field(default_factory=dict)
    """Of arrays that know their own."""
    allocations: Mapping[str, Term] = field(default_factory=dict)
    """How many elements lie behind each pointer: perhaps more than are used."""
    dtypes: Mapping[str, str] = field(default_factory=dict)
    template: tuple[Term | str, ...] = ()
    conditions: tuple[Term, ...] = ()
    """All hold where it is reached."""


def work_out(sites: Sequence[Site], given: Given | None = None) -> HostLaunch | None:
    """The first launch that these sizes would reach, such as the right case of a `switch`."""
    if not sites:
        return None
    readings = [_Reading(site, given or Given()) for site in sites]
    fewest = min(reading.unmet for reading in readings)
    first, *others = (reading for reading in readings if reading.unmet == fewest)
    agreed = tuple(
        text if all(other.template[at : at + 1] == (text,) for other in others) else ""
        for at, text in enumerate(first.template)
    )
    return replace(first.launch(), template=agreed)


class _Reading:
    def __init__(self, site: Site, given: Given) -> None:
        self.site = site
        constants = {name: number(text) for name, text in given.constants.items()}
        self.values = values = Values({name: value for name, value in constants.items() if value is not None})
        if given.dtype:
            values.pins[ITEMSIZE] = number_type(given.dtype).size
        wanted: list[tuple[Term | None, Any, str]] = [
            (site.shapes.get(n), s, n) for n, s in given.shapes.items()
        ]
        wanted += [(site.scalars.get(name), value, name) for name, value in given.scalars.items()]
        if not given.scalars:
            wanted += [(site.allocations.get(name), math.prod(s), name) for name, s in given.shapes.items()]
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
        arguments = (each if isinstance(each, str) else values(each) for each in site.template)
        self.template = tuple("" if each is None else str(each) for each in arguments)

    def launch(self) -> HostLaunch:
        site, values = self.site, self.values
        scalars = {n: v for n, term in site.scalars.items() if isinstance(v := values(term), int | float)}
        sized = {**site.allocations, **site.shapes}
        arrays = {name: dimensions(values(term)) for name, term in sized.items() if name not in scalars}
        shapes = {name: shape for name, shape in arrays.items() if shape}
        grid = dimensions(values(site.grid)) if self._follows(site.grid, self.by_size) else None
        shared = values(site.shared_bytes)
        sound = shared == 0 or self._follows(site.shared_bytes, self.by_size | self.by_block)
        # An array that could not be read may be the input, and then one cell a block is only the output.
        least = math.prod(grid or (1,)) if len(shapes) < len(arrays) else 0
        large = [name for name, shape in shapes.items() if math.prod(shape) > least]
        largest = max(large, key=lambda name: math.prod(shapes[name]), default="")
        return HostLaunch(
            line=site.line,
            grid=grid,
            block=dimensions(values(site.block)),
            shared_bytes=shared if sound and isinstance(shared, int) and shared >= 0 else None,
            shape=shapes.get(largest) if site.shapes else _flat_shape(scalars, shapes.get(largest), least),
            dtype=site.dtypes.get(largest) if site.dtypes.get(largest) in (*DTYPES, "float16") else None,
            dtypes=site.dtypes,
            scalars=scalars,
            fills={n: fill for n, term in site.fills.items() if isinstance(fill := values(term), Fill)},
            lengths={
                n: math.prod(shape) for n, shape in shapes.items() if self._follows(sized[n], self.by_size)
            },
        )

    def _follows(self, term: Term, sizes: set[Term]) -> bool:
        """Whether it still holds. In `<<<4, threads, 1024>>>`, both numbers were meant for the old sizes."""
        parts = within(term, self.values.pins)
        has_numbers = any(part.op == "number" for part in parts)
        if self.reblocked and has_numbers and not parts & self.by_block:
            return False
        return not parts & self.stale and (not self.resized or bool(parts & sizes))


def _flat_shape(
    scalars: Mapping[str, float], allocated: tuple[int, ...] | None, in_doubt: int
) -> tuple[int, ...] | None:
    """Of an input behind a pointer: rows and columns, the count, or else all that was allocated."""
    whole = {name: value for name, value in scalars.items() if isinstance(value, int) and value > 1}
    sides = (pair for pair in combinations(whole.values(), 2) if (math.prod(pair),) == allocated)
    count = count_among([name for name, value in scalars.items() if isinstance(value, int)])
    return next(sides, None) or (dimensions(scalars[count]) if count else None if in_doubt else allocated)

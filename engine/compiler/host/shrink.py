"""Scales down a launch that is too large for the CPU model, without changing what it would show.

The roots are the sizes from which the host code computes the others. Each keeps its remainder against the
tile that it is cut into, and has its number of whole tiles halved, again and again. With blocks of 256
threads, 1,000,000 = 3906 * 256 + 64 may become 15 * 256 + 64. Equal roots stay equal, and distinct ones
distinct. Where the host code writes related sizes as separate numbers, their relation is kept too.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement, product

from ...core.geometry import WARP, dim3
from ..constant_arithmetic import dimensions, shape_of
from ..outline import Shrunk
from .site import Site
from .terms import Term, Values, apply, fixed, within

_DIVISIONS = ("c/", "/", "//", ">>")
_LARGEST_TILE = 256
"""A constant of the kernel up to this size is taken for a tile, of which a size must stay a multiple."""
_MOST_ROOTS = 12

Sizes = dict[int, int]
"""The value that is used in place of each written one."""


def shrink(site: Site, values: Values, most_cells: float, most_threads: float) -> tuple[Shrunk, ...]:
    """Pins the lowered sizes in `values`. It goes as far as it can, which may be short of the limits."""
    launch = _Launch(site, values)
    if launch.fits(most_cells, most_threads) or len(launch.written) > _MOST_ROOTS:
        return ()
    derived, tiles = launch.derived(), launch.tiles()
    inequalities = list(launch.inequalities())
    sizes = {size: size for size in launch.written.values() if size not in derived}

    def take(step: Sizes) -> bool:
        used = step | {size: formula(step) for size, formula in derived.items()}
        values.pin({term: used[size] for term, size in launch.written.items()})
        return len(set(step.values())) == len(step) and all(map(values, inequalities))

    for fewest in (3, 2, 1):
        while not launch.fits(most_cells, most_threads):
            steps = (step for step in _steps(sizes, tiles, fewest) if step != sizes)
            if not (step := next(filter(take, steps), None)):
                take(sizes)
                break
            sizes = step
    changes = {launch.names[term]: (size, values(term)) for term, size in launch.written.items()}
    return tuple(Shrunk(name, size, used) for name, (size, used) in changes.items() if size != used)


def _steps(sizes: Sizes, tiles: Sizes, fewest: int) -> Iterator[Sizes]:
    """All roots at once, which keeps their ratios; or else one alone, the largest first."""
    halved = {written: _halved(size, tiles[written], fewest) for written, size in sizes.items()}
    yield halved
    for written in sorted(sizes, key=lambda written: -sizes[written]):
        yield sizes | {written: halved[written]}
    for written, size in sizes.items():  # past a value that another root has
        yield sizes | {written: _halved(_halved(size, tiles[written], fewest), tiles[written], fewest)}


def _halved(size: int, tile: int, fewest: int) -> int:
    """A number of tiles that is a power of two stays one, and any other never becomes one."""
    count, rest = divmod(size, tile)
    half = count // 2
    if count.bit_count() > 1 and half.bit_count() == 1 and not (rest and fewest < 3):
        half += 1 if half > 1 else 2
    return half * tile + rest if fewest <= half < count and half * tile + rest > 1 else size


class _Launch:
    """A launch's sizes as terms, and the roots beneath them."""

    def __init__(self, site: Site, values: Values) -> None:
        self.site, self.values = site, values
        self.block = dim3(dimensions(values(site.block)) or 1)
        self.counts = {name: term for name, term in site.scalars.items() if type(values(term)) is int}
        self.lengths = {
            name: apply("size", array.shape)
            for name, array in site.arrays.items()
            if name not in self.counts and shape_of(values(array.shape))
        }
        self.axes = [apply("axis", site.grid, fixed(axis)) for axis in range(3)]
        divisors = [term.parts[1] for term in within(site.grid, values.pins) if term.op in _DIVISIONS]
        sizes = within(apply("tuple", site.grid, *self.lengths.values()))
        exponents = [term.parts[1] for term in sizes if term.op in ("<<", "**", "pow")]
        self.frozen = {
            part for term in (site.block, *divisors, *exponents) for part in within(term) if part.op == "name"
        }
        self.frozen |= {*values.pins, *(t for t in within(site.grid) if t.label in tuple(values.constants))}
        self.names: dict[Term, str] = {}
        self.written: dict[Term, int] = {}
        self._find_roots()

    def fits(self, most_cells: float, most_threads: float) -> bool:
        """The counts stand in for the arrays if none of their lengths is known."""
        cells = max((self.values(term) or 0 for term in (self.lengths or self.counts).values()), default=0)
        threads = math.prod(self.values(axis) or 1 for axis in self.axes) * math.prod(self.block)
        return cells <= most_cells and threads <= most_threads

    def _find_roots(self) -> None:
        site, values = self.site, self.values
        sizes = {f"the length of {name}": site.arrays[name].shape for name in self.lengths}
        for name, term in (sizes | {"the number of blocks": site.grid}).items():
            self._add_roots(term, name)
        for cap in (part for term in within(site.grid) if term.op == "min" for part in term.parts):
            if cap.op == "number":
                self._add_roots(cap, "the most blocks")
        of_arrays = set(self.written)
        for name, term in self.counts.items():
            self._add_roots(term, name)
        related = {values(term) for term in (*of_arrays, *self.lengths.values(), *self.axes)}
        factors = self._factors(related)
        # A number that the kernel spells out cannot follow, and so all sizes that equal it must stay.
        stuck = {*site.numbers, *(values(t) for t in site.constants.values() if not self._has_roots(t))}
        stuck = stuck - {*self.block, math.prod(self.block)} | site.kept
        self.written = {
            term: size
            for term, size in self.written.items()
            if (term in of_arrays or size in related or size in factors or not self.lengths)
            and size not in stuck
        }

    def _factors(self, sizes: set[int]) -> set[int]:
        """The counts whose product is one of these sizes."""
        return {factor for factors in self._products() if math.prod(factors) in sizes for factor in factors}

    def _products(self) -> Iterator[tuple[int, ...]]:
        counts = sorted({size for term in self.counts.values() if (size := self.values(term)) > 1})
        for many in (2, 3):
            yield from combinations_with_replacement(counts[-_MOST_ROOTS:], many)

    def _add_roots(self, term: Term, name: str, seen: set[Term] | None = None) -> None:
        """A root is a variable, or else a whole size, that is computed from no variable that may change."""
        whole = seen is None
        seen = set() if seen is None else seen
        if term in seen or term in self.frozen or term.label in tuple(self.values.constants):
            return
        seen.add(term)
        beneath = (part for each in term.parts for part in within(each, self.values.pins))
        is_free = any(
            part.op == "name" and part not in self.frozen and self._is_size(part) for part in beneath
        )
        if not is_free and self._is_size(term) and (term.op == "name" or whole):
            if term not in within(self.site.block) or self.values(term) not in self.block:
                self.written[term] = self.values(term)
                self.names.setdefault(term, term.label if term.op == "name" else name)
            return
        keeps_whole = term.op in ("tuple", "shape") or (term.op == "name" and not self._is_size(term))
        for part in term.parts:
            self._add_roots(part, name, None if whole and keeps_whole else seen)

    def _is_size(self, term: Term) -> bool:
        return type(self.values(term)) is int and self.values(term) > 1

    def _roots(self, term: Term) -> set[Term]:
        return within(term, self.written) & self.written.keys()

    def _has_roots(self, term: Term) -> bool:
        return bool(self._roots(term))

    def tiles(self) -> Sizes:
        """For each root, the number against which it keeps its remainder."""
        site, values = self.site, self.values
        constants = [*site.constants.values(), *(t for t in site.template.values() if isinstance(t, Term))]
        small = [values(t) for t in constants if self._is_size(t) and values(t) <= _LARGEST_TILE]
        in_grid = within(site.grid, self.written)
        # A factor of a flattened size has no remainder of its own: `inequalities` watches the product's.
        products = [t for t in in_grid if t.op == "*" and all(map(self._has_roots, t.parts))]
        factors = {root for term in products for root in self._roots(term)}
        passed = {root for term in self.counts.values() for root in self._roots(term)}
        tiles = dict.fromkeys(self.written.values(), 1)
        for root, size in self.written.items():
            if root in factors or (
                root not in in_grid and root not in passed and root.op == "name" and factors
            ):
                tiles[size] = math.lcm(tiles[size], math.gcd(size, WARP) if size > WARP else 1)
                continue
            whole = [cut for term in in_grid if (cut := self._divisor(term, root)) > 1]
            if root in in_grid and not whole:  # one block for each, or a fixed number of blocks
                continue
            if not whole and root.op != "name" and size in map(values, self.axes):  # one cell for each block
                continue
            steps = whole or [self.block[0] if self.block[1] > 1 else max(self.block[0], WARP)]
            divides = [each for each in small if each < size and size % each == 0]
            tiles[size] = math.lcm(tiles[size], *steps, *divides)
        return tiles

    def _divisor(self, term: Term, root: Term) -> int:
        """By how much a division divides the root: 1024 for `(n / 4 + 255) / 256`. 1 for any other term."""
        if term.op not in _DIVISIONS or root not in self._roots(term.parts[0]):
            return 1
        by = self.values(term.parts[1])
        if not by or by < 0 or by != int(by):
            return 1
        inner = max(self._divisor(part, root) for part in within(term.parts[0], self.written))
        return inner * (2 ** min(int(by), 30) if term.op == ">>" else int(by))

    def derived(self) -> dict[int, Callable[[Sizes], int]]:
        """The roots that are written as numbers, but plainly stand for a formula of the counts."""
        counted = {self.written[root] for term in self.counts.values() for root in self._roots(term)}
        formulas: dict[int, Callable[[Sizes], int]] = {}
        for factors in self._products():
            if counted.intersection(factors):
                formulas.setdefault(math.prod(factors), partial(_product, factors))
        for count, threads, each, up in product(counted, set(self.block) - {1}, (1, 2, 4, 8), (True, False)):
            formula = partial(_blocks, count, threads * each, up)
            formulas.setdefault(formula({}), formula)
        return {size: formulas[size] for size in set(self.written.values()) - counted if size in formulas}

    def inequalities(self) -> Iterator[Term]:
        """Comparisons that hold now and must go on holding, such as whether the threads cover a size."""
        counts = [term for term in self.counts.values() if self.values(term) not in self.site.kept]
        lengths = [term for term in self.lengths.values() if self.values(term) not in self.site.kept]
        threads = [apply("*", axis, fixed(side)) for axis, side in zip(self.axes, self.block, strict=True)]
        threads = [term for term in threads if self.values(term) != 1]
        passed = set().union(*map(self._roots, counts))
        in_grid = self._roots(self.site.grid)
        own_lengths = [term for term in lengths if not self._roots(term) & in_grid]
        pairs = [(">=", *pair) for pair in (*product(own_lengths, counts), *product(lengths, self.axes))]
        pairs += [(">", *pair) for pair in product(counts, counts)]
        tests = []
        for sign, left, right in pairs:
            one, other = self._roots(left), self._roots(right)
            if not (one & other or (one & passed and other & passed)):
                tests.append(apply(sign, left, right))
        for sign, term, size in product((">=", "<"), threads, [*counts, *lengths]):
            if self._roots(size) and (
                self._roots(size) & self._roots(term) or not self._roots(term) & passed
            ):
                tests.append(apply(sign, term, size))
        yield from filter(self.values, tests)
        for term in self._flattened():
            for side in {*self.block, math.prod(self.block)} - {1}:
                rest = apply("%", term, fixed(side))
                yield apply("!=" if self.values(rest) else "==", rest, fixed(0))

    def _flattened(self) -> set[Term]:
        """The whole products of roots, such as `rows * columns`, that the grid cuts into blocks."""
        dividends = [term.parts[0] for term in within(self.site.grid, self.written) if term.op in _DIVISIONS]
        parts = within(apply("tuple", *dividends), self.written)
        products = {term for term in parts if term.op == "*" and all(map(self._has_roots, term.parts))}
        return products - {part for term in products for each in term.parts for part in within(each)}


def _product(factors: tuple[int, ...], sizes: Sizes) -> int:
    return math.prod(sizes.get(factor, factor) for factor in factors)


def _blocks(count: int, span: int, round_up: bool, sizes: Sizes) -> int:
    return (sizes.get(count, count) + (span - 1 if round_up else 0)) // span

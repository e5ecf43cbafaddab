"""What a kernel does with each array, read from its PTX: so macros, helpers and structs hide nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...compiler.outline import Compiled
from ...core.ptx.flow import leaves, registers, results, sources
from ...core.ptx.parser import parse
from ...core.ptx.program import TYPE_BYTES, Address, Instruction, Operand, Program, Register, Symbol

Label = tuple[str, str]
"""What a register may hold: ("address", array), ("value", array), ("changed", array) for a value that has
been scaled or put through a function, ("index", "%tid" or "%ctaid.x"), ("size", name) for anything that
was computed from a scalar or from a side of a Numba array, ("factor", name) for a multiple of that, or
("shared", name) for an address in a shared array."""

_TRANSFORMS = {"abs", "sqrt", "rsqrt", "ex2", "lg2", "div", "rcp", "sin", "cos", "tanh", "xor", "sub", "neg"}
_JOINING = {"or", "bfi", "prmt", "mov"}
_SCALING = {"mov", "cvt", "cvta", "add", "mul", "mad", "shl", "mul24", "mad24"}
"""Instructions through which a row's length stays a factor of an address."""


def side_name(array: str, axis: int) -> str:
    return f"{array}.shape[{axis}]"


@dataclass
class Usage:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    atomic: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each array that gets atomics, their PTX modifiers, such as `max`."""
    indexed_by: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each array, what its addresses depend on: `%tid`, `%ctaid.x` and so on, or `data`."""
    pitches: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each array, the scalars that its addresses are made of. A row's length is one; a count is not."""
    indices: set[str] = field(default_factory=set)
    """The arrays whose values become addresses."""
    steering: set[str] = field(default_factory=set)
    """The scalars, sides and arrays that are compared with something."""
    bounds: set[str] = field(default_factory=set)
    """The scalars that are compared with a thread's or a block's index, and with no data."""
    holds: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each written array, the arrays whose values reach it."""
    operations: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Add, max, min, compare, test, product or other, with the arrays whose values it is applied to."""
    dynamic_shared: bool = False
    shared_arrays: tuple[int, ...] = ()
    """The bytes of each one of fixed size."""
    shared_cells: set[int] = field(default_factory=set)
    """The sizes, in bytes, of its accesses to shared memory."""
    thread_axes: set[str] = field(default_factory=set)
    block_axes: set[str] = field(default_factory=set)
    """Which of x, y and z it asks its block's index for."""
    reads_grid_size: bool = False
    has_barrier: bool = False
    has_shuffles: bool = False
    splits_warps: bool = False
    """Whether it works out a thread's lane or warp, as a kernel for blocks of several warps must."""
    scalars: set[str] = field(default_factory=set)
    """The scalar parameters that it uses."""

    @property
    def static_shared(self) -> int:
        return sum(self.shared_arrays)

    def is_counted_in(self, array: str) -> bool:
        """Whether the data chooses which of its cells to change, and no other array's values reach it."""
        return array in self.written and "data" in self.indexed_by[array] and self.holds[array] <= {array}

    def only_steers(self, array: str) -> bool:
        """Whether its values are compared, and reach no other array: lengths or a mask, for example."""
        return array in self.steering and not any(array in held for held in self.holds.values())

    def by_block(self, array: str) -> bool:
        """Whether different blocks use different cells of it."""
        return any(each.startswith("%ctaid") for each in self.indexed_by[array])


def usage(compiled: Compiled) -> Usage:
    flow = _Flow(parse(compiled.kernel.ptx, compiled.kernel.entry), compiled)
    known = -1
    while known < (known := sum(map(len, flow.labels.values()))):
        for instruction in flow.program.instructions:
            flow.step(instruction)
    if compiled.kernel.dialect.hides_threads:  # data and addresses mingle in the compiler's shared memory
        flow.usage.indices -= {each.name for each in compiled.parameters if "float" in each.dtype}
    return flow.usage


class _Flow:
    """Spreads labels through the program without regard to order, until nothing changes."""

    def __init__(self, program: Program, compiled: Compiled) -> None:
        self.program = program
        slots = program.entry.parameters
        self.arrays = {(slots[p.slot].name, p.offset): p.name for p in compiled.parameters if p.ndim}
        self.scalars: dict[str, list[str]] = defaultdict(list)
        self.sizes: dict[tuple[str, int], list[str]] = {}
        for p in (p for p in compiled.parameters if p.slot < len(slots)):
            if not p.ndim:
                self.scalars[slots[p.slot].name].append(p.name)
                self.sizes[slots[p.slot].name, p.offset] = [p.name]
            elif p.index_bytes:
                for axis in range(p.ndim):
                    self.sizes[slots[p.slot].name, 8 + axis * p.index_bytes] = [side_name(p.name, axis)]
            elif compiled.kernel.dialect.arrays_carry_shape:  # its size comes before, its sides after
                sides = [side_name(p.name, axis) for axis in range(p.ndim)]
                self.sizes[slots[p.slot - 2].name, 0] = sides
                self.sizes |= {(slots[p.slot + 1 + at].name, 0): [side] for at, side in enumerate(sides)}
        self.labels: dict[str, set[Label]] = defaultdict(set)
        self.aliases: dict[str, str] = {}
        shared = (v.size for v in program.variables.values() if v.space == "shared" and v.size)
        self.shared_pools = ["shared ", *(f"shared {name}" for name in program.variables)]
        self.usage = Usage(shared_arrays=tuple(shared))

    def step(self, instruction: Instruction) -> None:
        for symbol in _symbols(instruction.operands):
            variable = self.program.variables.get(symbol.name)
            self.usage.dynamic_shared |= bool(
                variable and variable.space == "shared" and variable.size is None
            )
            self.usage.block_axes |= {symbol.name[-1]} if symbol.name.startswith("%ctaid.") else set()
            self.usage.thread_axes |= {symbol.name[-1]} if symbol.name.startswith("%tid.") else set()
            self.usage.reads_grid_size |= symbol.name.startswith("%nctaid")
            self.usage.scalars.update(self.scalars.get(symbol.name, ()))
            if instruction.opcode == "mov":
                self.aliases.update({register.name: symbol.name for register in results(instruction)})
        self.usage.has_barrier |= instruction.opcode in ("bar", "barrier")
        self.usage.has_shuffles |= instruction.opcode == "shfl"
        address = next((operand for operand in instruction.operands if isinstance(operand, Address)), None)
        if instruction.opcode == "call":
            self._call(instruction)
        elif address is not None:
            self._access(instruction, address)
        else:
            held = self._held(sources(instruction)) | self._shared(instruction.operands)
            if instruction.opcode not in _SCALING:
                held = {label for label in held if label[0] != "factor"}
            for name in (symbol.name for symbol in _symbols(instruction.operands)):
                if name.startswith(("%tid", "%ctaid")):
                    held.add(("index", "%tid" if name.startswith("%tid") else name))
            self.usage.splits_warps |= _splits_warps(instruction, held)
            if instruction.opcode == "setp":
                self.usage.steering |= _named(held, "size") | _named(held, "value")
                if {kind for kind, _ in held} == {"index", "size"}:
                    self.usage.bounds |= _named(held, "size")
            for register in results(instruction):
                self.labels[register.name] |= held
            self._operation(instruction)

    def _held(self, held_in: Iterable[Register]) -> set[Label]:
        return {label for r in held_in if r.type != "pred" for label in self.labels[r.name]}

    def _shared(self, operands: Iterable[Operand]) -> set[Label]:
        """The shared arrays that these name. All those of dynamic size are one and the same memory."""
        named = (self.program.variables.get(symbol.name) for symbol in _symbols(operands))
        return {("shared", v.name if v.size else "") for v in named if v and v.space == "shared"}

    def _call(self, instruction: Instruction) -> None:
        operands = instruction.operands
        at = next((i for i, o in enumerate(operands) if isinstance(o, Symbol)), 0)
        if callee := self.program.functions.get(getattr(operands[at], "name", "")):
            for passed, parameter in zip(
                _symbols(operands[at + 1 : at + 2]), callee.parameters, strict=False
            ):
                self.labels[parameter.name] |= self.labels[passed.name]
            for received, returned in zip(_symbols(operands[:at]), callee.returns, strict=False):
                self.labels[received.name] |= self.labels[returned.name]

    def _access(self, instruction: Instruction, address: Address) -> None:
        base = getattr(address.base, "name", "")
        where = self._held(registers([address]))
        arrays = _named(where, "address")
        shared = _named(where | self._shared([address]), "shared")
        pools = [f"array {name}" for name in arrays] or [f"shared {name}" for name in shared] or ["memory"]
        read_from = pools if arrays else [*pools, "memory"] if shared else [*self.shared_pools, "memory"]
        if instruction.space == "param":
            arrays = set()
            pools = read_from = [self.aliases.get(base, base)]
        loaded = {("value", name) for name in arrays}.union(*(self.labels[pool] for pool in read_from))
        if instruction.space == "shared" and instruction.types:
            self.usage.shared_cells.add(TYPE_BYTES[instruction.types[-1]])
        self.usage.indices |= _named(where, "value")
        for name in arrays:
            self.usage.indexed_by[name] |= _named(where, "index") | (
                {"data"} if _named(where, "value") else set()
            )
            self.usage.pitches[name] |= _named(where, "factor")
        if instruction.opcode in ("ld", "ldu"):
            self.usage.read |= arrays
        elif instruction.opcode in ("st", "atom", "red"):
            stored = self._held(registers(instruction.operands[instruction.operands.index(address) + 1 :]))
            private = instruction.space in ("param", "local")
            for pool in pools:
                self.labels[pool] |= {
                    label for label in stored if private or label[0] in ("value", "changed")
                }
            self.usage.written |= arrays
            for name in arrays:
                if instruction.opcode != "st":
                    self.usage.atomic[name].update(instruction.modifiers)
                self.usage.holds[name] |= _named(stored, "value")
                self.usage.operations["other"] |= _named(stored, "changed")
            for operation in {"add", "max", "min"}.intersection(instruction.modifiers):
                self.usage.operations[operation] |= _named(stored, "value")
        width = TYPE_BYTES[instruction.types[-1]] if instruction.types else 8
        for index, register in enumerate(results(instruction)):
            place = pools[0], address.offset + width * index
            sizes = {(kind, name) for name in self.sizes.get(place, ()) for kind in ("size", "factor")}
            array = self.arrays.get(place)
            self.labels[register.name] |= {("address", array)} if array else loaded | sizes

    def _operation(self, instruction: Instruction) -> None:
        fed = [_named(self._held(registers([operand])), "value") for operand in instruction.operands[1:]]
        opcode, operations = instruction.opcode, self.usage.operations
        everything = set().union(*fed)
        multiplies = opcode in ("mul", "mad", "fma") and len(fed) > 1
        changed = everything if opcode in _TRANSFORMS else set()
        if multiplies and all(fed[:2]):
            operations["product"] |= fed[0] | fed[1]
        elif multiplies or opcode == "shl":
            changed = set().union(*fed[:2])
        elif opcode in _JOINING and _named(self._held(sources(instruction)), "index"):
            changed = everything  # a key, with a value in some bits and its index in others
        for register in results(instruction):
            self.labels[register.name] |= {("changed", name) for name in changed}
        if opcode in ("mad", "fma", "add") and sum(map(bool, fed)) > 1:
            operations["add"] |= everything
        elif opcode in ("max", "min", "redux"):
            for operation in {"add", "max", "min"} & {opcode, *instruction.modifiers}:
                operations[operation] |= everything
        elif opcode == "setp":
            operations["compare" if all(fed[:2]) else "test"] |= everything


def _splits_warps(instruction: Instruction, held: set[Label]) -> bool:
    """Whether it is `threadIdx.x % 32`, `threadIdx.x / 32` or the like."""
    last = instruction.operands[-1] if instruction.operands else None
    by_warp = (instruction.opcode, getattr(last, "value", None)) in (("and", 31), ("and", -32), ("shr", 5))
    return (by_warp and ("index", "%tid") in held) or getattr(last, "name", "") in ("%laneid", "WARP_SZ")


def _named(labels: set[Label], kind: str) -> set[str]:
    return {name for each, name in labels if each == kind}


def _symbols(operands: Iterable[Operand]) -> Iterator[Symbol]:
    return (leaf for leaf in leaves(operands) if isinstance(leaf, Symbol))

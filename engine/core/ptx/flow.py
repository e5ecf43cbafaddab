"""Which registers can hold the data being reduced, as opposed to indices and addresses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

from .program import Address, Group, Instruction, Operand, Program, Register, Symbol

T = TypeVar("T")
COMBINING = ("add", "sub", "max", "min", "mul", "mad", "fma", "div", "selp")
_NO_RESULT = ("st", "red", "bra", "brx", "call", "ret", "exit", "membar", "fence", "nanosleep", "trap")


def leaves(operands: Iterable[Operand]) -> Iterator[Operand]:
    """The operands, with groups and addresses opened up."""
    for operand in operands:
        if isinstance(operand, Group):
            yield from leaves(operand.items)
        else:
            yield operand.base if isinstance(operand, Address) else operand


def registers(operands: Iterable[Operand]) -> Iterator[Register]:
    return (leaf for leaf in leaves(operands) if isinstance(leaf, Register))


def _result_count(instruction: Instruction) -> int:
    barrier = instruction.opcode in ("bar", "barrier") and "red" not in instruction.modifiers
    return 0 if barrier or instruction.opcode in _NO_RESULT else 1


def results(instruction: Instruction) -> list[Register]:
    return list(registers(instruction.operands[: _result_count(instruction)]))


def sources(instruction: Instruction) -> list[Register]:
    return list(registers(instruction.operands[_result_count(instruction) :]))


@lru_cache(maxsize=64)
def _used(program: Program) -> frozenset[Register]:
    return frozenset(source for instruction in program.instructions for source in sources(instruction))


def is_result_used(program: Program, instruction: Instruction) -> bool:
    return not _used(program).isdisjoint(results(instruction))


def reads_kernel_parameter(program: Program, instruction: Instruction) -> bool:
    address = instruction.operands[-1] if instruction.operands else None
    return (
        instruction.opcode == "ld"
        and isinstance(address, Address)
        and isinstance(address.base, Symbol)
        and any(p.name == address.base.name for p in program.entry.parameters)
    )


def reachable(start: Iterable[T], edges: dict[T, list[T]]) -> frozenset[T]:
    reached, todo = set(), list(start)
    while todo:
        name = todo.pop()
        if name not in reached:
            reached.add(name)
            todo += edges.get(name, ())
    return frozenset(reached)


@lru_cache(maxsize=64)
def data_registers(program: Program) -> frozenset[str]:
    """The registers that memory or another lane feeds, and those that nothing ever sets."""
    feeds: dict[str, list[str]] = defaultdict(list)
    seeds, written = [], set()
    for instruction in program.instructions:
        made = [r.name for r in results(instruction)]
        written.update(made)
        if instruction.opcode in ("shfl", "redux"):
            seeds += made[:1]
        elif instruction.opcode in ("ld", "ldu", "atom") and not reads_kernel_parameter(program, instruction):
            seeds += made
        for source in sources(instruction):
            feeds[source.name] += [] if instruction.opcode == "shfl" else made
    return reachable([*seeds, *(feeds.keys() - written)], feeds)


@lru_cache(maxsize=64)
def combining_sites(program: Program) -> frozenset[int]:
    """The instructions that can make one value of two, or change a value's type.

    Each has a single register, of 2, 4 or 8 bytes, as its first operand and its result.
    """
    data = data_registers(program)

    def combines(instruction: Instruction) -> bool:
        fed = sum(r.name in data and r.type != "pred" for r in sources(instruction))
        if instruction.opcode == "cvt":
            return fed > 0 and any("f" in t for t in instruction.types)
        return (instruction.opcode in COMBINING and fed >= 2) or instruction.opcode == "redux"

    return frozenset(i.site for i in program.instructions if results(i) and combines(i))


@lru_cache(maxsize=64)
def choosing_sites(program: Program) -> frozenset[int]:
    """Selects between two values that are compared with each other: a max or a min, spelt with `?:`."""
    data = data_registers(program)
    compared = {frozenset(i.operands[1:3]) for i in program.instructions if i.opcode == "setp"}
    return frozenset(
        i.site
        for i in program.instructions
        if i.opcode == "selp"
        and frozenset(i.operands[1:3]) in compared
        and any(r.name in data for r in registers(i.operands[3:]))
    )


def callees(program: Program) -> dict[str, list[str]]:
    """For each function, the names of those that it calls."""
    found: dict[str, list[str]] = defaultdict(list)
    for call in (i for i in program.instructions if i.opcode == "call"):
        found[call.function] += [o.name for o in call.operands if isinstance(o, Symbol)]
    return found


@lru_cache(maxsize=64)
def functions_in_use(program: Program) -> frozenset[str]:
    """The kernel, and the functions that it may come to call."""
    return reachable([program.entry.name], callees(program))


@lru_cache(maxsize=64)
def opcodes_on_data(program: Program) -> frozenset[str]:
    """What the kernel, and the functions that it may call, do to numbers that came from memory."""
    data = data_registers(program)
    return frozenset(
        i.opcode
        for i in program.instructions
        if i.function in functions_in_use(program)
        and any(r.name in data and r.type != "pred" for r in sources(i))
    )


@lru_cache(maxsize=64)
def address_sites(program: Program) -> frozenset[int]:
    """The instructions whose result is worked out from where an array lies."""
    feeds: dict[str, list[str]] = defaultdict(list)
    seeds = []
    for instruction in (i for i in program.instructions if i.opcode not in ("ld", "ldu", "atom", "setp")):
        made = [r.name for r in results(instruction)]
        named = any(
            isinstance(o, Symbol) and o.name in program.variables for o in leaves(instruction.operands)
        )
        seeds += made if named or instruction.opcode == "cvta" else []
        for source in sources(instruction):
            feeds[source.name] += made
    addresses = reachable(seeds, feeds)
    return frozenset(i.site for i in program.instructions if any(r.name in addresses for r in results(i)))


@lru_cache(maxsize=64)
def rounding_sites(program: Program) -> frozenset[int]:
    """Conversions that drop a fraction on purpose, as `floorf` does and a plain cast does not."""
    casts = [i for i in program.instructions if i.opcode == "cvt" and results(i)]
    rounds = [
        i
        for i in casts
        if {"rni", "rmi", "rpi"} & {*i.modifiers} or ("rzi" in i.modifiers and "f" in i.types[0])
    ]
    whole = {result for i in rounds for result in results(i)}
    return frozenset(i.site for i in casts if i in rounds or ("rzi" in i.modifiers and whole & {*sources(i)}))


@lru_cache(maxsize=64)
def polling_sites(program: Program) -> frozenset[int]:
    """The loads that only peek: volatile ones, and the first guess of a compare-and-swap loop."""
    copied_from: dict[str, list[str]] = defaultdict(list)
    for instruction in program.instructions:
        if instruction.opcode in ("mov", "cvt"):
            for result in results(instruction):
                copied_from[result.name] += [r.name for r in sources(instruction)]
    swaps = (i for i in program.instructions if i.opcode == "atom" and "cas" in i.modifiers)
    guesses = reachable((r.name for i in swaps for r in registers(i.operands[2:3])), copied_from)
    return frozenset(
        i.site
        for i in program.instructions
        if i.opcode == "ld"
        and (
            {"volatile", "relaxed", "acquire"} & {*i.modifiers} or any(r.name in guesses for r in results(i))
        )
    )


@lru_cache(maxsize=64)
def split_registers(program: Program) -> frozenset[str]:
    """Values that are taken apart into halves, as for a shuffle: cutting those loses nothing."""
    names: set[str] = set()
    for i in program.instructions:
        unpacks = i.opcode == "mov" and i.operands and isinstance(i.operands[0], Group)
        if (
            unpacks
            or i.opcode == "prmt"
            or (i.opcode in ("shr", "bfe") and any(t[1:] == "64" for t in i.types))
        ):
            names.update(r.name for r in registers(i.operands[:2]))
    return frozenset(names)


@lru_cache(maxsize=64)
def speculated_sites(program: Program) -> frozenset[int]:
    """Loads whose value only ever reaches a `selp`, which may throw it away.

    The compiler turns `if (t == 0) x += s[0]` into a load by every thread and a select. The threads that
    discard the value made no such read in the source. A load with a clamped index, `x[min(i, n - 1)]`, is the
    same thing done by hand.
    """
    needs: dict[str, list[str]] = defaultdict(list)
    needed = []
    for instruction in program.instructions:
        used, made = [r.name for r in sources(instruction)], results(instruction)
        needed += [instruction.guard.name] if instruction.guard else []
        if not made or instruction.opcode in (
            "ld",
            "atom",
            "shfl",
            "redux",
            "vote",
            "match",
            "bar",
            "barrier",
        ):
            needed += used
        elif instruction.opcode != "selp":
            for result in made:
                needs[result.name] += used
    certain, data = reachable(needed, needs), data_registers(program)
    indexes: dict[str, list[str]] = defaultdict(list)
    for instruction in program.instructions:
        for source in sources(instruction):
            indexes[source.name] += [r.name for r in results(instruction) if r.name not in data]
    clamped = (
        reachable((r.name for i in program.instructions if i.opcode == "min" for r in results(i)), indexes)
        - data
    )
    loads = (i for i in program.instructions if i.opcode == "ld" and i.site not in polling_sites(program))
    return frozenset(
        i.site
        for i in loads
        if not any(r.name in certain for r in results(i)) or any(r.name in clamped for r in sources(i))
    )

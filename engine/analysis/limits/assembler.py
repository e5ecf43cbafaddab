"""What NVIDIA's assembler makes of PTX, as far as it bears on time.

The model runs PTX, but a card runs machine code. The rules here were read from the machine code that the
assembler of CUDA 13.0 writes for an H100.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...core.ptx.flow import data_registers, leaves, reachable, reads_kernel_parameter, results, sources
from ...core.ptx.program import TYPE_BYTES, Address, Immediate, Instruction, Program, Register, Symbol

UNROLLED_BY = 4
_LONGEST_UNROLLED, _LONGEST_PREDICATED = 30, 7
_FLOW = ("bra", "call", "ret", "exit", "bar", "barrier")
_SPECIAL = ("ex2", "lg2", "sin", "cos", "tanh", "rsqrt", "rcp", "sqrt", "div", "popc", "clz", "brev")


class Work(NamedTuple):
    """A PTX instruction as machine code."""

    kind: str
    """A key of `Card.issue_cycles`."""
    times: int = 1


def access_bytes(instruction: Instruction) -> int:
    """How many bytes each lane loads, stores or updates. It is 0 for any other instruction."""
    if instruction.opcode not in ("ld", "ldu", "st", "atom", "red"):
        return 0
    vector = next((int(m[1:]) for m in instruction.modifiers if m in ("v2", "v4", "v8")), 1)
    return vector * TYPE_BYTES[instruction.types[-1]]


def work_of(program: Program, instruction: Instruction) -> Work:
    opcode, types = instruction.opcode, instruction.types
    is_float, is_wide = any("f" in t for t in types), any(t.endswith("64") for t in types)
    if (
        opcode in ("mov", "cvta")
        or instruction.space == "param"
        or reads_kernel_parameter(program, instruction)
    ):
        reads_index = any(isinstance(o, Symbol) and "id" in o.name[:7] for o in instruction.operands[1:])
        return Work("simple", 1 if reads_index else 0)
    if opcode in ("bar", "barrier"):
        return Work("simple" if "warp" in instruction.modifiers else "barrier")
    if opcode in ("shfl", "redux", "match"):
        return Work("shuffle")
    if access_bytes(instruction):
        return Work("simple")
    if opcode == "cvt":
        if not is_float:
            return Work("simple", 1 if types[0] == "s64" else 0)
        return Work("special" if is_wide or "f" not in types[0] else "simple")
    if opcode in ("div", "rem") and not is_float:
        return Work("divide64" if is_wide else "divide32")
    if opcode in ("div", "rcp", "sqrt") and not {"approx", "full"} & {*instruction.modifiers}:
        return Work(f"{'root' if opcode == 'sqrt' else 'divide'}_float{64 if is_wide else 32}")
    if opcode in _SPECIAL:
        return Work("special")
    if is_float or not is_wide:
        return Work("float64" if is_wide else "simple")
    return Work("simple", {"mul": 3, "mad": 3, "shl": 0, "shr": 1}.get(opcode, 2))


class Assembled:
    def __init__(self, program: Program, loops: dict[int, frozenset[int]]) -> None:
        self.program = program
        self.work = [work_of(program, each) for each in program.instructions]
        self._targets = {site for each in program.instructions if (site := self._target(each)) is not None}
        self._fold_addresses()
        self.predicated: dict[int, range] = {
            each.site: skipped for each in program.instructions if (skipped := self._short_skip(each))
        }
        """Branches over a few instructions. Every warp issues those, with some or all lanes switched off."""
        for branch in self.predicated:
            self.work[branch] = Work("simple", 0)
        self.unrolled = {max(body) for head, body in loops.items() if self._is_unrolled(head, body)}
        """The closing branches of the loops that are unrolled `UNROLLED_BY` times more."""
        self.merged = {run[0].site: [each.site for each in run[1:]] for run in self._neighbouring_accesses()}
        """Accesses to neighbouring shared cells, by the first. They become one if they are aligned."""
        self.varying = _varying_registers(program)

    def is_one_per_warp(self, atomic: Instruction) -> bool:
        """An atomic on 32-bit integers, at an address that all lanes share, is combined within the warp."""
        address = next(each for each in atomic.operands if isinstance(each, Address))
        combines = atomic.types[-1] in ("u32", "s32", "b32") and not {"cas", "exch"} & {*atomic.modifiers}
        return combines and not (isinstance(address.base, Register) and address.base.name in self.varying)

    def _target(self, instruction: Instruction) -> int | None:
        label = instruction.operands[0] if instruction.opcode == "bra" else None
        return self.program.labels.get(label.name) if isinstance(label, Symbol) else None

    def _fold_addresses(self) -> None:
        """base + 4 * i is a single instruction, although PTX spells it as a product and a sum."""
        scaled = {
            result
            for each in self.program.instructions
            if "wide" in each.modifiers or (each.opcode == "shl" and each.types == ("b32",))
            for result in results(each)
        }
        for each in self.program.instructions:
            if each.opcode == "add" and scaled & {*sources(each)}:
                self.work[each.site] = Work("simple", 0)

    def _short_skip(self, branch: Instruction) -> range | None:
        target = self._target(branch)
        if not branch.guard or target is None:
            return None
        skipped = range(branch.site + 1, target)
        plain = all(
            self.program.instructions[site].opcode not in _FLOW and site not in self._targets
            for site in skipped
        )
        return skipped if plain and sum(self.work[s].times for s in skipped) <= _LONGEST_PREDICATED else None

    def _is_unrolled(self, head: int, body: frozenset[int]) -> bool:
        """A short loop with no branch inside, whose 32-bit counter has a constant step."""
        *inside, closing = (self.program.instructions[site] for site in sorted(body))
        if not inside or len(body) > _LONGEST_UNROLLED or any(each.opcode in _FLOW for each in inside):
            return False
        if "nounroll" in self.program.text[self.program.instructions[head - 1].span[1] : inside[0].span[0]]:
            return False
        made_by = {result: each for each in inside for result in results(each)}
        test = made_by.get(closing.guard) if closing.guard else None
        if not test or test.opcode != "setp" or not test.types[0].endswith("32"):
            return False
        steps = (made_by[source] for source in sources(test) if source in made_by)
        return any(step.opcode == "add" and isinstance(step.operands[-1], Immediate) for step in steps)

    def _neighbouring_accesses(self) -> Iterator[list[Instruction]]:
        runs: dict[tuple[object, ...], list[Instruction]] = {}
        for each in self.program.instructions:
            if each.opcode in _FLOW or each.site in self._targets:
                runs = {}
            if each.space != "shared" or each.opcode not in ("ld", "st") or "volatile" in each.modifiers:
                continue
            address = next(o for o in each.operands if isinstance(o, Address))
            size = access_bytes(each)
            run = [*runs.pop((each.name, address.base, address.offset), []), each]
            if size * len(run) < 16:
                runs[each.name, address.base, address.offset + size] = run
            elif len(run) > 1:
                yield run


def _varying_registers(program: Program) -> frozenset[str]:
    """Those that may differ between the lanes of a warp."""
    feeds: dict[str, list[str]] = defaultdict(list)
    seeds = list(data_registers(program))
    for instruction in program.instructions:
        made = [result.name for result in results(instruction)]
        if any(
            isinstance(o, Symbol) and o.name.startswith(("%tid", "%lane"))
            for o in leaves(instruction.operands)
        ):
            seeds += made
        for source in sources(instruction):
            feeds[source.name] += made
    return reachable(seeds, feeds)

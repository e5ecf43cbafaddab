"""What each instruction does to the data: which are steps of the algorithm, and what they are called."""

from collections import defaultdict
from functools import lru_cache

from .flow import combining_sites, data_registers, reachable, registers, results, sources
from .library import library_calls
from .program import Address, Immediate, Instruction, Program

PRODUCT = 1
"""The `part` of the multiplication inside an `fma`."""

NAMES = {
    "add": "add", "sub": "subtract", "mul": "multiply", "div": "divide", "max": "max", "min": "min",
    "fma": "add", "mad": "add", "neg": "negate", "abs": "abs", "rcp": "reciprocal", "sqrt": "sqrt",
    "rsqrt": "rsqrt", "ex2": "exp2", "lg2": "log2", "sin": "sin", "cos": "cos", "tanh": "tanh",
    "selp": "keep", "mov": "keep",
}  # fmt: skip


def operation_name(program: Program, site: int, part: int) -> str:
    """What a site's operation is called, or "". A `mov` is named for its only event: see `decisions`."""
    instruction, call = program.instructions[site], library_calls(program).get(site)
    if call and part == (PRODUCT if call.fused else 0):
        return call.name
    if instruction.opcode in ("fma", "mad") and part == PRODUCT:
        return "multiply"
    words = instruction.modifiers if instruction.opcode in ("atom", "red", "redux") else (instruction.opcode,)
    return next((NAMES[word] for word in words if word in NAMES), "")


@lru_cache(maxsize=64)
def _insides(program: Program) -> frozenset[int]:
    return frozenset(site for call in library_calls(program).values() for site in call.insides)


@lru_cache(maxsize=64)
def followed_registers(program: Program) -> frozenset[str]:
    """The data, but for a library function's own instructions: it is followed as one operation."""
    own = {r.name for site in _insides(program) for r in results(program.instructions[site])}
    own -= {r.name for call in library_calls(program).values() for r in call.arguments}
    return data_registers(program) - own


@lru_cache(maxsize=64)
def value_sites(program: Program) -> frozenset[int]:
    """The sites whose result may be stored or sent to another lane, not only choose a cell or a branch."""
    needs: dict[str, list[str]] = defaultdict(list)
    sent: list[str] = []
    for instruction in program.instructions:
        if instruction.opcode in ("st", "atom", "red"):
            given = (o for o in instruction.operands[1:] if not isinstance(o, Address))
            sent += [r.name for r in registers(given)]
        elif instruction.opcode in ("shfl", "redux"):
            sent += [r.name for r in registers(instruction.operands[1:2])]
        elif instruction.opcode not in ("ld", "ldu"):
            for result in results(instruction):
                needs[result.name] += [r.name for r in sources(instruction) if r.type != "pred"]
    values = reachable(sent, needs)
    return frozenset(i.site for i in program.instructions if any(r.name in values for r in results(i)))


@lru_cache(maxsize=64)
def one_sided_sites(program: Program) -> frozenset[int]:
    """Arithmetic on one value of the data, alone or with constants; and selects that the data decides."""
    data = followed_registers(program)

    def counts(instruction: Instruction) -> bool:
        if instruction.opcode == "selp":
            flag = all(isinstance(operand, Immediate) for operand in instruction.operands[1:3])
            return not flag and any(r.name in data for r in registers(instruction.operands[3:]))
        fed = any(r.name in data for r in sources(instruction))
        return fed and instruction.opcode in NAMES and instruction.opcode != "mov"

    sites = value_sites(program) - _insides(program) - library_calls(program).keys()
    found = (program.instructions[site] for site in sites)
    return frozenset(
        i.site for i in found if counts(i) and (i.opcode == "selp" or i.site not in combining_sites(program))
    )


@lru_cache(maxsize=64)
def logged_sites(program: Program) -> frozenset[int]:
    """The arithmetic whose results a GPU logs: all that has events."""
    data = data_registers(program)
    calls = {s for s in library_calls(program) if results(program.instructions[s])[0].name in data}
    return (combining_sites(program) - _insides(program)) | one_sided_sites(program) | calls

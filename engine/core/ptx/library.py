"""Calls of the math library. The compilers inline them, and each is known again by its constants."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from .flow import reachable, results, sources
from .program import Immediate, Instruction, Operand, Program, Register, Symbol

# The name; the instruction that first takes the argument; and one that the result cannot do without,
# in which {0} is the argument.
_FUNCTIONS = (
    ("pow", r"mul.f32 %\S+ 4b800000", r"add.f32 {0} {0}"),
    ("tanh", r"mul.f32 %\S+ 4038aa3b", r"fma.* beaaa9ed"),
    ("exp", r"fma.* 3bbb989d 3f000000", r"ex2.*"),
    ("exp", r"mul.*f32 %\S+ 3fb8aa3b", r"ex2.*"),
    (
        "exp",
        r"fma.* 3ff71547652b82fe 4338000000000000",
        r"add.* 7ff0000000000000|sub.f64 7ff0000000000000 .*",
    ),
    ("log", r"mul.f32 %\S+ 4b000000", r"fma.* 3f317218 .*"),
    ("log", r"lg2.*", r"mul.* 3f317218"),
    ("log", r"mul.f64 %\S+ 4350000000000000", r"fma.* 3fe62e42fefa39ef .*"),
    ("log2", r"mul.f32 %\S+ 4b000000", r"fma.* 3fb8aa3b .*"),
)
_IMPURE = ("ld", "ldu", "atom", "shfl", "redux", "vote", "match", "bar", "barrier", "call")
_LONGEST = 256


@dataclass(frozen=True)
class LibraryCall:
    name: str
    arguments: tuple[Register, ...]
    insides: frozenset[int]
    """The sites that work it out, but for those that give its result."""
    fused: bool
    """Whether its last multiplication is part of an `fma`, which adds the result to something else."""


@lru_cache(maxsize=64)
def library_calls(program: Program) -> dict[int, LibraryCall]:
    """The calls, keyed by each site that gives a result. A function with special cases has several."""
    flow, calls, taken = _Flow(program), dict[int, LibraryCall](), set[int]()
    for name, opening, core in _FUNCTIONS:
        for first in (i for i in program.instructions if re.fullmatch(opening, flow.spelt[i.site])):
            if first.site not in taken and (found := flow.call(name, first, core)):
                call, ends = found
                if taken.isdisjoint(call.insides | ends):
                    taken |= call.insides | ends
                    calls |= dict.fromkeys(ends, call)
    return calls


def _is_pure(instruction: Instruction) -> bool:
    named = any(isinstance(operand, Symbol) for operand in instruction.operands[1:])
    return instruction.opcode not in _IMPURE and not named


class _Flow:
    def __init__(self, program: Program) -> None:
        self.instructions = program.instructions
        self.setters: dict[Register, list[Instruction]] = defaultdict(list)
        self.users: dict[Register, list[Instruction]] = defaultdict(list)
        for instruction in program.instructions:
            for register in results(instruction):
                self.setters[register].append(instruction)
        jumps = ((i.site, i.operands[0]) for i in program.instructions if i.opcode == "bra")
        ends = (
            (site, program.labels.get(label.name, site)) for site, label in jumps if isinstance(label, Symbol)
        )
        self.loops = [target for site, target in ends if target <= site]
        for instruction in program.instructions:
            for register in self._variables(instruction):
                self.users[register].append(instruction)
        self.feeds = {r: [made for i in users for made in results(i)] for r, users in self.users.items()}
        self.fetched = [made for i in program.instructions if not _is_pure(i) for made in results(i)]
        self.spelt = [
            " ".join([i.name, *(self._spelt(operand, i.site) for operand in i.operands[1:])])
            for i in program.instructions
        ]

    def _constant(self, operand: Operand, site: int) -> Immediate | None:
        """The compiler may take one from a variable that starts with it, and has not been set since."""
        if isinstance(operand, Register) and (setters := self.setters[operand]):
            first, *others = setters
            fresh = not others or (
                others[0].site >= site and not any(first.site < s <= site for s in self.loops)
            )
            operand = first.operands[-1] if first.opcode == "mov" and fresh else operand
        return operand if isinstance(operand, Immediate) else None

    def _spelt(self, operand: Operand, site: int) -> str:
        constant = self._constant(operand, site)
        return (
            f"{int(constant.value):x}" if constant and constant.float_bytes else getattr(operand, "text", "")
        )

    def _variables(self, instruction: Instruction) -> list[Register]:
        return [r for r in sources(instruction) if not self._constant(r, instruction.site)]

    def call(self, name: str, first: Instruction, core: str) -> tuple[LibraryCall, set[int]] | None:
        """The least code around `first` and `core` from which only one value comes out, and where it does."""
        if not (arguments := tuple(self._variables(first)[:1])):
            return None
        setters = self.setters[arguments[0]]
        if name in ("pow", "tanh") and [setter.opcode for setter in setters] == ["abs"]:
            arguments = tuple(sources(setters[0]))
        if (
            name == "pow"
        ):  # the exponent is the first thing from elsewhere that the logarithm is multiplied by
            known = self._from(arguments)[1]
            products = (i for i in self.instructions[first.site :][:_LONGEST] if i.name == "mul.rn.f32")
            factors = [r for i in products for r in sources(i) if r not in known]
            arguments += (*factors[:1],)
        return self._closed(name, arguments, first, core)

    def _twins(self, argument: Register, first: Instruction) -> dict[Register, int]:
        """Short of registers, the compiler works the argument out again where a special case needs it."""
        spellings = [self.spelt[i.site] for i in self.setters[argument] if _is_pure(i)]
        later = self.instructions[first.site :][:_LONGEST]
        return {
            results(i)[0]: i.site
            for i in later
            if [self.spelt[i.site]] == spellings and argument not in results(i)
        }

    def _from(self, arguments: tuple[Register, ...]) -> tuple[set[int], set[Register]]:
        """The sites that need nothing but these and constants, and the registers that only they set."""
        # The compiler may test the argument as it was before a conversion, so a predicate may be anybody's.
        feeds = {r: fed for r, fed in self.feeds.items() if r not in arguments and r.type != "pred"}
        foreign = {r for r in reachable(self.fetched, feeds) if r not in arguments and r.type != "pred"}
        sites, known, todo = set[int](), set(arguments), list(arguments)
        while todo and len(sites) < _LONGEST:
            for user in self.users[todo.pop(0)]:
                if _is_pure(user) and results(user) and foreign.isdisjoint(self._variables(user)):
                    sites.add(user.site)
                    todo += (made := set(results(user)) - foreign - known)
                    known |= made
        return sites, known

    def _ends(self, sites: set[int], known: set[Register]) -> Iterator[tuple[set[int], list[Register], bool]]:
        """Where a function might end: the sites, what they take from it, and whether they are fused."""
        for made in {r for site in sites for r in results(self.instructions[site])}:
            own = [i for i in self.setters[made] if i.site in sites]
            yield {i.site for i in own}, [r for i in own for r in self._variables(i)], False
        for user in {i for register in known for i in self.users[register] if i.opcode == "fma"}:
            factors = [operand for operand in user.operands[1:3] if isinstance(operand, Register)]
            if len(factors) == 2 and known.issuperset(factors):
                yield {user.site}, factors, True

    def _closed(
        self, name: str, arguments: tuple[Register, ...], first: Instruction, core: str
    ) -> tuple[LibraryCall, set[int]] | None:
        twins = self._twins(arguments[0], first)
        # In exp(-x), a special case takes x itself.
        negated = [r for i in self.setters[arguments[0]] if i.opcode == "neg" for r in sources(i)]
        sites, known = self._from((*arguments, *twins, *negated))
        makers: dict[Operand, list[int]] = {
            r: [i.site for i in self.setters[r] if i.site in sites] for r in known
        }
        makers |= {r: [site for site in makers[r] if site == first.site] for r in arguments}
        needs = {
            s: [m for r in self._variables(self.instructions[s]) for m in makers.get(r, ())] for s in sites
        }
        feeds = {s: [i.site for r in results(self.instructions[s]) for i in self.users[r]] for s in sites}
        rescales = arguments[0] in results(first)
        core = core.format(re.escape(arguments[0].text))
        cores, found = {site for site in sites if re.fullmatch(core, self.spelt[site])}, []
        for ends, taken, fused in self._ends(sites, known):
            needed = reachable((site for r in taken for site in makers.get(r, ())), needs) - ends
            if first.site not in needed or cores.isdisjoint(needed if fused else needed | ends):
                continue
            insides = (
                reachable(needed, {s: feeds[s] for s in sites - ends - ({first.site} if rescales else set())})
                - ends
            )
            adds_own = fused and not needed.isdisjoint(
                makers.get(self.instructions[min(ends)].operands[3], ())
            )
            if insides <= sites and not adds_own:
                again = {
                    site for r, site in twins.items() if {i.site for i in self.users[r]} <= insides | ends
                }
                found.append((LibraryCall(name, arguments, insides | again, fused), ends))
        return min(found, key=lambda each: (len(each[0].insides), not each[0].fused), default=None)

"""Parsed PTX. `ptx.parse` builds it; the CPU model executes it and the GPU recorder edits its text."""

from dataclasses import dataclass

from ..number_types import IN_PTX

TYPE_BYTES = {name: each.size for name, each in IN_PTX.items()} | {
    "f16x2": 4,
    "bf16x2": 4,
    "b128": 16,
}
SPACES = ("global", "shared", "local", "const", "param")


@dataclass(frozen=True)
class Register:
    name: str
    """Unique in the program, although PTX lets scopes and functions reuse a name."""
    type: str
    text: str
    """As written, and so valid beside the instruction that uses it."""


@dataclass(frozen=True)
class Immediate:
    value: int | float
    text: str
    float_bytes: int = 0
    """4 or 8 where `value` is the bits of a float, as in 0f3F800000."""


@dataclass(frozen=True)
class Symbol:
    """A variable, parameter, label, function or special register such as %tid.x; `_` discards."""

    name: str
    text: str


@dataclass(frozen=True)
class Address:
    base: Register | Symbol | Immediate
    offset: int


@dataclass(frozen=True)
class Group:
    """A vector {a, b}, a pair a|b, or the (a, b) of a call."""

    items: tuple["Operand", ...]


Operand = Register | Immediate | Symbol | Address | Group


@dataclass(frozen=True)
class Instruction:
    site: int
    """Its index in `Program.instructions`: how the model, the recorder and a trace all name it."""
    opcode: str
    modifiers: tuple[str, ...]
    """`ld.volatile.shared.f32` has the opcode `ld` and these: volatile, shared, f32."""
    operands: tuple[Operand, ...]
    guard: Register | None
    guard_negated: bool
    line: int
    """The innermost line of the user's source."""
    span: tuple[int, int]
    """Where it stands in `Program.text`, from its guard to just after its semicolon."""
    function: str
    called_from: tuple[int, ...] = ()
    """The lines that called the helper in which `line` lies, innermost first, as far as they are certain."""
    in_groups: bool = False
    """Whether it was compiled from NVIDIA's headers for cooperative groups."""

    @property
    def name(self) -> str:
        return ".".join((self.opcode, *self.modifiers))

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(m for m in self.modifiers if m in TYPE_BYTES)

    @property
    def space(self) -> str:
        """The state space that it names, or `generic`."""
        named = (m.partition("::")[0] for m in self.modifiers)
        return next((m for m in named if m in SPACES), "generic")


@dataclass(frozen=True)
class Variable:
    name: str
    space: str
    size: int | None
    """In bytes; None for dynamic shared memory."""
    align: int
    initial: bytes = b""


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Variable, ...]
    returns: tuple[Variable, ...]
    sites: range
    body_start: int
    """Where its body begins in `Program.text`, just after the opening brace."""


@dataclass(frozen=True, eq=False)
class Program:
    text: str
    entry: Function
    functions: dict[str, Function]
    instructions: tuple[Instruction, ...]
    labels: dict[str, int]
    variables: dict[str, Variable]

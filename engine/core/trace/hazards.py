"""Faults as the model met them, a class a variety. Analysis ranks and words them."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from ..geometry import WARP
from ..problems.reference import Number

Lack = Literal["", "fence", "device-fence", "acquire", "wait", "device-atomic", "coherent-read"]


@dataclass(frozen=True)
class Access:
    """One thread at one instruction."""

    launch: int
    block: int
    thread: int
    line: int
    site: int
    action: str = ""
    """For memory: read, write or atomic."""
    barriers: int = -1
    """How many block barriers the thread had passed; -1 where that is not known."""
    called_from: tuple[int, ...] = ()
    """The lines that called the helper in which `line` lies, innermost first."""


@dataclass(frozen=True)
class Touch:
    """One access to a contested cell, for drawing a race over time."""

    block: int
    thread: int
    action: Literal["read", "write", "atomic"]
    line: int
    value: Number | None
    lost: bool = False
    """A write that another thread overwrote without having read it."""
    racing: bool = False
    """One of the two accesses that the finding is about."""


@dataclass(frozen=True, kw_only=True)
class Hazard:
    """The first instance of one fault."""

    VARIETIES: ClassVar[dict[str, type]] = {}
    """By the name of the class, which is what a saved run holds."""
    _kind: ClassVar[str]

    at: Access
    other: Access | None = None
    """The other side of a race or a barrier, or where a bad value was used."""
    array: str = ""
    cell: int = -1
    count: int = 1
    time: int = 0
    """Orders hazards within a run."""

    def __init_subclass__(cls, kind: str = "") -> None:
        cls.VARIETIES[cls.__name__], cls._kind = cls, kind

    @property
    def kind(self) -> str:
        """The kind of finding that it makes."""
        return self._kind.format_map(vars(self))

    @property
    def reach(self) -> int:
        """How far apart its two threads are: 0 in one warp, 1 in one block, 2 in different blocks."""
        other = self.other or self.at
        return 2 if other.block != self.at.block else int(other.thread // WARP != self.at.thread // WARP)


@dataclass(frozen=True, kw_only=True)
class Race(Hazard, kind="race-{space}"):
    other: Access
    space: Literal["shared", "global"]
    cell_bytes: int
    other_time: int
    same_value: bool = False
    lacks: Lack = ""
    """Between blocks that try to keep order with an atomic or a flag: what they have left out.
    `coherent-read` is for a read through the read-only cache of a cell that the same launch wrote."""
    one_statement: bool = False
    """Both threads are in the same turn of one statement, so no barrier fits between them."""
    timeline: tuple[Touch, ...] = ()


@dataclass(frozen=True, kw_only=True)
class OutOfBounds(Hazard, kind="oob-{space}"):
    space: Literal["shared", "global"]
    outside: Literal["array", "dynamic", "wild", "misaligned"]
    """`dynamic`: the launch's shared bytes. `wild`: near no array at all."""
    array_bytes: int
    cell_bytes: int
    access_bytes: int


@dataclass(frozen=True, kw_only=True)
class StrayIndex(Hazard, kind="oob-{space}"):
    """One index of an array with several is out of range, so that the access lands in another row."""

    space: Literal["shared", "global"]
    axis: int
    index: int
    length: int


@dataclass(frozen=True, kw_only=True)
class SameMemory(Hazard, kind="oob-shared"):
    """A dynamic shared array is read after a store to another has overwritten it. `at` is that store."""

    other: Access
    """The read."""
    overwritten: str
    overwriter: str
    """The names of the two arrays."""


@dataclass(frozen=True, kw_only=True)
class UnwrittenRead(Hazard, kind="uninit-read"):
    space: str
    reaches_output: bool
    """If not, it decides a branch or an address."""


@dataclass(frozen=True, kw_only=True)
class UnsetVariable(Hazard, kind="uninit-read"):
    at_declaration: bool = False
    """If so, `array` is its name. If not, `at` is where it is used."""


@dataclass(frozen=True, kw_only=True)
class DivergentBarrier(Hazard, kind="barrier-divergence"):
    other: Access
    other_exited: bool
    """If not, the other thread waits at another barrier."""
    arrived: int
    threads: int


@dataclass(frozen=True, kw_only=True)
class LanesNeverCome(Hazard):
    mask: int
    missing: int
    at_barrier: bool

    @property
    def kind(self) -> str:
        return "barrier-divergence" if self.at_barrier else "bad-shuffle"


@dataclass(frozen=True, kw_only=True)
class MaskOmitsLane(Hazard, kind="bad-shuffle"):
    mask: int


@dataclass(frozen=True, kw_only=True)
class AbsentLane(Hazard, kind="bad-shuffle"):
    lane: int
    reaches_output: bool


@dataclass(frozen=True, kw_only=True)
class Narrowing(Hazard, kind="narrowing"):
    loses: Literal["range", "fraction", "digits"]
    before: Number
    after: Number
    bits: int
    latent: bool = False
    """This data survives it, but other data of its type would not."""


@dataclass(frozen=True, kw_only=True)
class FloatOverflow(Hazard, kind="overflow"):
    left: Number
    right: Number


@dataclass(frozen=True, kw_only=True)
class FunctionOverflow(Hazard, kind="overflow"):
    """A function of the math library gives infinity. That may be meant, as in 1 / (1 + exp(x))."""

    function: str
    argument: Number
    bits: int


@dataclass(frozen=True, kw_only=True)
class Wraparound(Hazard, kind="overflow"):
    operation: Literal["add", "sub", "mul"]
    left: Number
    right: Number
    result: Number
    bits: int
    may_be_meant: bool = False
    """In unsigned or hash-like arithmetic. It is then a fault only if the answer is wrong."""


@dataclass(frozen=True, kw_only=True)
class DoesNotFit(Hazard, kind="overflow"):
    """A total is put into a type that is too small for it."""

    before: Number
    after: Number
    bits: int
    may_be_meant: bool = False


@dataclass(frozen=True, kw_only=True)
class DroppedInput(Hazard, kind="wrong-result"):
    fate: Literal[
        "never-read",
        "skipped",
        "beyond-grid",
        "left-in-register",
        "left-in-cell",
        "overwritten",
        "lost-to-nan",
        "stored",
    ]
    """One that is `skipped` is never read either, although later ones are. One that is `beyond-grid` would be
    read by further blocks. One that is `stored` was last seen in memory, in a run too large to keep its
    cell."""
    home: str = ""
    home_cell: int = -1
    """The array and the cell in which it was last seen."""


@dataclass(frozen=True, kw_only=True)
class RepeatedInput(Hazard, kind="wrong-result"):
    times: int
    scaled: bool = False
    """The kernel multiplies or divides its values, so the copies may rightly add up to one."""


@dataclass(frozen=True, kw_only=True)
class StrayConstant(Hazard, kind="wrong-result"):
    """A starting value or a padding that reaches the answer."""

    value: Number
    times: int
    latent: bool = False
    """It is no identity of a max or a min, but on this data it loses."""


@dataclass(frozen=True, kw_only=True)
class EndsAtStart(Hazard, kind="wrong-result"):
    """A max or a min ends at the constant that it starts from, which none of its values has."""

    start: Number
    best: Number
    """The largest or the smallest of its values."""
    larger: bool
    in_cell: bool
    """Whether the start is what the cell of an atomic held."""


@dataclass(frozen=True, kw_only=True)
class WrongInputs(Hazard, kind="wrong-result"):
    """A wrong value lacks the input at `cell`, or should not have it."""

    fault: str
    """`missing`, `shuffled` (missing, and last seen in a shuffle) or `extra`; or `add`, `max` or `min` if
    only a total of that kind inside the value lacks it."""
    output: int
    """The wrong value's index in the answer, or -1 if the host has yet to combine partial results."""
    home: str = ""
    home_cell: int = -1
    """The shared array and the cell that a missing input was in."""


@dataclass(frozen=True, kw_only=True)
class WrongOperation(Hazard, kind="wrong-result"):
    """With another operation on this line, every value came out right."""

    does: str
    instead: str


@dataclass(frozen=True, kw_only=True)
class LostTie(Hazard, kind="wrong-result"):
    """The input at `cell` should have won, and a later one of the same value did."""

    chosen: int
    value: Number
    compared: bool
    """Whether `at` is a comparison that it was in. If not, it is the kernel's end."""


@dataclass(frozen=True, kw_only=True)
class _Rounded:
    left: Number
    right: Number
    result: Number
    bits: int


@dataclass(frozen=True, kw_only=True)
class Absorbed(_Rounded, Hazard, kind="wrong-result"):
    """An addition that leaves the larger operand as it was."""


@dataclass(frozen=True, kw_only=True)
class Cancellation(_Rounded, Hazard, kind="wrong-result"):
    """A square is subtracted from nearly the same value."""


class AnswerNeverStored(Hazard, kind="wrong-result"):
    pass


class WrongAnswerStored(Hazard, kind="wrong-result"):
    pass


@dataclass(frozen=True, kw_only=True)
class MismatchedType(Hazard, kind="host-call"):
    """The host passes an array or a number of one type for a parameter of another."""

    passed: str
    declared: str


class EmptyGrid(Hazard, kind="host-call"):
    """The host's grid works out to no blocks at all."""


class NotResetByAutotuner(Hazard, kind="host-call"):
    """The kernel adds to an array, and the autotuner runs it many times without resetting that array."""

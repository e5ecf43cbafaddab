"""What one run did, as plain data. Nothing here knows how a kernel ran, or how it is drawn."""

import re
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from ..geometry import Geometry
from ..number_types import TYPES
from ..problems.reference import Reference, Result
from ..ptx.dialects import LanguageName
from ..ptx.source_facts import StructArray
from ..settings import Source
from .answer import Cells, Output, WrongValue
from .conditions import FailingSchedule, NotReset, Padding
from .hazards import Hazard

HEAD = 4096
"""How many inputs, and partial results of each pass, a trace keeps for the overview."""

OUTSIDE = -1
"""No operand, or one from outside the shown block."""
CONSTANT = -2
GARBAGE = -3
"""An operand from an unwritten cell, from outside an array, or from a lane that took no part."""
HIGH_HALF = 16
MAX_EVENTS = 1 << 22
"""A trace with this many events keeps only the start of its block's work."""


@dataclass(frozen=True)
class Origin:
    """Where the values came from."""

    kind: Literal["gpu", "model", "recording"]
    device: str = ""
    """The GPU's name; empty for the CPU model, and for a recording of it."""
    date: str = ""
    note: str = ""
    """Why the model stood in for a GPU, if it did."""

    @property
    def label(self) -> str:
        if self.kind == "recording":
            return f"Recording: {self.device or 'CPU model'}, {self.date}"
        return f"GPU: {self.device}" if self.kind == "gpu" else "CPU model"

    @property
    def recorded(self) -> "Origin":
        """The same, for values that are shown after the run that made them."""
        return Origin("recording", "" if self.kind == "model" else self.device, self.date)


@dataclass(frozen=True)
class Shown:
    """The one block whose every event is kept. Both numbers count from 0."""

    launch: int = 0
    block: int = 0


@dataclass(frozen=True, eq=False)
class Pass(Geometry):
    outputs: int
    """How many results it left."""
    partials: np.ndarray
    """The first `HEAD` of them."""
    line: int = 0
    """Of the host code that makes it, where that was run or read."""
    kernel: str = ""
    """Its kernel's name."""
    carry: int | None = None
    """If it adds a scan's carries: block b adds result b + `carry` of the pass before."""


@dataclass(frozen=True)
class Array:
    name: str
    space: Literal["shared", "global"]
    role: Literal["input", "output", "scratch"]
    dtype: str
    """Empty where the kernel declares the array itself: PTX keeps only its size."""
    nbytes: int
    shape: tuple[int, ...] = ()
    """Its sides, the outermost first, with 0 for one that is not known. It may be empty."""
    parameter: str = ""
    """What the shown kernel's source calls it, if that is not `name`."""
    skew: int = 0
    """How many bytes into a 32-byte sector it starts. A pointer into the middle of an allocation can."""


class Kind(IntEnum):
    LOAD = 0
    STORE = 1
    ATOMIC = 2
    SHUFFLE = 3
    COMBINE = 4
    CONVERT = 5
    BARRIER = 6
    WARP_BARRIER = 7
    COMPARE = 8
    """Of two values, to decide a branch."""


@dataclass(frozen=True, eq=False)
class Events:
    """What the shown block's threads did, in order: a row an event, an array a column."""

    kind: np.ndarray
    thread: np.ndarray
    site: np.ndarray
    """Which PTX instruction."""
    part: np.ndarray
    """Which element of a vector load or store, plus `HIGH_HALF` for each value packed below it."""
    line: np.ndarray
    array: np.ndarray
    """An index into `Trace.arrays`, or -1."""
    offset: np.ndarray
    """Bytes into that array; for a shuffle, the thread that was read."""
    type: np.ndarray
    """Of its value: a row of `number_types.TYPES`."""
    bits: np.ndarray
    """The value read, written or computed; for an atomic, the value that it left."""
    left: np.ndarray
    right: np.ndarray
    """The events that made its operands: an earlier row, or `OUTSIDE`, `CONSTANT` or `GARBAGE`."""
    constant: np.ndarray
    """The value of the operand that is `CONSTANT`; NaN unless just one is, and is known."""
    chooser: np.ndarray
    """For an access whose address came from the data, the earlier row that gave it; otherwise `OUTSIDE`."""

    def __len__(self) -> int:
        return len(self.kind)

    @cached_property
    def size(self) -> np.ndarray:
        """In bytes."""
        return np.array([each.size for each in TYPES], np.int8)[self.type]

    @cached_property
    def is_float(self) -> np.ndarray:
        return np.array([each.is_float for each in TYPES])[self.type]

    def head(self, count: int) -> "Events":
        return Events(**{column.name: getattr(self, column.name)[:count] for column in fields(self)})

    def issues(self) -> list[slice]:
        """Runs of events from one issue of one instruction: no thread is in a run twice."""
        breaks = np.diff(self.thread, prepend=2**15) <= 0
        for column in (self.site, self.part, self.array):
            breaks[1:] |= np.diff(column) != 0
        return [slice(*run) for run in pairwise([*np.flatnonzero(breaks).tolist(), len(self)])]


@dataclass(frozen=True)
class Totals:
    """What the model counted, in every block of every pass; or, beside a GPU, in the shown block alone."""

    scope: Literal["run", "block"]
    additions: int
    """Of data, subtractions and atomic ones included. Arithmetic on indices is not counted."""
    comparisons: int
    depth: int
    """The longest chain of operations on data, each of which needs the one before."""
    barriers: int
    """Each block counts each that it passes."""
    shared_atomics: int
    global_atomics: int
    """A compare-and-swap that fails is not counted."""
    requests: int
    """To global memory: one for each warp at each load, store or atomic."""
    sectors: int


@dataclass(frozen=True)
class Agreement:
    """The GPU's logged values against the model's, for the shown block."""

    compared: int
    differing: int


@dataclass(frozen=True)
class DeviceOutcome:
    """What only a real GPU can add."""

    error: str = ""
    """The CUDA error, if the kernel faulted or hung. The picture is then the model's."""
    recorded_result: Result = None
    """The answer of the second, logged launch; a racy kernel may give another than the first."""
    model_result: Result = None
    agreement: Agreement | None = None
    histogram: tuple[tuple[Result, int], ...] = ()
    """Each answer of repeated runs, with how often it came."""
    device: str = ""


@dataclass(frozen=True, eq=False)
class Trace:
    title: str
    settings: dict[str, str | int]
    origin: Origin
    op: str | None
    dtype: str
    n: int
    inputs: np.ndarray
    """The first `HEAD` of them."""
    passes: tuple[Pass, ...]
    result: Result
    reference: Reference
    depth: int
    """The longest chain of additions, which bounds the rounding error."""
    shown: Shown
    language: LanguageName
    source: str
    ptx: str
    arrays: tuple[Array, ...]
    events: Events
    hazards: tuple[Hazard, ...]
    checked: Literal["all", "shown-block", "incomplete"]
    unfinished: str = ""
    """Why the checks are incomplete."""
    shared_needed: int = 0
    """The dynamic shared bytes that the kernel fills."""
    gpu: DeviceOutcome | None = None
    outputs: tuple[Output, ...] = ()
    answer: tuple[Cells, ...] = ()
    """Where each value of `result` lies, if it has several and they were not combined."""
    wrong_values: tuple[WrongValue, ...] = ()
    input_name: str = ""
    sources: dict[str, Source] = field(default_factory=dict)
    """Where an own kernel's settings came from."""
    conditions: tuple[str, ...] = ()
    """What was assumed of the launch, and matters: each a clause that can follow "if"."""
    doubts: tuple[str, ...] = ()
    """Sentences on why an answer that raised no finding still does not pass."""
    totals: Totals | None = None
    """None where the run did not end, or was saved without them."""
    order_matters: bool = False
    """Whether another schedule could give another answer or other findings."""
    failing_schedule: FailingSchedule | None = None
    not_reset: tuple[NotReset, ...] = ()
    padding: tuple[Padding, ...] = ()
    struct_arrays: tuple[StructArray, ...] = ()
    presumed: str = ""
    """The problem that the kernel was held to without being asked, such as "softmax of each row"."""
    excuse: str = ""
    """The headline of a run that goes wrong only because of what was assumed. It then has no finding."""
    computes: str = ""
    """What an own kernel computed, in a sentence."""
    formula: str = ""
    """The same as a NumPy expression, where there is a short one."""
    any_data: bool = False
    """Whether no branch or address depended on the data, so that the hazard checks hold for all data."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The input's rows and columns, where its size was given so. Otherwise just `n`."""
        sides = re.fullmatch(r"([1-9]\d{0,9})x([1-9]\d{0,9})", str(self.settings.get("n")))
        return (int(sides[1]), int(sides[2])) if sides else (self.n,)

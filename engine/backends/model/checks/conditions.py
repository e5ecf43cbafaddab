"""What a right answer depends on: variables that the kernel does not reset, and padding that is finite."""

from collections.abc import Iterator

import numpy as np

from ....core.number_types import IN_PTX, NumberType, number_type
from ....core.ptx.flow import is_result_used, polling_sites
from ....core.ptx.program import Instruction, Program, Variable
from ....core.trace.conditions import NotReset, Padding
from ....core.trace.data import Kind
from ..machine.batch import Batch
from ..machine.endless import steering
from ..machine.graph import Constant, Tick
from ..machine.memory import Region
from ..machine.session import Session
from ..machine.watcher import Watcher

_FAR = 1e4
"""A constant that is at least this far from zero, and is compared with the data, is taken for padding."""


class Conditions:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.needed: dict[tuple[Region, NumberType], np.ndarray] = {}
        """For each `__device__` variable and each type that it is read as, the cells whose start is used."""
        self.padding: dict[tuple[int, bool], Padding] = {}

    def not_reset(self) -> Iterator[NotReset]:
        for (program, name), region in self.session.variables.items():
            changed = (
                self._changed(program.variables[name], *each) for each in self.needed if each[0] is region
            )
            if first := next(filter(None, changed), None):
                yield first

    def _changed(self, variable: Variable, region: Region, held: NumberType) -> NotReset | None:
        start = np.frombuffer(variable.initial.ljust(len(region.data), b"\0"), f"u{held.size}")
        end = region.words(held.size)
        if not len(cells := np.flatnonzero(self.needed[region, held] & (start[: len(end)] != end))):
            return None
        cell = int(cells[0])
        before, after = (held.from_bits(each[cell]).item() for each in (start, end))
        return NotReset(
            region.name, cell if region.size > held.size and len(cells) == 1 else None, before, after
        )


class ConditionCheck(Watcher):
    def __init__(self, batch: Batch, conditions: Conditions) -> None:
        self.batch, self.conditions = batch, conditions
        self.variables = set(batch.session.variables.values())
        self.data = number_type(batch.session.plan.dtype)
        self._far: list[tuple[Constant, int | float]] = []
        self._constants_seen = 0

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        program, instruction = self.batch.program, tick.instruction
        if region not in self.variables or tick.kind == Kind.STORE or _only_writes(program, instruction):
            return
        # A loop that waits for a flag needs it lowered, even if it happened to find it raised here.
        waits = instruction.site in steering(program).inputs & polling_sites(program)
        used = words if waits else words[region.tags_at(words, bits.itemsize) == 0]
        if len(used):
            key = region, IN_PTX[instruction.types[-1]].at_size(bits.itemsize)
            if key not in self.conditions.needed:
                self.conditions.needed[key] = np.zeros(len(region.data) // bits.itemsize, bool)
            self.conditions.needed[key][used] = True

    def compared(
        self, instruction: Instruction, left: np.ndarray, right: np.ndarray, a: np.ndarray, b: np.ndarray
    ) -> None:
        if instruction.opcode not in ("setp", "set") or instruction.modifiers[0] not in (
            "eq",
            "ne",
            "equ",
            "neu",
        ):
            self.picked(a, b)

    def picked(self, a: np.ndarray, b: np.ndarray) -> None:
        for constant, value in self._far_constants():
            key = constant.bits, value < 0
            if key not in self.conditions.padding and ((a == value).any() or (b == value).any()):
                self.conditions.padding[key] = Padding(value, constant.line, larger=value < 0)

    def _far_constants(self) -> list[tuple[Constant, int | float]]:
        constants = self.batch.graph.constants
        if len(constants) > self._constants_seen:
            fresh = list(constants)[self._constants_seen :]
            self._far += [(each, value) for each in fresh if (value := self._as_padding(each))]
            self._constants_seen = len(constants)
        return self._far

    def _as_padding(self, constant: Constant) -> int | float | None:
        """The constant's value, if some inputs could lie beyond it and it is far enough out to be padding."""
        data, problem = self.data, self.batch.session.plan.problem
        # With integers, only a max or a min tells padding from a bound on an index.
        if constant.given or not (data.is_float or (problem and (problem.picks or problem.gives_index))):
            return None
        if constant.size < data.size and not data.is_float:
            return None
        held = data if constant.size == data.size else data.at_size(constant.size)
        value = held.from_bits(constant.bits).item()
        return value if data.lowest < value < data.highest and abs(value) >= _FAR else None


def _only_writes(program: Program, instruction: Instruction) -> bool:
    return "exch" in instruction.modifiers and not is_result_used(program, instruction)

"""One run of a plan: global memory, the graph of its values, and the limits on the whole."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ....core.errors import InputError
from ....core.plan import ArrayArg, Buffer, Launch, Plan
from ....core.ptx.names import array_name
from ....core.ptx.program import Instruction, Program, Variable
from ....core.trace.answer import Cells
from ....core.trace.data import Shown
from ....core.usage import memory_in_use, processor_time
from ..schedule import Schedule
from .events import EventLog
from .graph import Graph
from .memory import AddressMap, Region
from .replay import Replay
from .stops import OutOfTime, Stopped, TooLarge

MAX_NODES = 1 << 28
"""Loads, stores, shuffles and additions of data, over all threads. The graph keeps up to 8 bytes for each."""
MAX_BYTES = 2 << 30
"""By how much a run may make its process grow."""
_MAX_VARIABLE_BYTES = 1 << 28
_CHECK_EVERY = 1 << 20
_ISSUE_COST = 1 << 12
"""Issuing an instruction costs about as much as running it for this many threads."""


class Session:
    def __init__(
        self,
        plan: Plan,
        shown: Shown,
        schedule: Schedule,
        replay: Replay | None,
        seconds: float | None,
        progress: Callable[[float], None] | None,
        addresses: AddressMap | None = None,
    ) -> None:
        self.plan, self.shown, self.schedule, self.replay = plan, shown, schedule, replay
        self.graph, self.events, self.addresses = Graph(), EventLog(), addresses or AddressMap()
        self.partials: list[np.ndarray] = []
        self.printed: list[bytes] | None = None
        """What its kernels print, where somebody wants to know."""
        self._seconds, self._started, self._progress = seconds, processor_time(), progress
        self._work, self.done = 0, 0.0
        self.running = 0.0
        """The share of the whole run that the running batch makes up. `done` is that of the finished ones."""
        self._widest, self._furthest, self._reported = 0, 0, 0.0
        self._most_bytes = memory_in_use() + MAX_BYTES
        self.most_nodes, self.most_ticks = MAX_NODES, MAX_NODES
        self.hurries = False
        """Whether a long loop may run many turns at once. The run must then keep no graph and no events."""
        self.issued = 0
        """How many instructions have been issued, which is the clock that kernels read."""
        self.changes = 0
        """How many instructions may have changed memory."""

        self.grid_barrier: Region = self.addresses.place(
            Region("grid_barrier", "global", 8, initialised=True)
        )
        self.buffers: dict[str, Region] = {}
        self.variables: dict[tuple[Program, str], Region] = {}
        self.inputs: list[np.ndarray] = []
        for buffer in plan.buffers:
            self.buffers[buffer.name] = self._region_of(buffer)

    def _region_of(self, buffer: Buffer) -> Region:
        written = buffer.contents is not None or self.replay is not None
        region = Region(buffer.name, "global", buffer.nbytes, 1, buffer.role, buffer.dtype, written)
        if not self.replay:
            values = buffer.values()
            region.fill(values)
            if buffer.role == "input":
                region.first_leaf = self.graph.leaves(buffer.size)
                self.inputs.append(values)
        return self.addresses.place(region)

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.schedule.seed)

    @cached_property
    def _block_draws(self) -> np.random.Generator:
        return np.random.default_rng([self.schedule.seed, 1])

    def block_turns(self, count: int) -> np.ndarray | None:
        """For each of `count` blocks or batches, its turn under the schedule. None if they go in order."""
        if self.schedule.name == "random":
            return self._block_draws.permutation(count)
        return np.arange(count)[::-1] if self.schedule.name == "warps-reversed" else None

    def global_regions(self) -> list[Region]:
        return [*self.buffers.values(), *self.variables.values(), self.grid_barrier]

    def cells(self, arg: ArrayArg) -> np.ndarray:
        region, count = self.buffers[arg.buffer], int(np.prod(self.plan.shape(arg)))
        return region.data.view(region.dtype)[arg.start : arg.start + count]

    def read(self, cells: Cells) -> np.ndarray:
        region = self.buffers[cells.buffer]
        return region.data.view(region.dtype)[cells.start : cells.end : cells.step]

    def module_variable(self, program: Program, variable: Variable) -> Region:
        if (program, variable.name) not in self.variables:
            kernel = next(launch.kernel for launch in self.plan.launches if launch.kernel.ptx == program.text)
            name = array_name(kernel, program, variable)
            if (variable.size or 0) > _MAX_VARIABLE_BYTES:
                raise Stopped(
                    f"The array {name} is larger than the CPU model's {_MAX_VARIABLE_BYTES >> 20} MB."
                )
            region = Region(name, variable.space, variable.size or 0, initialised=True)
            region.fill(variable.initial)
            self.variables[program, variable.name] = self.addresses.place(region)
        return self.variables[program, variable.name]

    def _arguments(self, launch: Launch) -> list[bytes]:
        return self.plan.parameters(launch, lambda name: self.buffers[name].address)

    def parameters(self, index: int, program: Program) -> dict[str, bytes]:
        launch, declared = self.plan.launches[index], program.entry.parameters
        given = self._arguments(launch)
        if [len(value) for value in given] != [p.size for p in declared]:
            raise InputError(
                f"The arguments do not match the parameters of {launch.kernel.name} in number or size."
            )
        return {parameter.name: value for parameter, value in zip(declared, given, strict=True)}

    def reached(self, region: Region, offset: int) -> None:
        """How far a long loop has come is estimated from its place in the largest array that it touches."""
        if region.size >= self._widest:
            self._widest, self._furthest = region.size, offset

    def count(self, instruction: Instruction, threads: int) -> None:
        """Called for each instruction issued. Now and then it reports progress and enforces the limits."""
        self.issued += 1
        self._work += threads + _ISSUE_COST
        if self._work < _CHECK_EVERY:
            return
        self._work = 0
        if self._progress:
            estimate = self.done + self.running * self._furthest / max(self._widest, 1)
            self._reported = min(max(self._reported, estimate), 1.0)
            self._progress(self._reported)
        stop: type[Stopped] = TooLarge
        if self._seconds is not None and processor_time() - self._started > self._seconds:
            stop, limit = OutOfTime, f"{self._seconds:g} s of processor time"
        elif self.graph.size > self.most_nodes or len(self.graph.ticks) > self.most_ticks:
            limit = f"{min(self.graph.size, self.most_nodes):,} operations on data"
        elif memory_in_use() > self._most_bytes:
            limit = f"{MAX_BYTES / 2**30:.2g} GB of memory"
        else:
            return
        raise stop(
            f"The CPU model stopped at its limit of {limit}, while running line {instruction.line}. "
            "Try a smaller n or grid."
        )

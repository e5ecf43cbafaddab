"""The state of some blocks that run together: each register is one NumPy array over all their threads."""

from dataclasses import replace

import numpy as np

from ....core.geometry import WARP
from ....core.plan import Launch
from ....core.ptx.names import array_name
from ....core.ptx.program import TYPE_BYTES, Instruction, Program, Register, Symbol
from ....core.trace.data import Kind
from ....core.trace.hazards import Access
from .events import EventOperands
from .graph import UNSET, Graph, Place, Tick
from .memory import UNSIGNED, AddressMap, Region
from .session import Session
from .stops import Stopped
from .watcher import Watcher


class Lanes:
    """Some threads of a batch, in order. `at` indexes a register: a slice where it can be, which is free."""

    __slots__ = ("at", "ids", "size")

    def __init__(self, ids: np.ndarray) -> None:
        self.ids, self.size = ids, len(ids)
        first, last = ids.item(0), ids.item(-1)
        self.at = slice(first, last + 1) if last - first + 1 == self.size else ids


class Batch:
    def __init__(self, session: Session, index: int, program: Program, blocks: range) -> None:
        self.session, self.program = session, program
        self.graph: Graph = session.graph
        self.watcher = Watcher()
        self.launch: Launch = session.plan.launches[index]
        self.threads, self.blocks = self.launch.threads, len(blocks)
        self.size, self.first_thread = self.threads * self.blocks, self.threads * blocks.start
        self.place = Place(index, blocks.start, self.threads, np.zeros(self.blocks, np.int32))

        self.sampled: np.ndarray | None = None
        """Where a sample of the grid runs: each block's (x, y, z), in place of its position in `blocks`."""

        self.everyone = np.arange(self.size, dtype=np.int64)
        self.block_of: np.ndarray = self.everyone // self.threads
        in_block = self.everyone[: self.threads]
        self.tid: np.ndarray = np.tile(in_block, self.blocks)
        self.lane: np.ndarray = np.tile(in_block % WARP, self.blocks)
        self.warp_of = self.block_of * -(-self.threads // WARP) + np.tile(in_block // WARP, self.blocks)
        self.alive_lanes = self.lanes_by_warp(self.everyone)
        self.alive = np.ones(self.size, bool)

        self.block_turns = session.block_turns(self.blocks)
        """For each block, its turn among the batch's blocks; None if they take their turns in order."""

        self.bits: dict[str, np.ndarray] = {}
        self.tags: dict[str, np.ndarray] = {}
        self.returns: dict[str, np.ndarray] = {}
        """For each function, the site of each thread's call."""
        self.addresses = AddressMap(session.addresses)
        self.regions: dict[str, Region] = {}
        self.parameters = session.parameters(index, program)
        shown = session.shown.block - blocks.start
        is_shown = session.shown.launch == index and 0 <= shown < self.blocks
        self.shown_ids = (shown * self.threads, (shown + 1) * self.threads) if is_shown else None

    def lanes_by_warp(self, ids: np.ndarray) -> np.ndarray:
        """For each warp, a bit for each of its lanes that is among `ids`."""
        warps = int(self.warp_of[-1]) + 1
        return np.bincount(self.warp_of[ids].astype(np.intp, copy=False), 1 << self.lane[ids], warps).astype(
            np.int64
        )

    def in_turn(self, ids: np.ndarray) -> np.ndarray | None:
        """The positions of `ids` in the order in which they reach a cell. None if that is their own."""
        if self.block_turns is None:
            return None
        return np.argsort(self.block_turns[self.block_of[ids]], kind="stable")

    def register(self, register: Register) -> np.ndarray:
        try:
            return self.bits[register.name]
        except KeyError:
            dtype = np.dtype(bool) if register.type == "pred" else UNSIGNED[TYPE_BYTES[register.type]]
            return self.bits.setdefault(register.name, np.zeros(self.size, dtype))

    def tags_of(self, register: Register) -> np.ndarray:
        if register.name not in self.tags:
            self.tags[register.name] = np.full(self.size, UNSET, np.int32)
        return self.tags[register.name]

    def region(self, symbol: Symbol) -> Region:
        variable = self.program.variables.get(symbol.name)
        if variable is None:
            raise Stopped(f"The CPU model does not know the name {symbol.text}.")
        if variable.space in ("global", "const"):
            return self.session.module_variable(self.program, variable)
        key = "" if variable.size is None else variable.name  # all dynamic shared arrays are one
        if key not in self.regions:
            name = array_name(self.launch.kernel, self.program, variable)
            if variable.name in self.parameters:
                region = Region(name, "const", variable.size or 0, initialised=True)
                region.fill(self.parameters[variable.name])
            elif variable.space == "shared":
                size = self.launch.shared_bytes if variable.size is None else variable.size
                region = Region(name, "shared", size, self.blocks, dynamic=variable.size is None)
            else:
                region = Region(name, variable.space, variable.size or 0, self.size)
                region.initialised = variable.space == "param"
            self.regions[key] = self.addresses.place(region)
        return self.regions[key]

    def reserved_shared(self) -> Region:
        """What a GPU sets aside in each block from sm_80 on, for groups of several warps to meet in."""
        if "%reserved" not in self.regions:
            region = Region("group_scratch", "shared", 1024, self.blocks, initialised=True)
            self.regions["%reserved"] = self.addresses.place(region)
        return self.regions["%reserved"]

    def copy_of(self, region: Region, ids: np.ndarray) -> np.ndarray | int:
        """Where each thread's own copy of a region starts, in bytes."""
        if region.copies == 1:
            return 0
        return (self.block_of[ids] if region.space == "shared" else ids) * region.pitch

    def emit(
        self, tick: Tick, part: int = 0, garbage: np.ndarray | None = None, told: EventOperands | None = None
    ) -> np.ndarray:
        """Add a tick to the graph, and to the events if the shown block takes part. Gives its tags."""
        tick.part = part
        if self.shown_ids:
            self.session.events.add(tick, self.graph.size, self.shown_ids, garbage, told, self.tags)
        return self.graph.add(tick)

    def emit_barrier(self, kind: Kind, instruction: Instruction, ids: np.ndarray) -> None:
        if self.shown_ids:
            self.session.events.add_barrier(kind, instruction, ids, self.shown_ids)

    def access(self, thread: int, site: int, action: str = "") -> Access:
        return self.place.access(thread, self.program.instructions[site], action)

    def pass_barrier(self, blocks: np.ndarray) -> None:
        self.place = replace(self.place, barriers=self.place.barriers + blocks)
        self.watcher.passed_barrier(blocks)

    def release(self) -> None:
        """Free its memory now: its watchers refer back to it, so it would wait for the garbage collector."""
        for region in self.regions.values():
            region.release()
        self.bits.clear()
        self.tags.clear()
        self.watcher = Watcher()

    def retire(self, ids: np.ndarray) -> None:
        self.alive[ids] = False
        self.alive_lanes &= ~self.lanes_by_warp(ids)

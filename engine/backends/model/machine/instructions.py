"""Decoding: each instruction becomes a small function the first time that a thread reaches it."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from ....core.ptx.flow import callees, reachable
from ....core.ptx.markers import index_marker
from ....core.ptx.program import Group, Immediate, Program, Register, Symbol
from . import atomics, branch_choices, compute, library_calls, load_store, pairs, printing, warp
from .arithmetic import BOOL, U32
from .batch import Batch, Lanes
from .graph import NOTHING
from .memory import Region
from .operands import Action, Decoder, spread
from .stops import Aborted

MALFORMED = (KeyError, IndexError, ValueError, TypeError, OverflowError)
"""What operands in a form that no decoder expects lead to. Inline assembly can write anything."""
_NO_EFFECT = (
    "nanosleep",
    "prefetch",
    "prefetchu",
    "pmevent",
    "createpolicy",
    "applypriority",
    "griddepcontrol",
)
_DECODERS = {"ld": load_store.decode_load, "ldu": load_store.decode_load, "st": load_store.decode_store,
             "atom": atomics.decode, "red": atomics.decode}  # fmt: skip


class Flow(Enum):
    NEXT = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    EXIT = auto()
    BLOCK_BARRIER = auto()
    GRID_BARRIER = auto()
    WARP = auto()


def _nothing(batch: Batch, lanes: Lanes) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Decoded:
    flow: Flow
    run: Action = _nothing
    """For a call, what passes the arguments; for a barrier, what happens as it opens."""
    target: int = -1
    finish: Action = _nothing
    """For a call, what takes the results."""
    together: warp.WarpOperation | None = None


class DecodedProgram(dict[int, Decoded]):
    def __init__(self, program: Program, has_tags: bool = True) -> None:
        self.program, self.has_tags = program, has_tags
        self.before = branch_choices.around_decisions(program) if has_tags else {}

    def __missing__(self, site: int) -> Decoded:
        decoder = Decoder(self.program, self.program.instructions[site], has_tags=self.has_tags)
        try:
            self[site] = _decode(decoder)
        except MALFORMED:
            decoder.refuse()
        return self[site]


@lru_cache(maxsize=64)
def code_of(program: Program, has_tags: bool) -> DecodedProgram:
    return DecodedProgram(program, has_tags)


def _decode(decoder: Decoder) -> Decoded:
    instruction, program = decoder.instruction, decoder.program
    opcode = instruction.opcode
    if opcode == "bra" and isinstance(label := instruction.operands[0], Symbol):
        return Decoded(Flow.JUMP, target=program.labels[label.name])
    if opcode in ("ret", "exit"):
        ends = opcode == "exit" or instruction.function == program.entry.name
        return Decoded(Flow.EXIT if ends else Flow.RETURN)
    if opcode == "call":
        return _call(decoder)
    if opcode in ("shfl", "vote", "match", "redux") or (opcode == "bar" and decoder.has("warp")):
        return Decoded(Flow.WARP, together=warp.decode(decoder))
    if opcode in ("bar", "barrier"):
        return Decoded(Flow.BLOCK_BARRIER, _barrier(decoder))
    if opcode in ("membar", "fence"):
        return Decoded(Flow.NEXT, lambda b, lanes: b.watcher.fenced(instruction, lanes.ids))
    if index_marker(instruction):
        return Decoded(Flow.NEXT, _index_test(decoder))
    if opcode == "activemask":
        return Decoded(Flow.NEXT, _active_mask(decoder))
    if opcode == "trap":
        raise Aborted(f"The kernel aborts itself on line {instruction.line}.", instruction.line, False)
    if opcode in _NO_EFFECT:
        return Decoded(Flow.NEXT)
    return Decoded(Flow.NEXT, pairs.decode(decoder, _plain) if pairs.is_pair(decoder) else _plain(decoder))


def _plain(decoder: Decoder) -> Action:
    action = _DECODERS.get(decoder.instruction.opcode, compute.decode)(decoder)
    if not decoder.has_tags:
        return action
    return branch_choices.with_comparison(decoder, library_calls.with_call(decoder, action))


def _index_test(decoder: Decoder) -> Action:
    reads = [decoder.reader(operand, np.dtype("i8")) for operand in decoder.instruction.operands[1:]]

    def run(batch: Batch, lanes: Lanes) -> None:
        index, length = (spread(read(batch, lanes), lanes) for read in reads)
        batch.watcher.indexed(decoder.instruction, lanes.ids, index, length)

    return run


def _active_mask(decoder: Decoder) -> Action:
    write = decoder.writer(decoder.instruction.operands[0])
    return lambda b, lanes: write(b, lanes, b.lanes_by_warp(lanes.ids)[b.warp_of[lanes.at]].astype(U32))


def _barrier(decoder: Decoder) -> Action:
    operands = decoder.instruction.operands
    if decoder.has("arrive", "cluster") or len(operands) != (3 if decoder.has("red") else 1):
        decoder.refuse("a barrier for a part of a block, or for a cluster")
    if not decoder.has("red"):
        return _nothing
    mode = decoder.choice(("popc", "and", "or"))
    read, write, write_tags = (
        decoder.reader(operands[-1], BOOL),
        decoder.writer(operands[0]),
        decoder.tag_writer(operands[0]),
    )

    def count(batch: Batch, lanes: Lanes) -> None:
        blocks = batch.block_of[lanes.at].astype(np.intp)
        ayes = np.bincount(blocks, spread(read(batch, lanes), lanes))[blocks].astype(U32)
        write(
            batch,
            lanes,
            ayes if mode == "popc" else ayes > 0 if mode == "or" else ayes == np.bincount(blocks)[blocks],
        )
        write_tags(batch, lanes, np.array(NOTHING))

    return count


def _call(decoder: Decoder) -> Decoded:
    instruction, program = decoder.instruction, decoder.program
    at = isinstance(instruction.operands[0], Group)
    callee, groups = instruction.operands[at], instruction.operands[at + 1 : at + 2]
    if not isinstance(callee, Symbol):
        decoder.refuse("a call through a function pointer")
    if callee.name == "vprintf":
        return Decoded(Flow.NEXT, printing.decode(decoder))
    if callee.name == "cudaCGGetIntrinsicHandle":  # Numba's this_grid(); only sync() looks at the handle
        return Decoded(Flow.NEXT)
    if callee.name in ("NRT_incref", "NRT_decref"):  # they count uses of what a Numba kernel has allocated
        return Decoded(Flow.NEXT)  # and a call that allocates is refused
    if callee.name == "cudaCGSynchronize":
        return Decoded(Flow.GRID_BARRIER)
    if callee.name == "__assertfail":
        return Decoded(Flow.NEXT, printing.decode_assertion(decoder))
    if callee.name not in program.functions:
        decoder.refuse(f"a call to {callee.text}")
    if instruction.function in reachable([callee.name], callees(program)):
        decoder.refuse("a recursive call")
    function = program.functions[callee.name]
    names = [
        [Symbol(v.name, v.name) for v in variables] for variables in (function.parameters, function.returns)
    ]
    passed = [group.items if isinstance(group, Group) else () for group in (*groups, Group(()))][0]
    received = instruction.operands[0].items if isinstance(instruction.operands[0], Group) else ()
    if any(isinstance(item, Register | Immediate) for item in (*passed, *received)):
        decoder.refuse()
    return Decoded(Flow.CALL, _copier(passed, names[0]), function.sites.start, _copier(names[1], received))


def _copier(
    sources: "tuple[object, ...] | list[Symbol]", targets: "tuple[object, ...] | list[Symbol]"
) -> Action:
    pairs = [
        (s, t)
        for s, t in zip(sources, targets, strict=False)
        if isinstance(s, Symbol) and isinstance(t, Symbol)
    ]

    def run(batch: Batch, lanes: Lanes) -> None:
        for source, target in pairs:
            _copy_rows(batch.region(source), batch.region(target), lanes)

    return run


def _copy_rows(source: Region, target: Region, lanes: Lanes) -> None:
    for region in (source, target):
        region.refine(min(source.grain or 8, target.grain or 8))
    for into, out_of in ((target.data, source.data), (target.writable_tags(), source.writable_tags())):
        into.reshape(target.copies, -1)[lanes.at] = out_of.reshape(source.copies, -1)[lanes.at]

"""Putting a GPU's logged values in place of the model's, and counting where the two differ."""

from dataclasses import replace

import numpy as np

from ..core.number_types import NAMED
from ..ptx.flow import address_sites, combining_sites, polling_sites
from ..ptx.program import Instruction, Program
from ..trace.data import GARBAGE, HIGH_HALF, Agreement, Array, Events, Kind
from ..trace.device import DeviceLog
from .machine.atomics import UPDATES
from .machine.operands import DTYPES, bits_of
from .machine.replay import Replay

_ROUNDING = {"float16": 1e-2, "bfloat16": 5e-2, "float32": 1e-4, "float64": 1e-12}
_ROUND_FREELY = (
    "atom",
    "red",
    "mul",
    "fma",
    "mad",
    "div",
    "ex2",
    "lg2",
    "rcp",
    "rsqrt",
    "sqrt",
    "sin",
    "cos",
    "tanh",
)


def overlay(
    events: Events, arrays: tuple[Array, ...], program: Program, log: DeviceLog, threads: int
) -> tuple[Events, Agreement]:
    """The events with the GPU's values. The model supplies only who made what from what."""
    replay, bits = Replay(log, threads), events.bits.copy()
    logged, found = np.zeros(len(events), bool), np.zeros(len(events), bool)
    addresses = np.zeros(len(events), np.int64)
    for rows in events.issues():
        first = rows.start
        kind, site, part = int(events.kind[first]), int(events.site[first]), int(events.part[first])
        in_registers = (
            kind in (Kind.COMBINE, Kind.CONVERT)
            and site in combining_sites(program)
            and part % HIGH_HALF == 0
        )
        if not (in_registers or kind == Kind.SHUFFLE or events.array[first] >= 0):
            continue
        logged[rows] = True
        who, instruction = events.thread[rows], program.instructions[site]
        at = replay.next_rows(site, part, who)
        found[rows] = seen = at >= 0
        size = int(events.size[first])
        values = replay.bits(at[seen], part, size)
        if kind == Kind.ATOMIC:
            operands = replay.bits(replay.next_rows(site, part + 1, who)[seen], part, size)
            values = _left_by_atomic(instruction, values, operands, bits[rows][seen])
        bits[rows][seen] = values
        addresses[rows][seen] = log.address[at[seen]].astype(np.int64) + size * (part // HIGH_HALF)

    compared = logged & ~_unpredictable(events, arrays, program)
    same = found & _equal(events, bits, _rounds_freely(program))
    for index in range(len(arrays)):  # the GPU put each array somewhere else, but in one piece
        own = found & (events.array == index)
        starts = (addresses - events.offset)[own]
        if len(starts) and not any(
            program.instructions[s].space == "generic" for s in np.unique(events.site[own])
        ):
            same[own] &= starts == starts[0]
    return replace(events, bits=bits), Agreement(int(compared.sum()), int((compared & ~same).sum()))


def _left_by_atomic(
    instruction: Instruction, found: np.ndarray, operands: np.ndarray, modelled: np.ndarray
) -> np.ndarray:
    name = next((m for m in instruction.modifiers if m in UPDATES), None)
    if name is None:  # compare and swap: a replay has followed the GPU's successes and failures already
        return modelled
    dtype = DTYPES[instruction.types[-1].removesuffix("x2")]
    old, operand = found.view(dtype), operands.view(dtype)
    with np.errstate(all="ignore"):
        return bits_of(UPDATES[name](old, operand).astype(dtype))


def _unpredictable(events: Events, arrays: tuple[Array, ...], program: Program) -> np.ndarray:
    """Values on which two correct machines may differ: garbage, addresses, and the turns of atomics."""
    shared = np.isin(events.array, [index for index, array in enumerate(arrays) if array.space == "shared"])
    contested = np.isin(events.array, events.array[shared & (events.kind == Kind.ATOMIC)])
    racing = contested & ((events.kind == Kind.ATOMIC) | np.isin(events.site, list(polling_sites(program))))
    loose = (events.left == GARBAGE) | (events.right == GARBAGE) | racing
    loose |= np.isin(events.site, list(address_sites(program)))
    if loose.any():
        settles = contested & (events.kind == Kind.LOAD)  # a plain read, after the atomics are done
        for rows in events.issues():
            for side in (events.left[rows], events.right[rows]):
                loose[rows] |= (side >= 0) & loose[np.maximum(side, 0)] & ~settles[rows]
    return loose


def _rounds_freely(program: Program) -> bool:
    """Float atomics arrive in any order, the assembler may fuse, and a GPU's functions are approximate."""
    return any(i.opcode in _ROUND_FREELY and "f" in "".join(i.types[-1:]) for i in program.instructions)


def _equal(events: Events, logged: np.ndarray, roughly: bool) -> np.ndarray:
    same = events.bits == logged
    if not events.is_float.any():
        return same
    for name, tolerance in _ROUNDING.items():
        # A float that is only moved may have an integer type in the PTX; so may half of one in a shuffle.
        held = NAMED[name]
        if held.size > 2 or (events.type == held.code).any():
            rows = np.flatnonzero(~same & (events.size == held.size))
            with np.errstate(all="ignore"):
                a, b = (held.from_bits(column[rows]).astype(float) for column in (events.bits, logged))
                same[rows] = (np.isnan(a) & np.isnan(b)) | (roughly & np.isclose(a, b, tolerance, 0))
    return same

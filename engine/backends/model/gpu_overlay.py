"""Putting a GPU's logged values in place of the model's, and counting where the two differ."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...analysis.operations import ARITHMETIC, OF_TWO, rounding_size
from ...core.number_types import NAMED, TYPES
from ...core.ptx.arithmetic import operation_name
from ...core.ptx.flow import address_sites, polling_sites
from ...core.ptx.program import Instruction, Program
from ...core.trace.data import GARBAGE, HIGH_HALF, Agreement, Array, Events, Kind
from ...core.trace.device import DeviceLog
from .machine.atomics import UPDATES
from .machine.operands import DTYPES, bits_of
from .machine.replay import Replay

_ROUNDING = {"float16": 1e-2, "bfloat16": 5e-2, "float32": 1e-4, "float64": 1e-12}
_ROUND_FREELY = frozenset("atom red mul fma mad div ex2 lg2 rcp rsqrt sqrt sin cos tanh".split())


def overlay(
    events: Events, arrays: tuple[Array, ...], program: Program, log: DeviceLog, threads: int
) -> tuple[Events, Agreement]:
    """The events with the GPU's values. The model supplies only who made what from what."""
    replay, bits = Replay(log, threads), events.bits.copy()
    logged, found = np.zeros(len(events), bool), np.zeros(len(events), bool)
    addresses, sites = np.zeros(len(events), np.int64), set(np.unique(log.site).tolist())
    for rows in events.issues():
        first = rows.start
        kind, site, part = int(events.kind[first]), int(events.site[first]), int(events.part[first])
        in_registers = kind in (Kind.COMBINE, Kind.CONVERT) and site in sites and part % HIGH_HALF == 0
        if not (in_registers or kind == Kind.SHUFFLE or events.array[first] >= 0):
            if kind == Kind.COMBINE:
                _rework(events, bits, rows, program)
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
    same = found & _equal(events, bits, program)
    for index in range(len(arrays)):  # the GPU put each array somewhere else, but in one piece
        own = found & (events.array == index)
        starts = (addresses - events.offset)[own]
        if len(starts) and not any(
            program.instructions[s].space == "generic" for s in np.unique(events.site[own])
        ):
            same[own] &= starts == starts[0]
    return replace(events, bits=bits), Agreement(int(compared.sum()), int((compared & ~same).sum()))


def _operands(events: Events, bits: np.ndarray, rows: slice) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each side, the rows that made the operands, and their values. A shuffle may carry half of one."""
    for side in (events.left[rows], events.right[rows]):
        while (shuffled := (side >= 0) & (events.kind[np.maximum(side, 0)] == Kind.SHUFFLE)).any():
            side = np.where(shuffled, events.left[np.maximum(side, 0)], side)
        values = TYPES[events.type[rows.start]].from_bits(bits[np.maximum(side, 0)]).astype(float)
        yield side, np.where(side >= 0, values, events.constant[rows])


def _rework(events: Events, bits: np.ndarray, rows: slice, program: Program) -> None:
    """A result that was not logged follows from the GPU's operands, where those are not the model's.

    No register ever holds the product inside an `fma`, and no one instruction gives what a branch keeps.
    """
    (left, a), (right, b) = _operands(events, bits, rows)
    differ = [(side >= 0) & (bits[side] != events.bits[side]) for side in np.maximum([left, right], -1)]
    name = operation_name(program, int(events.site[rows.start]), int(events.part[rows.start]) % HIGH_HALF)
    if name == "keep":
        for side, other in zip((left, right), differ, strict=True):
            kept = other & (events.bits[np.maximum(side, -1)] == events.bits[rows])
            bits[rows][kept] = bits[side[kept]]
    elif name and np.any(differ):
        with np.errstate(all="ignore"):
            results = ARITHMETIC[name](*(a, b)[: 1 + (name in OF_TWO)]).astype(
                TYPES[events.type[rows.start]].dtype
            )
        bits[rows] = np.where(differ[0] | differ[1], bits_of(results), bits[rows])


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
        is_final = contested & (events.kind == Kind.LOAD)  # a plain read, after the atomics are done
        for rows in events.issues():
            for side in (events.left[rows], events.right[rows]):
                loose[rows] |= (side >= 0) & loose[np.maximum(side, 0)] & ~is_final[rows]
    return loose


def _rounds_freely(program: Program) -> bool:
    """Float atomics arrive in any order, the assembler may fuse, and a GPU's functions are approximate."""
    return any(i.opcode in _ROUND_FREELY and "f" in "".join(i.types[-1:]) for i in program.instructions)


def _sizes(events: Events, program: Program) -> np.ndarray:
    """For each result of arithmetic, and each copy of one: what its rounding error is a share of."""
    sizes = np.zeros(len(events) + 1)  # the last stands for no event
    for rows in events.issues():
        first, held = rows.start, TYPES[events.type[rows.start]]
        name = operation_name(program, int(events.site[first]), int(events.part[first]) % HIGH_HALF)
        if events.kind[first] == Kind.COMBINE and held.is_float and name:
            sides, values = zip(*_operands(events, events.bits, rows), strict=True)
            given = [np.fmax(sizes[np.maximum(s, -1)], np.abs(v)) for s, v in zip(sides, values, strict=True)]
            sizes[rows] = rounding_size(name, held.from_bits(events.bits[rows]).astype(float), values, given)
        else:
            sizes[rows] = sizes[np.maximum(events.left[rows], -1)]
    return np.nan_to_num(sizes[:-1], posinf=0)


def _equal(events: Events, logged: np.ndarray, program: Program) -> np.ndarray:
    same = events.bits == logged
    if same.all() or not events.is_float.any():
        return same
    with np.errstate(all="ignore"):
        sizes = _sizes(events, program) if _rounds_freely(program) else None
        for name, tolerance in _ROUNDING.items():
            # A float that is only moved may have an integer type in the PTX; so may half of one in a shuffle.
            held = NAMED[name]
            if held.size > 2 or (events.type == held.code).any():
                rows = np.flatnonzero(~same & (events.size == held.size))
                a, b = (held.from_bits(column[rows]).astype(float) for column in (events.bits, logged))
                same[rows] = np.isnan(a) & np.isnan(b)
                if sizes is not None:
                    tiny = held.smallest_normal * (sizes[rows] > 0)  # a GPU's functions may give 0 for these
                    same[rows] |= np.isclose(a, b, tolerance, tolerance * sizes[rows] + tiny)
    return same

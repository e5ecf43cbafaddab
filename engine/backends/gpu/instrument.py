"""Add logging to PTX: each thread of one block appends what it does to its own slice of a log.

The added code is predicated. It has no branch, barrier, fence or shared memory of its own, so it
neither orders threads nor moves the kernel's arrays.
"""

import functools
import re
from dataclasses import dataclass

import numpy as np

from ...core.ptx.arithmetic import logged_sites
from ...core.ptx.parser import parse
from ...core.ptx.program import TYPE_BYTES, Address, Group, Immediate, Instruction, Operand, Register, Symbol

SETTINGS = "__log_settings"
"""Two constant 64-bit words, set before each launch: the shown block, and the address of the cursors."""

_FIELDS = ("bits", "base", "slot")
RECORD = np.dtype([(field, "<u8") for field in _FIELDS])
CURSOR = np.dtype([("next", "<u8"), ("end", "<u8")])
"""A thread's place in the log, as two addresses. `next` counts on past `end`, which shows the room needed."""
OVERHANG = 16
"""An instruction that starts before `end` writes all its records: at most this many."""

SLOT = np.dtype([("site", "<i4"), ("part", "<i4"), ("offset", "<i8"), ("mask", "<u8")])
"""What a record's slot stands for. Its address is (base + offset) & mask."""

_PROLOGUE = f"""
.reg .pred %log_on, %log_go, %log_fits;
.reg .b32 %log_i, %log_a, %log_b;
.reg .b64 %log_cursor, %log_next, %log_end, %log_t, %log_u;
mov.u32 %log_i, %ctaid.z; mov.u32 %log_a, %nctaid.y; mov.u32 %log_b, %ctaid.y;
mad.lo.u32 %log_i, %log_i, %log_a, %log_b;
mov.u32 %log_a, %nctaid.x; mov.u32 %log_b, %ctaid.x; cvt.u64.u32 %log_t, %log_b;
mad.wide.u32 %log_t, %log_i, %log_a, %log_t;
ld.const.u64 %log_u, [{SETTINGS}];
setp.eq.u64 %log_on, %log_t, %log_u;
mov.u32 %log_i, %tid.z; mov.u32 %log_a, %ntid.y; mov.u32 %log_b, %tid.y;
mad.lo.u32 %log_i, %log_i, %log_a, %log_b;
mov.u32 %log_a, %ntid.x; mov.u32 %log_b, %tid.x;
mad.lo.u32 %log_i, %log_i, %log_a, %log_b;
ld.const.u64 %log_u, [{SETTINGS}+8];
mad.wide.u32 %log_cursor, %log_i, {CURSOR.itemsize}, %log_u;
mov.u64 %log_next, 0; mov.u64 %log_end, 0;
@%log_on ld.global.v2.u64 {{%log_next, %log_end}}, [%log_cursor];
"""
_HEADER_END = re.compile(r"^\s*\.address_size\s+64\b", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Instrumented:
    ptx: str
    slots: np.ndarray
    """Of dtype SLOT. Slot 0 stands for no record."""


@dataclass(frozen=True)
class _Value:
    part: int
    operand: Register | Immediate
    type: str
    is_result: bool
    displacement: int = 0
    """Bytes from the instruction's address."""


@functools.lru_cache(maxsize=64)
def instrument(text: str, entry: str) -> Instrumented:
    program = parse(text, entry)
    combining = logged_sites(program)
    functions = {f.name: f for f in (program.entry, *program.functions.values()) if f.sites}
    # Registers do not cross calls, so with device functions the cursor is read again each time.
    reload = len(functions) > 1
    header = _HEADER_END.search(text)
    assert header, "Both compilers write this directive."

    inserts = [(header.end(), f"\n.visible .const .align 8 .b8 {SETTINGS}[16];\n")]
    inserts += [(function.body_start, _PROLOGUE) for function in functions.values()]
    slots = [(0, 0, 0, 0)]
    for instruction in program.instructions:
        if values := _values(instruction, instruction.site in combining):
            before, after = _logging(instruction, values, len(slots), reload)
            inserts += [(instruction.span[0], before), (instruction.span[1], after)]
            slots += [_slot(instruction, value) for value in values]

    pieces, done = [], 0
    for place, code in sorted(inserts, key=lambda insert: insert[0]):
        pieces += [text[done:place], code]
        done = place
    return Instrumented("".join(pieces) + text[done:], np.array(slots, SLOT))


def _values(instruction: Instruction, combines: bool) -> list[_Value]:
    """What to log of one instruction."""
    opcode, operands = instruction.opcode, instruction.operands
    if not instruction.types:
        return []
    kind = instruction.types[-1]
    found: list[tuple[int, Operand, bool, int]] = []
    if opcode in ("ld", "ldu", "st", "atom", "red"):
        if instruction.space not in ("shared", "global", "generic"):
            return []
        if opcode in ("atom", "red"):
            # The operand of a compare-and-swap is the value that it offers.
            place = next(i for i, operand in enumerate(operands) if isinstance(operand, Address))
            found = [(0, operands[0], True, 0)] if opcode == "atom" else []
            found.append((1, operands[place + (2 if "cas" in instruction.modifiers else 1)], False, 0))
        else:
            moved = _items(operands[1 if opcode == "st" else 0])
            found = [(part, item, opcode != "st", part * TYPE_BYTES[kind]) for part, item in enumerate(moved)]
    elif opcode == "shfl" or combines:
        result = _items(operands[0])[0]
        kind = result.type if isinstance(result, Register) else kind
        found = [(0, result, True, 0)]
    if kind == "pred" or TYPE_BYTES[kind] > 8:
        return []
    return [
        _Value(part, operand, kind, is_result, displacement)
        for part, operand, is_result, displacement in found
        if isinstance(operand, Register | Immediate)
    ]


def _items(operand: Operand) -> tuple[Operand, ...]:
    return operand.items if isinstance(operand, Group) else (operand,)


def _address(instruction: Instruction) -> Address | None:
    return next((operand for operand in instruction.operands if isinstance(operand, Address)), None)


def _base_bytes(address: Address) -> int:
    return TYPE_BYTES[address.base.type] if isinstance(address.base, Register) else 8


def _slot(instruction: Instruction, value: _Value) -> tuple[int, int, int, int]:
    if (address := _address(instruction)) is None:
        return instruction.site, value.part, 0, 0
    return instruction.site, value.part, address.offset + value.displacement, 256 ** _base_bytes(address) - 1


def _logging(instruction: Instruction, values: list[_Value], first: int, reload: bool) -> tuple[str, str]:
    """The code for either side of an instruction. What it reads is logged first: it may overwrite that."""
    before: list[str] = []
    after: list[str] = []
    go = "%log_on"
    if instruction.guard:
        go, guard = "%log_go", instruction.guard.text
        before += [f"not.pred {go}, {guard}"] if instruction.guard_negated else [f"mov.pred {go}, {guard}"]
        before.append(f"and.pred {go}, {go}, %log_on")
    if reload:
        before.append("@%log_on ld.global.u64 %log_next, [%log_cursor]")
    before.append(f"setp.lt.and.u64 %log_fits, %log_next, %log_end, {go}")

    address = _address(instruction)
    base = address.base.text if address else ""
    if address and isinstance(address.base, Symbol):
        before.append(f"mov.u64 %log_t, {base}")
        base = "%log_t"

    def store(record: int, field: str, kind: str, source: object) -> str:
        offset = record * RECORD.itemsize + 8 * _FIELDS.index(field)
        return f"@%log_fits st.global.{kind} [%log_next+{offset}], {source}"

    for record, value in enumerate(values):
        if address:
            before.append(store(record, "base", f"b{8 * _base_bytes(address)}", base))
        # The log starts as zeros, so a narrow value needs no widening.
        kind = value.type if value.type in ("f32", "f64") else f"b{8 * TYPE_BYTES[value.type]}"
        (after if value.is_result else before).append(store(record, "bits", kind, value.operand.text))
        after.append(store(record, "slot", "u32", first + record))
    after.append(f"@{go} add.u64 %log_next, %log_next, {len(values) * RECORD.itemsize}")
    after.append(f"@{go} st.global.u64 [%log_cursor], %log_next")
    return "".join(f"{line};\n" for line in before), "".join(f"\n{line};" for line in after)

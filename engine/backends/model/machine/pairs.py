"""An instruction on a packed pair, such as `add.f16x2`, runs as one on each half."""

from collections.abc import Callable
from dataclasses import replace

from ....core.ptx.program import TYPE_BYTES, Address, Group, Immediate, Operand, Register
from .batch import Batch, Lanes
from .operands import Action, Decoder, elements

_HALF = {"f16x2": "f16", "bf16x2": "bf16", "u32": "u16", "s32": "s16"}


def is_pair(decoder: Decoder) -> bool:
    return decoder.has("f16x2", "bf16x2")


def _half(operand: Operand, piece: int) -> Operand:
    if isinstance(operand, Address):
        return replace(operand, offset=operand.offset + 2 * piece)
    if isinstance(operand, Immediate):
        raise ValueError("PTX has no constant of a half type.")
    if isinstance(operand, Register) and TYPE_BYTES[operand.type] == 4:
        return Register(f"{operand.name}/{piece}", "b16", operand.text)
    return operand


def decode(decoder: Decoder, decode_one: Callable[[Decoder], Action]) -> Action:
    instruction, opcode = decoder.instruction, decoder.instruction.opcode
    made = 0 if opcode == "red" else 1
    results, sources = instruction.operands[:made], instruction.operands[made:]

    def step(opcode: str, modifiers: tuple[str, ...], *operands: Operand, piece: int = 0) -> Action:
        one = replace(instruction, opcode=opcode, modifiers=modifiers, operands=operands)
        return decode_one(replace(decoder, instruction=one, piece=piece))

    def packed(operands: tuple[Operand, ...]) -> list[tuple[Register, Group]]:
        wide = (o for o in operands if isinstance(o, Register) and o.type != "pred")
        return [(register, Group((_half(register, 0), _half(register, 1)))) for register in wide]

    steps = [] if opcode == "cvt" else [step("mov", ("b32",), halves, r) for r, halves in packed(sources)]
    modifiers = tuple(_HALF.get(m, m) for m in instruction.modifiers)
    for piece in (0, 1):
        into = [elements(r)[piece] if opcode == "setp" else _half(r, piece) for r in results]
        own = [sources[1 - piece]] if opcode == "cvt" else [_half(source, piece) for source in sources]
        steps.append(step(opcode, modifiers, *into, *own, piece=piece))
    steps += [step("mov", ("b32",), register, halves) for register, halves in packed(results)]

    def run(batch: Batch, lanes: Lanes) -> None:
        for each in steps:
            each(batch, lanes)

    return run

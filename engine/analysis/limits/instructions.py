from ...core.ptx.program import TYPE_BYTES, Instruction


def access_bytes(instruction: Instruction) -> int:
    """How many bytes each lane loads, stores or updates. It is 0 for any other instruction."""
    if instruction.opcode not in ("ld", "ldu", "st", "atom", "red"):
        return 0
    vector = next((int(m[1:]) for m in instruction.modifiers if m in ("v2", "v4", "v8")), 1)
    return vector * TYPE_BYTES[instruction.types[-1]]

"""The card that the modelled device says it is. Its limits are those of compute capability 9.0."""

from functools import lru_cache

from ...core.geometry import WARP, Geometry, show, trimmed
from ...core.ptx.flow import leaves
from ...core.ptx.program import Program, Symbol

NAME = "Reduction Lab CPU model"
CAPABILITY = 9, 0
MULTIPROCESSORS = 4
"""Few, so that a grid which is sized to fill the card stays small."""
MEMORY_BYTES = 80 << 30
THREADS = 1024
GREATEST_PRIORITY = -5
"""Of a stream. The least is 0."""
THREADS_PER_MULTIPROCESSOR = 2048
BLOCK = 1024, 1024, 64
GRID = 2**31 - 1, 65535, 65535
SHARED_BYTES = 48 << 10
"""In a block, unless the program asks for more."""
MOST_SHARED_BYTES = 227 << 10
CONSTANT_BYTES = 64 << 10
RESERVED_SHARED_BYTES = 1 << 10
"""What each block takes besides its own."""
BLOCKS_PER_MULTIPROCESSOR = 32
REGISTERS = 1 << 16
"""The number of registers in a multiprocessor."""
MOST_REGISTERS_PER_THREAD = 255
_REGISTERS_AT_A_TIME = 256


@lru_cache(maxsize=64)
def static_shared_bytes(program: Program) -> int:
    """What the kernel's own shared arrays take, without those of the others in its module."""
    own = (program.instructions[site] for site in program.entry.sites)
    named = {each.name for i in own for each in leaves(i.operands) if isinstance(each, Symbol)}
    return sum(v.size or 0 for v in program.variables.values() if v.space == "shared" and v.name in named)


def refusal(size: Geometry, program: Program, most_dynamic: int | None) -> tuple[str, str, str] | None:
    """Why the card would not launch this: the error, a sentence, and advice."""
    error = "cudaErrorInvalidValue"  # before CUDA 13, cudaErrorInvalidConfiguration for a grid or block
    for name, sides, limits in (("grid", size.grid, GRID), ("block", size.block, BLOCK)):
        if min(sides) < 1:
            advice = (
                "Round the number of blocks up, not down."
                if name == "grid"
                else "Give it at least one thread."
            )
            return error, f"Its {name} of {show(trimmed(sides))} is empty.", advice
        if name == "block" and size.threads > THREADS:
            why = f"Its blocks have {size.threads:,} threads, and no GPU allows more than {THREADS:,}."
            return (
                error,
                why,
                "Use more blocks of fewer threads. The grid comes first in a launch, then the block.",
            )
        if any(side > limit for side, limit in zip(sides, limits, strict=True)):
            return error, f"Its {name} of {show(sides)} is larger than the limit, {show(limits)}.", ""
    most = SHARED_BYTES - static_shared_bytes(program) if most_dynamic is None else most_dynamic
    if size.shared_bytes > most:
        why = f"It asks for {size.shared_bytes:,} bytes of dynamic shared memory, and the limit is {most:,}."
        advice = f"Use less, or raise the kernel's limit, up to {MOST_SHARED_BYTES:,} bytes on this card."
        return error, why, advice
    return None


def resident_warps(registers_per_thread: int) -> int:
    """How many warps a multiprocessor has registers for. It has four parts, each with its own."""
    registers = registers_per_thread * WARP
    return REGISTERS // 4 // max(registers + -registers % _REGISTERS_AT_A_TIME, 1) * 4


def register_shortage(registers_per_thread: int, threads: int) -> tuple[str, str] | None:
    """The error and its reason, if a block of so many threads needs more registers than there are."""
    if threads <= (most := resident_warps(registers_per_thread) * WARP):
        return None
    return (
        "cudaErrorLaunchOutOfResources",
        f"The kernel takes {registers_per_thread} registers per thread, so a block can have {most} threads, "
        f"and not {threads:,}.",
    )


def resident_blocks(threads: int, shared_bytes: int, most_warps: int = THREADS_PER_MULTIPROCESSOR) -> int:
    """How many blocks fit on one multiprocessor, whose registers suffice for `most_warps` warps."""
    warps = min(most_warps, THREADS_PER_MULTIPROCESSOR // WARP)
    shared = shared_bytes + RESERVED_SHARED_BYTES
    return min(
        BLOCKS_PER_MULTIPROCESSOR,
        warps // -(-threads // WARP),
        (MOST_SHARED_BYTES + RESERVED_SHARED_BYTES) // (shared + -shared % 128),
    )

"""Makes Triton's PTX an ordinary kernel, with only its own parameters and a shared array of fixed size."""

import re

from .. import limits
from ..paths import without_folders
from .matrix_loads import without_matrix_loads

SHARED = "global_smem"
_INLINE_ASSEMBLY = re.compile(r"// begin inline asm.*?// end inline asm", re.S)


def plain_ptx(ptx: str, parameters: int, shared_bytes: int) -> str:
    """Triton's launcher adds pointers to scratch memory, and gives the shared bytes. Ours does neither."""
    head = re.search(r"\.entry \w+\(([^)]*)\)", ptx)
    assert head is not None
    declared = head[1].split(",")
    body = ptx[head.end(1) :]
    for hidden in declared[parameters:]:  # passed on to helpers that are not inlined, and used by none
        body = re.sub(rf"ld\.param\.\w+\s+(%\w+), \[{hidden.split()[-1]}\]", r"mov.b64 \1, 0", body)
    ptx = ptx[: head.start(1)] + ",".join(declared[:parameters]) + "\n" + body
    if shared_bytes <= limits.STATIC_SHARED_BYTES:
        sized = rf"\1{SHARED}[{shared_bytes}];" if shared_bytes else ""
        ptx = re.sub(rf"\.extern (\.shared [^;]*){SHARED}\[\];", sized, ptx)
    # LLVM counts the lines of inline assembly as if they were further lines of the source.
    ptx = _INLINE_ASSEMBLY.sub(lambda found: re.sub(r"\n\s*\.loc\b.*", "", found[0]), ptx)
    return without_folders(without_matrix_loads(ptx))

"""Numba's `grid.sync()` calls NVIDIA's device runtime, which a driver alone cannot link. This stands in."""

import re

_DECLARED = re.compile(
    r"\.extern\s+\.func\s*\([^)]*\)\s*(cudaCGGetIntrinsicHandle|cudaCGSynchronize)\b[^;]*;"
)

# A cooperative launch leaves the address of a workspace in %envreg1 and 2. Its second word is the counter.
_HANDLE = """
.func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope)
{
    .reg .b32 %high, %low;
    .reg .b64 %workspace;
    mov.u32 %high, %envreg1;
    mov.u32 %low, %envreg2;
    mov.b64 %workspace, {%low, %high};
    st.param.b64 [handle], %workspace;
    ret;
}
"""

# One thread a block adds to the counter, in shares that come to 2^31, and waits for its top bit to flip.
_SYNCHRONIZE = """
.func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags)
{
    .reg .pred %is;
    .reg .b32 %one, %other, %share, %before;
    .reg .b64 %workspace;
    barrier.sync 0;
    mov.u32 %one, %tid.x;
    mov.u32 %other, %tid.y;
    or.b32 %one, %one, %other;
    mov.u32 %other, %tid.z;
    or.b32 %one, %one, %other;
    setp.ne.u32 %is, %one, 0;
    @%is bra DONE;
    mov.u32 %share, %nctaid.x;
    mov.u32 %other, %nctaid.y;
    mul.lo.u32 %share, %share, %other;
    mov.u32 %other, %nctaid.z;
    mul.lo.u32 %share, %share, %other;
    sub.u32 %share, 0x80000001, %share;
    mov.u32 %one, %ctaid.x;
    mov.u32 %other, %ctaid.y;
    or.b32 %one, %one, %other;
    mov.u32 %other, %ctaid.z;
    or.b32 %one, %one, %other;
    setp.eq.u32 %is, %one, 0;
    selp.b32 %share, %share, 1, %is;
    ld.param.b64 %workspace, [handle];
    membar.gl;
    atom.add.u32 %before, [%workspace+4], %share;
WAIT:
    ld.volatile.u32 %one, [%workspace+4];
    xor.b32 %one, %one, %before;
    setp.ge.s32 %is, %one, 0;
    @%is bra WAIT;
    membar.gl;
DONE:
    barrier.sync 0;
    mov.u32 %one, 0;
    st.param.b32 [status], %one;
    ret;
}
"""


def with_grid_barrier(ptx: str) -> str:
    return _DECLARED.sub(lambda found: _SYNCHRONIZE if found[1] == "cudaCGSynchronize" else _HANDLE, ptx)

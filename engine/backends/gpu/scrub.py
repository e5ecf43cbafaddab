"""Wipe the GPU's shared memory. A kernel that reads unwritten cells sees what the last kernel left there,
and on a server that may have been somebody else's numbers."""

from . import driver
from .device import current
from .module import allow_shared, load

_THREADS = 256
_WAVES = 4
_PTX = f""".version 8.0
.target sm_75
.address_size 64
.extern .shared .align 4 .b8 cells[];
.visible .entry scrub()
{{
.reg .pred %more;
.reg .b32 %at, %end, %thread;
mov.u32 %at, cells;
mov.u32 %end, %dynamic_smem_size;
add.u32 %end, %end, %at;
mov.u32 %thread, %tid.x;
mad.lo.u32 %at, %thread, 4, %at;
NEXT:
st.volatile.shared.u32 [%at], 0;
add.u32 %at, %at, {4 * _THREADS};
setp.lt.u32 %more, %at, %end;
@%more bra NEXT;
ret;
}}
"""


def scrub_shared_memory() -> None:
    """Zero all shared memory. Each block takes a whole multiprocessor's, so the blocks reach every one."""
    device, function = current(), load(_PTX).function("scrub")
    allow_shared(function, device.shared_bytes)
    grid, block = (_WAVES * device.multiprocessors, 1, 1), (_THREADS, 1, 1)
    driver.call("cuLaunchKernel", function, *grid, *block, device.shared_bytes, None, None, None)

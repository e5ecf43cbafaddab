"""Whether a thread that misses a barrier left by a plain `return`, which is legal.

A barrier under a condition that differs between threads is not, and the two can compile to the same PTX. So
the source's syntax decides; where it cannot, the answer is no.
"""

from functools import lru_cache

from ....core.ptx.kernel import Kernel
from ....core.ptx.source_facts import Control


@lru_cache(maxsize=1024)
def returned_plainly(kernel: Kernel, branch: int, barrier: tuple[int, ...]) -> bool:
    """`branch` is the line of the thread's last choice; `barrier`, the barrier's line and its callers'."""
    controls = kernel.facts.controls
    around = [each for each in controls if not each.bare and any(line in each.lines for line in barrier)]
    if any(branch in each.condition for each in around):
        return False

    def excuses(guard: Control) -> bool:
        # In a loop, the thread may have skipped the barrier before it came to a `return` below.
        skipped = any(
            each.is_if and each.function == guard.function and each.lines.stop <= guard.lines.start
            for each in around
        )
        return guard not in around and not skipped

    guards = [
        g for g in controls if g.returning and any(branch in part for part in (g.condition, *g.returning))
    ]
    return any(map(excuses, guards))

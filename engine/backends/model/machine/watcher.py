"""What the machine tells those who watch a batch. Threads are `ids` in the batch, and values their tags."""

from collections.abc import Callable, Sequence

import numpy as np

from ....core.ptx.program import Instruction
from .graph import Tick
from .memory import Region, Target

Column = np.ndarray


class Watcher:
    """A check overrides what it wants to hear of."""

    def accessed(self, tick: Tick, region: Region, words: Column, bits: Column) -> None:
        """A load, store or atomic inside a shared or global array, before it changes memory."""

    def strayed(self, instruction: Instruction, target: Target, nbytes: int, misaligned: bool) -> None: ...

    def read_unwritten(self, region: Region, nodes: Column, cells: Column, size: int) -> None: ...

    def combined(self, opcode: str, nodes: Column, a: Column, b: Column, result: Column) -> None: ...

    def applied(self, name: str, nodes: Column, argument: Column, result: Column) -> None:
        """A function of the math library, whose own instructions are not reported."""

    def converted(self, nodes: Column, before: Column, after: Column) -> None:
        """Values are converted to or from a float type."""

    def truncated(self, nodes: Column, before: Column, size: int) -> None:
        """Integers are cut to `size` bytes."""

    def compared(self, instruction: Instruction, left: Column, right: Column, a: Column, b: Column) -> None:
        """Two values are compared: `left` and `right` are their tags, and `a` and `b` the values."""

    def picked(self, a: Column, b: Column) -> None:
        """One of two values of the data is kept, by a max or a min."""

    def decided(self, instruction: Instruction, left: Column, right: Column) -> None:
        """The tags of two values that are put in order, but by no instruction that keeps one."""

    def swapped_in_vain(self, tags: Column, held: Column) -> None:
        """A compare-and-swap offers the value that the cell holds already."""

    def indexed(self, instruction: Instruction, ids: Column, index: Column, length: Column) -> None:
        """In a checking build: these threads index one axis of an array, which has this length."""

    def steered(self, tags: Column) -> None:
        """These values decide a branch or an address."""

    def branched(self, site: int, lanes: Column | slice) -> None:
        """These threads come to a guarded instruction, whichever way it takes them."""

    def fenced(self, instruction: Instruction, ids: Column) -> None: ...

    def passed_barrier(self, blocks: Column) -> None:
        """The blocks in this mask have passed a block barrier."""

    def passed_grid_barrier(self) -> None: ...

    def passed_warp_barrier(self, ids: Column, masks: Column) -> None: ...

    def barrier_opens(self, blocks: Column, sites: Column) -> None:
        """A row of `sites` a block: where each thread waits, or -1 if it has exited."""

    def exchanged(self, ids: Column) -> None:
        """Lanes have run a warp instruction together."""

    def gave_up_on_lanes(self, site: int, ids: Column, masks: Column, missing: Column) -> None: ...

    def left_out_of_mask(self, site: int, ids: Column, masks: Column) -> None: ...

    def read_absent_lanes(self, nodes: Column, lanes: Column) -> None: ...


def _in_turn(hooks: list[Callable[..., None]]) -> Callable[..., None]:
    def tell(*news: object) -> None:
        for hook in hooks:
            hook(*news)

    return hooks[0] if len(hooks) == 1 else tell


def together(watchers: Sequence[Watcher]) -> Watcher:
    """One watcher that passes each call on to those of `watchers` that override it."""
    joined = Watcher()
    for name, deaf in vars(Watcher).items():
        if not name.startswith("_"):
            setattr(
                joined,
                name,
                _in_turn([getattr(w, name) for w in watchers if getattr(type(w), name) is not deaf]),
            )
    return joined

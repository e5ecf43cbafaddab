"""The compute capability to compile for, and what compiled code allows of a launch."""

import math
import re

OLDEST = 75
"""PTX for Turing runs on every later card too."""


def oldest_target(code: str) -> int:
    """Before Ampere, CUDA's header rounds to bfloat16 by integer tricks, in which no check sees a number."""
    return 80 if "bfloat16" in code.lower() else OLDEST


def is_too_new(target: int, card: int | None) -> bool:
    """Whether the card at hand needs a build of its own, which is then `Kernel.older_card_ptx`."""
    return card is not None and card < target


def most_threads(ptx: str) -> int | None:
    """The most threads per block that a kernel's `__launch_bounds__` allows."""
    bound = re.search(r"\.maxntid\s+([\d, ]+)", ptx)
    return math.prod(map(int, bound[1].split(","))) if bound else None

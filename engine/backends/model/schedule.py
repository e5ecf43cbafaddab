"""The order in which the model runs threads. A correct kernel gives one answer under all of them."""

import re
from dataclasses import dataclass

from ...core.errors import InputError

SCHEDULES = {
    "lock-step": "all threads take each instruction together",
    "one-at-a-time": "each thread runs alone as far as it can, as in an emulator",
    "warps-reversed": "each warp runs alone as far as it can, the last one first",
    "random": "warps take turns of random length, from a seed",
}


@dataclass(frozen=True)
class Schedule:
    name: str = "lock-step"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.name not in SCHEDULES:
            raise InputError(f"There is no schedule {self.name!r}. Choose from {', '.join(SCHEDULES)}.")

    @classmethod
    def parse(cls, text: str) -> "Schedule":
        """From a name, or from `random:3` for the random schedule with seed 3."""
        seeded = re.fullmatch(r"random:([0-9]{1,9})", text)
        return cls("random", int(seeded[1])) if seeded else cls(text)

    def __str__(self) -> str:
        return f"random:{self.seed}" if self.name == "random" and self.seed else self.name


OTHER_SCHEDULES = (Schedule("warps-reversed"), Schedule("random"))
"""What to try after lock-step where order can matter. Both change the order of blocks and of warps."""

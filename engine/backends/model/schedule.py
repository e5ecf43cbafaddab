"""The order in which the model runs threads. A correct kernel gives one answer under all of them."""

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

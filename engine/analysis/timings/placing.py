"""Where a user's own kernel stands among the others that were timed with it."""

from dataclasses import dataclass
from typing import Any

from ...core.trace.data import Origin
from .contests import Contest
from .ladder import LADDER
from .results import Measurement
from .tables import figure_text

YOURS = "your kernel"
METHOD = (
    "Your kernel ran on your data, or on digits, and setting its arrays is not in its time. The others ran "
    "on the benchmark's data."
)


@dataclass(frozen=True)
class Placing:
    origin: Origin
    yours: Measurement
    others: tuple[Measurement, ...]
    notes: tuple[str, ...]

    @property
    def contest(self) -> Contest:
        return Contest.of((self.yours, *self.others))

    @property
    def summary(self) -> str:
        """Its place among the ladder's rungs, or among all the others where the problem has no ladder."""
        yours = self.yours
        others = [m for m in self.others if m.name in LADDER] or list(self.others)
        others.sort(key=lambda m: abs(m.median_us - yours.median_us))
        places = {
            "level with": [m for m in others if m.low_us <= yours.high_us and yours.low_us <= m.high_us],
            "ahead of": [m for m in others if m.low_us > yours.high_us],
            "behind": [m for m in others if m.high_us < yours.low_us],
        }
        nearest = [f"{place} {found[0].name}" for place, found in places.items() if found]
        where = f": {', '.join(nearest)}" if nearest else ". Nothing else here computes the same"
        time, speed = figure_text(yours.median_us), figure_text(yours.gb_per_s)
        return f"Your kernel takes {time} µs ({speed} GB/s){where}."

    def to_json(self) -> dict[str, Any]:
        return {
            "origin": self.origin.kind,
            "device": self.origin.device,
            "date": self.origin.date,
            "summary": self.summary,
            "yours": self.yours.row(),
            "others": [m.row() for m in self.others],
            "notes": list(self.notes),
        }

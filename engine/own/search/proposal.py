"""One set of values for all that the user and the host code leave open."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.problems.problem import Shape
from ...core.settings import Source


@dataclass(frozen=True, eq=False)
class Proposal:
    block: Shape
    values: Mapping[str, int]
    """By the names of `Survey.sizes`."""
    data: str = ""
    """The array that n describes. If empty, it is the input of which most is read."""
    shapes: Mapping[str, Shape] = field(default_factory=dict)
    """Of the arrays that must not be overrun, apart from those that the host code sizes."""
    source: Source = "assumed"
    """Of the data's shape."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """For the sizes that follow the launch or the data."""
    grid: Shape | None = None
    special: str = ""
    """What makes these values a special case, in which a wrong kernel may come out right: "M is 1"."""

    @property
    def made_up(self) -> int:
        """How many of its sizes are not sides of a known shape."""
        return sum(self.roles.get(name) != "side" for name in self.values)

    block_follows_sizes: bool = False
    """Whether the host code works the block out from these values."""

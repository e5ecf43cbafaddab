"""A claim that some cells hold the answer to a problem."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.plan import Answer
from ...core.problems.framing import Framing
from ...core.problems.problem import Problem, Shape


@dataclass(frozen=True)
class Claim:
    answer: Answer
    problem: Problem | None = None
    """None for a result that matches no problem."""
    framing: Framing = Framing()
    inputs: tuple[str, ...] = ()
    """In the order in which the problem takes them."""
    shapes: Mapping[str, Shape] = field(default_factory=dict)
    """The shapes that the problem requires of these inputs and of the answer's array."""
    is_variant: bool = False
    """Whether `problem` is one of the variants that a problem lists."""

    @property
    def words(self) -> str:
        """Such as "softmax of each row"."""
        assert self.problem is not None
        return self.framing.describe(self.problem)

    @property
    def values(self) -> int:
        """How many values it compares."""
        return self.answer.count if self.answer.kind == "vector" else 1

"""A setting's value, with where it came from."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

T = TypeVar("T")
Source = Literal["given", "read", "assumed"]
"""By the user; from the host code; or by us."""


@dataclass(frozen=True)
class Setting(Generic[T]):
    value: T
    source: Source
    note: str = ""
    """What to tell the user of a value that they did not give."""

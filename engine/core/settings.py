"""A setting's value, with where it came from."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

T = TypeVar("T")
Source = Literal["given", "read", "assumed"]
"""Whether the user gave a value, it was read from the host code, or it was assumed."""


@dataclass(frozen=True)
class Setting(Generic[T]):
    value: T
    source: Source
    note: str = ""
    """What to tell the user of a value that they did not give."""

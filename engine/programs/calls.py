"""A call that the host code makes, and the two ways in which it can go wrong."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Call:
    name: str
    """As the user knows it: `cudaMemcpy`, `cuda.to_device`, or a kernel's name."""
    file: str = ""
    line: int = 0
    """The innermost line of the user's own code; 0 where that is not known."""


class CallFailed(Exception):
    """It would fail on a GPU too. The finding is made already: the front end only tells the program."""

    def __init__(self, error: str, why: str) -> None:
        super().__init__(why)
        self.error = error
        """The runtime's name for it, such as `cudaErrorInvalidValue`."""


class Unfinished(BaseException):
    """The program needs something that is not modelled. No `except Exception` of its own may hide that."""

"""Why a run ends early."""


class Stopped(Exception):
    """The model cannot go on. What it has found so far still stands."""


class OverLimit(Stopped):
    """The run is too long, and may never end."""


class OutOfTime(OverLimit):
    pass


class Aborted(Stopped):
    """The kernel ends itself, and would on a GPU too."""

    def __init__(self, message: str, line: int, asserted: bool, printed: bytes = b"") -> None:
        super().__init__(message)
        self.line, self.asserted = line, asserted
        self.printed = printed
        """What CUDA writes to standard error for the threads whose assertion fails."""

"""Why a run ends early."""


class Stopped(Exception):
    """The model cannot go on. What it has found so far still stands."""


class OverLimit(Stopped):
    """The run is too long, and may never end."""


class OutOfTime(OverLimit):
    """The run has used the processor time that it was given."""


class TooLarge(OverLimit):
    """The graph of the run's values has outgrown its limit. A run that keeps no graph may still finish."""


class Endless(OverLimit):
    """A loop has come back to a state that it was in before, so it is certain never to end."""

    def __init__(self, line: int, waits: bool) -> None:
        why = (
            "it waits for a value in memory that no running thread will write"
            if waits
            else "nothing that its condition depends on changes any more"
        )
        super().__init__(f"The loop on line {line} never ends: {why}.")
        self.line = line


class Aborted(Stopped):
    """The kernel ends itself, and would on a GPU too."""

    def __init__(self, message: str, line: int, asserted: bool, printed: bytes = b"") -> None:
        super().__init__(message)
        self.line, self.asserted = line, asserted
        self.printed = printed
        """What CUDA writes to standard error for the threads whose assertion fails."""

"""Errors whose message is written for the user: show it as it is, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from .wording import Audience, settings_in, worded


class LabError(Exception):
    """Something the user can act on. `line` is a line of their kernel, where one is to blame."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line
        self.settings = settings_in(message)
        """The names of the settings that the message speaks of."""

    def __str__(self) -> str:
        return self.message


class InputError(LabError):
    """A setting, file or link is refused. The message names the cause and the allowed values."""


class CompileError(LabError):
    """The kernel does not compile, or no compiler is installed."""

    errors: tuple[tuple[int, str], ...] = ()
    """Every line that the compiler complained of, with its message. Empty if only `line` is known."""


class UnsupportedError(LabError):
    """The kernel uses something that the CPU model cannot run."""


class LimitError(LabError):
    """A stated limit on size, time or memory was reached."""


class WorkerError(LabError):
    """The worker process died, or missed its deadline."""


@contextmanager
def addressing(audience: Audience) -> Iterator[None]:
    """Reword any LabError raised inside, with the names that this audience has for settings."""
    try:
        yield
    except LabError as error:
        error.message = worded(error.message, audience)
        raise

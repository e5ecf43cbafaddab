"""Follows a long launch: shows a progress bar, and stops the launch if it gets no further for long."""

from collections.abc import Callable
from contextlib import ExitStack

from ...backends.model.machine.stops import OutOfTime
from ...core.usage import processor_time
from .program import Wishes

STALL_SECONDS = 60
"""Of processor time. The launch gets one more second for each `_BYTES_PER_SECOND` of device memory in use."""
_BYTES_PER_SECOND = 1 << 21
_SECONDS_BEFORE_BAR = 0.3


class LaunchProgress(ExitStack):
    """The model calls it with the part of the launch that is done. Its `with` block removes the bar."""

    def __init__(self, label: str, wishes: Wishes, bytes_in_use: int) -> None:
        super().__init__()
        self._label, self._make_bar = label, wishes.progress_bar
        self._patience = None if wishes.seconds else STALL_SECONDS + bytes_in_use // _BYTES_PER_SECOND
        self._started = self._moved = processor_time()
        self._fraction = 0.0
        self._bar: Callable[[float], None] | None = None

    def __call__(self, fraction: float) -> None:
        now = processor_time()
        if fraction != self._fraction:  # it falls when the launch is run once more
            self._fraction, self._moved = fraction, now
        if self._patience and now - self._moved > self._patience:
            raise OutOfTime(
                f"For {self._patience:,} s of processor time, no block has ended and no thread has got "
                "further through its arrays. It may have a loop that never ends."
            )
        if self._make_bar and now - self._started > _SECONDS_BEFORE_BAR:
            self._bar = self._bar or self.enter_context(self._make_bar(self._label))
            self._bar(fraction)

"""The values in a launch's inputs that no thread read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ...backends.model.persistent.heap import Allocation, View
from ...backends.model.persistent.usage import LaunchArgument, Use
from ...core.ptx.kernel import Kernel
from ...core.trace.journal import Journal, ReadOn, Unread
from .histories import Histories, History
from .launch import ProgramLaunch

_SPANS = 3


@dataclass
class _Pieces:
    """Launches of one kernel that each read another piece of an array."""

    kernel: Kernel
    speaker: int
    """The launch that was handed the most of it, and so tells what they all left."""
    name: str
    view: View
    touched: np.ndarray
    launches: int = 1

    def go_on_with(self, launch: ProgramLaunch, each: LaunchArgument) -> bool:
        nested = _holds(self.view, each.view) or _holds(each.view, self.view)
        alike = launch.ran.work.kernel == self.kernel and len(self.touched) == len(each.use.read)
        return launch.number != self.speaker and nested and alike and not (self.touched & each.use.read).any()


def _holds(view: View, part: View) -> bool:
    return view.extent.start <= part.extent.start and part.extent.stop <= view.extent.stop


class Coverage:
    def __init__(self, journal: Journal, histories: Histories) -> None:
        self._journal, self._histories = journal, histories
        self._pieces: WeakKeyDictionary[Allocation, _Pieces] = WeakKeyDictionary()

    def unread(self, launch: ProgramLaunch) -> Iterator[Unread]:
        """A cell that the launch writes is no input. What is said of an earlier launch is put right."""
        for each in launch.ran.inputs:
            use, earlier = each.use, self._pieces.get(each.use.allocation)
            pieces = _Pieces(
                launch.ran.work.kernel, launch.number, each.name, each.view, use.read | use.written
            )
            if earlier and earlier.go_on_with(launch, each):
                if not (takes_over := _holds(each.view, earlier.view)):
                    pieces = replace(earlier, touched=pieces.touched)
                pieces.touched |= earlier.touched
                pieces.launches = earlier.launches + 1
                left = Unread(earlier.name, 0, 0, ()) if takes_over else self._left_by(pieces, use)
                self._journal.add(ReadOn(earlier.speaker, left))
            self._pieces[use.allocation] = pieces
            if pieces.speaker == launch.number and (left := self._left_by(pieces, use)).count:
                yield left

    def _left_by(self, pieces: _Pieces, use: Use) -> Unread:
        whole = LaunchArgument(pieces.name, use, pieces.view)
        filled = whole.of(held(use, self._histories[use.allocation]))
        left = (filled & ~whole.of(pieces.touched)).reshape(-1)
        edges = np.flatnonzero(np.diff(left, prepend=False, append=False))[: 2 * _SPANS].reshape(-1, 2)
        spans = tuple((first, end - 1) for first, end in edges.tolist())
        count, among = int(np.count_nonzero(left)), int(np.count_nonzero(filled))
        return Unread(pieces.name, count, among, spans, pieces.launches)


def held(use: Use, history: History) -> np.ndarray:
    """The cells with a value. Where only the last launch's results are read, the rest are stale."""
    results = history.results
    if results is not None and len(results) == len(use.read) and not (use.read & ~results).any():
        return results
    if use.region.garbage is None:
        return np.broadcast_to(True, len(use.read))
    return use.region.garbage[:: use.cell] == 0

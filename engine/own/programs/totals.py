"""Finds a total that gets the same values twice, because nothing zeroed it between two launches."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary
from zlib import crc32

from ...analysis.findings.finding import Finding
from ...analysis.words import capitalised
from ...backends.model.persistent.heap import Allocation, View
from ...backends.model.persistent.usage import LaunchArgument
from ...core.trace.journal import HostCall, Journal, Note, Recognised
from .histories import Histories
from .launch import ProgramLaunch


@dataclass(frozen=True)
class _Total:
    made_of: object
    """Equal for two launches that reduce the same values in the same way."""
    first: HostCall
    """The launch that put those values into it."""
    last: HostCall
    """The latest that did."""
    changes: int
    """Of its allocation, when that was done."""
    address: int
    name: str


class RepeatedTotals:
    """A loop may mean to add again, and a total that is only timed may be anything. So the finding needs
    a second line that launches, and a copy to the host."""

    def __init__(self, journal: Journal, histories: Histories) -> None:
        self._journal, self._histories = journal, histories
        self._totals: WeakKeyDictionary[Allocation, _Total] = WeakKeyDictionary()
        self.repeats: dict[tuple[HostCall, HostCall], int] = {}
        """For two lines that added the same values: the number of the first launch that repeated."""

    def left_by(self, launch: ProgramLaunch, recognised: Recognised) -> None:
        """Ask once the launch's writes are in the histories."""
        results = [each for each in launch.ran.arguments if each.writes]
        if not recognised.problem or len(results) != 1 or results[0] in launch.ran.inputs:
            return
        (result,), call = results, launch.call
        allocation, use = result.use.allocation, result.use
        address = allocation.address + int(use.written.argmax()) * use.cell
        made_of = recognised.problem, address, [*map(self._state, launch.ran.inputs)]
        changes, first = self._histories[allocation].changes, call
        earlier = self._totals.get(allocation)
        if recognised.on_top and earlier and (earlier.made_of, earlier.changes + 1) == (made_of, changes):
            first = earlier.first
        total = _Total(made_of, first, call, changes, address, result.name)
        self._totals[allocation] = total
        if first is call:
            return
        if first == call or allocation.host is not None:
            self._journal.add(Note(call, _again(total)))
        else:
            self.repeats.setdefault((first, call), launch.number)

    def _state(self, data: LaunchArgument) -> object:
        """The host changes managed memory with no call, so the bytes are compared too."""
        use, part = data.use, data.use.touched
        changes = self._histories[use.allocation].changes
        return (
            use.allocation.number,
            changes,
            part,
            crc32(use.read[part].data),
            crc32(use.before_in(part).data),
        )

    def copied_back(self, call: HostCall, allocation: Allocation, source: View) -> None:
        total = self._totals.get(allocation)
        if not total or (total.first, total.last) not in self.repeats or total.address not in source.extent:
            return
        if total.changes == self._histories[allocation].changes:
            file = total.last.file
            self._journal.add(
                Finding(
                    "wrong-result",
                    total.last.line,
                    "A total gets the same values twice",
                    f"{_again(total)} {capitalised(call.place(file))} copies that total to the host.",
                    "Zero it before each launch, also after one that only warms up.",
                    self.repeats[total.first, total.last],
                    file=file,
                    host=(total.first, total.last, call),
                )
            )


def _again(total: _Total) -> str:
    file = total.last.file
    earlier = "an earlier one there" if total.first == total.last else f"the one on {total.first.place(file)}"
    return (
        f"The launch on {total.last.place(file)} adds the same values to {total.name} as {earlier} did, "
        "and it was not zeroed in between."
    )

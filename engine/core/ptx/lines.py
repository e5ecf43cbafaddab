"""From PTX's .file and .loc directives to the lines of the user's own source."""

import re
from collections.abc import Iterable

from .kernel import SOURCE_NAMES

GROUPS = "cooperative_groups"
"""The name of that library's header, and of the folder that holds the rest of it."""
_FILE = re.compile(r'\.file\s+(\d{1,9})\s+"([^"]*[/\\])?([^"/\\]*)"')
_PLACE = r"\s+(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})"
_LOC = re.compile(rf"\.loc{_PLACE}(?:.*inlined_at{_PLACE})?")


class LineTable:
    def __init__(self, file_directives: Iterable[str]) -> None:
        files = [match for match in map(_FILE.match, file_directives) if match]
        self._own = {int(m[1]) for m in files if m[3] in SOURCE_NAMES.values()}
        self._of_groups = {int(m[1]) for m in files if m[2] == f"{GROUPS}/" or m[3] == f"{GROUPS}.h"}
        self._called_by_groups: set[tuple[int, ...]] = set()
        self.in_groups = False
        """Whether the code is that of cooperative groups, or of a header which they call."""
        self._resolved: dict[tuple[int, ...], tuple[int, ...]] = {}
        self.line = 0
        self.called_from: tuple[int, ...] = ()
        """The lines of the calls that were inlined to put `line` here, innermost first."""

    def restart(self) -> None:
        self.line, self.called_from, self.in_groups = 0, (), False

    def read(self, directive: str) -> None:
        """Follow one .loc. Code that the compiler moved has line 0, and keeps the line before it."""
        if match := _LOC.match(directive):
            numbers = tuple(int(n) for n in match.groups() if n)
            place, caller = numbers[:3], numbers[3:]
            lines = self._own_line(place) + (self._resolved.get(caller) or self._own_line(caller))
            if lines:
                self.line, self.called_from = lines[0], lines[1:]
            self._resolved[place] = lines
            self.in_groups = place[0] not in self._own and (
                place[0] in self._of_groups or caller in self._called_by_groups
            )
            (self._called_by_groups.add if self.in_groups else self._called_by_groups.discard)(place)

    def _own_line(self, place: tuple[int, ...]) -> tuple[int, ...]:
        return (place[1],) if place and place[0] in self._own and place[1] else ()

"""Counts a long text's lines and separators quickly, to refuse it before it is read."""

from dataclasses import dataclass

import numpy as np

from .cells import ALL

SLACK = 1000
"""Headings, comments and totals may add this many lines or separators."""
_PIECE = 2**20


@dataclass(frozen=True)
class Census:
    lines: int
    filled_lines: int
    """At least this many lines begin with a filled cell and end with a digit."""
    separators: tuple[int, ...]
    """The count of each kind. A run of spaces is one."""

    @classmethod
    def of(cls, text: str) -> "Census":
        counts = np.zeros(9, np.int64)
        for start in range(0, len(text), _PIECE):
            codes = np.frombuffer(text[start : start + _PIECE].encode("ascii", "replace"), np.uint8)
            feeds, returns, spaces, *marks = (codes == each for each in b"\n\r ,;\t|")
            ends, is_digit = feeds | returns, codes - np.uint8(ord("0")) < 10
            opens_empty = np.logical_or.reduce([*marks, codes == ord("#")])
            found = feeds, returns, is_digit[:-1] & ends[1:], ends[:-1] & opens_empty[1:]
            counts += [np.count_nonzero(each) for each in (*found, spaces[1:] > spaces[:-1], *marks)]
        line_feeds, line_returns, ending_in_digit, opening_empty, *separators = counts.tolist()
        return cls(max(line_feeds, line_returns), ending_in_digit - opening_empty, tuple(separators))

    @property
    def cells(self) -> int:
        return self.lines + max(self.separators)

    def fewest_numbers(self, column: str | None) -> int:
        """The least count of numbers that any reading of the text gives. Each line may have a label."""
        takes_all = column == ALL or (column is None and self.lines < SLACK)
        frequent = [count for count in self.separators if count > 2 * self.lines + SLACK]
        return max(self.filled_lines, min(frequent) - self.lines if takes_all and frequent else 0) - SLACK

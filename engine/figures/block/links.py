"""The values that travel in one step, each from the cell that was read to the cell that is written."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...analysis.membership import among
from ...analysis.story import MADE_HERE, OddRead, Step

_INKS = np.array(["read", "partner", "picks", "lost"], object)


class CellLink(NamedTuple):
    source: int
    layer: int
    """0 where the value read is the one that its cell is drawn with. Others are drawn apart, in layers."""
    target: int
    ink: str
    """Of the value, and with `-arrow` of its arrow: read, partner, stale, lost, or picks for one that
    only chooses its target."""


@dataclass(frozen=True, eq=False)
class Links:
    """A row for each cell read, an array a column."""

    thread: np.ndarray
    source: np.ndarray
    """A slot, or -1 for a constant."""
    layer: np.ndarray
    target: np.ndarray
    ink: np.ndarray
    layers: tuple[dict[int, OddRead], ...]
    """From layer 1 on, the read that each slot stands for."""

    def __len__(self) -> int:
        return len(self.thread)

    @cached_property
    def by_ink(self) -> dict[str, np.ndarray]:
        """For each ink that is used, its rows. Where a cell is read in two inks, the later one shows."""
        used = set(self.ink.tolist())
        return {ink: self.ink == ink for ink in ("lost", "read", "partner", "picks", "stale") if ink in used}

    def inked(self, ink: str) -> np.ndarray:
        """For each row, whether it has this ink."""
        return self.by_ink.get(ink, np.zeros(len(self), bool))

    def link(self, row: int) -> CellLink:
        return CellLink(self.source.item(row), self.layer.item(row), self.target.item(row), self.ink[row])

    def sample(self, most: int) -> tuple[list[CellLink], set[int]]:
        """About `most` links, evenly spread, and the targets that get only some of theirs.

        A target gets all of its links or none, unless it alone has too many.
        """
        gone = self.inked("lost")
        keep, lost = (self.source >= 0) & ~gone, np.flatnonzero(gone)
        rows, cut = np.flatnonzero(keep), set[int]()
        if len(rows) > most:
            counts = np.bincount(self.target[keep].astype(np.intp))
            targets = np.flatnonzero(counts)
            chosen = targets[_spread(len(targets), max(1, most // counts.max()))]
            rows = np.flatnonzero(keep & among(self.target, chosen))
            cut = set(chosen.tolist()) if len(rows) > most else cut
        rows = np.append(rows[_spread(len(rows), most)], lost[_spread(len(lost), most // 3)])
        columns = (column[rows].tolist() for column in (self.source, self.layer, self.target, self.ink))
        return list(dict.fromkeys(map(CellLink, *columns))), cut


def links_of(step: Step, shown: np.ndarray, unknown: np.ndarray, leader: np.ndarray) -> Links:
    """`shown` picks the moves. `unknown` are the slots whose contents are not this block's to show.

    Slots with one `leader` hold values that travel together.
    """
    moves = step.moves
    shown = shown & (moves.target >= 0) & (moves.kept | moves.lost)
    thread, target, lost = (column[shown].repeat(2) for column in (moves.thread, moves.target, moves.lost))
    swap = (moves.right == moves.target) | ((moves.left < 0) & (step.kind in ("load", "store")))
    source, value = (
        np.where(swap, (right, left), (left, right)).T[shown].ravel()
        for left, right in ((moves.left, moves.right), (moves.left_value, moves.right_value))
    )
    second = np.arange(len(source)) % 2 == 1
    own = source == target
    source[own & ((value == MADE_HERE) | among(source, unknown) | lost)] = -1
    # A bin that only counts is told by its queue, and needs no arrow from its old self.
    chooser = moves.chooser[shown].repeat(2)
    counts = second & (chooser >= 0) & (source < 0)
    if counts.any():
        source[np.roll(counts, -1) & own], source[counts] = -1, chooser[counts]
    # With many operands, what matters is which of them the cell had already.
    partner = second
    if step.together.size:
        stays = leader[source] == leader[target]
        partner = np.where(among(target, step.together), ~stays & among(target, target[stays]), second)
    if step.factors:
        partner = among(source, step.factors[1].slots)
    ink = _INKS[np.where(lost, 3, np.where(counts, 2, partner))]

    odd = {(read.thread, read.slot, read.value): read for read in step.odd_reads}
    layer = np.zeros(len(source), int)
    layers: list[dict[int, OddRead]] = []
    for row, key in enumerate(
        zip(thread.tolist(), source.tolist(), value.tolist(), strict=True) if odd else ()
    ):
        if read := odd.get(key):
            fitting = (
                depth for depth, each in enumerate(layers) if each.get(read.slot, read).value == read.value
            )
            if (depth := next(fitting, len(layers))) == len(layers):
                layers.append({})
            layers[depth].setdefault(read.slot, read)
            layer[row], ink[row] = depth + 1, "stale" if read.raced and not lost[row] else ink[row]
    # A move with no operand keeps one row, which says that its target is written.
    keep = source >= 0
    keep[::2] |= source[1::2] < 0
    return Links(thread[keep], source[keep], layer[keep], target[keep], ink[keep], tuple(layers))


def _spread(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` places, at equal distances."""
    return np.arange(0, count, max(1, -(-count // max(most, 1))))

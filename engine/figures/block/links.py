"""The values that travel in one step, each from the cell that was read to the cell that is written."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...analysis.story import MADE_HERE, OddRead, Step


class Link(NamedTuple):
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

    def link(self, row: int) -> Link:
        return Link(int(self.source[row]), int(self.layer[row]), int(self.target[row]), self.ink[row])

    def sample(self, most: int) -> tuple[list[Link], set[int]]:
        """About `most` links, evenly spread, and the targets that get only some of theirs.

        A target gets all of its links or none, unless it alone has too many.
        """
        keep, lost = (self.source >= 0) & (self.ink != "lost"), np.flatnonzero(self.ink == "lost")
        targets, counts = np.unique(self.target[keep], return_counts=True)
        wanted = len(targets) if keep.sum() <= most else max(1, most // counts.max())
        chosen = targets[_spread(len(targets), wanted)]
        rows = np.flatnonzero(keep & np.isin(self.target, chosen))
        cut = set(chosen.tolist()) if len(rows) > most else set()
        rows = np.append(rows[_spread(len(rows), most)], lost[_spread(len(lost), most // 3)])
        return list(dict.fromkeys(map(self.link, rows.tolist()))), cut


def links_of(step: Step, shown: np.ndarray, unknown: np.ndarray, leader: np.ndarray) -> Links:
    """`shown` picks the moves. `unknown` are the slots whose contents are not this block's to show.

    Slots with one `leader` hold values that travel together.
    """
    moves = step.moves
    shown = shown & (moves.target >= 0) & (moves.kept | moves.lost)
    thread, target, lost = (column[shown].repeat(2) for column in (moves.thread, moves.target, moves.lost))
    swap = (moves.right == moves.target) | ((moves.left < 0) & (step.kind in ("load", "store")))
    source, value = (
        np.column_stack([np.where(swap, right, left), np.where(swap, left, right)])[shown].ravel()
        for left, right in ((moves.left, moves.right), (moves.left_value, moves.right_value))
    )
    second = np.arange(len(source)) % 2 == 1
    own = source == target
    source[own & ((value == MADE_HERE) | np.isin(source, unknown) | lost)] = -1
    # A bin that only counts is told by its queue, and needs no arrow from its old self.
    chooser = moves.chooser[shown].repeat(2)
    counts = second & (chooser >= 0) & (source < 0)
    source[np.roll(counts, -1) & own], source[counts] = -1, chooser[counts]
    # With many operands, what matters is which of them the cell had already.
    stays = leader[source] == leader[target]
    partner = np.where(np.isin(target, step.together), ~stays & np.isin(target, target[stays]), second)
    if step.factors:
        partner = np.isin(source, step.factors[1].slots)
    ink = np.select([lost, counts, partner], ["lost", "picks", "partner"], "read").astype(object)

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
    keep = (source >= 0) | (~second & (np.roll(source, -1) < 0))
    return Links(thread[keep], source[keep], layer[keep], target[keep], ink[keep], tuple(layers))


def _spread(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` places, at equal distances."""
    return np.arange(0, count, max(1, -(-count // max(most, 1))))

"""A block may add half a million inputs in its registers. Those that are not drawn are only counted."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ...core.trace.data import CONSTANT, OUTSIDE, Array, Events, Kind
from ..costs.memory import sectors
from ..story import MANY
from .layout import StripLayout


@dataclass(frozen=True, eq=False)
class Folded:
    events: Events
    rows: np.ndarray
    """Each event's row in the trace."""
    undrawn: np.ndarray
    """For each event, how many folded inputs it stands for; `MANY` where some of them are used twice."""
    sectors: int
    """What the folded loads requested."""


def fold(events: Events, arrays: tuple[Array, ...], layout: StripLayout) -> Folded:
    """Shorten each sum of inputs to the part that can be seen, and its last addition."""
    count = len(events)
    if not any(strip.omitted for strip in layout.strips if strip.role == "input"):
        return Folded(events, np.arange(count), np.zeros(count, np.int64), 0)
    # One entry more than there are events, which index -1 reaches: an operand that is a constant.
    gathers, drawn = np.append(layout.role == "input", True), np.zeros(count + 1, bool)
    anchor, undrawn = np.append(np.arange(count), CONSTANT), np.zeros(count + 1, np.int64)
    left, right, part = events.left.copy(), events.right.copy(), events.part.copy()
    keep, extra, folded_sectors = np.ones(count, bool), np.zeros(count, np.int64), 0
    used = np.zeros(count + 1, bool)
    for rows in events.issues():
        kind = events.kind[rows.start]
        if kind == Kind.LOAD and gathers[rows.start]:
            drawn[rows] = keep[rows] = (layout.slot[rows] >= 0).any()
            if not keep[rows.start]:
                offsets = events.offset[rows] + arrays[events.array[rows.start]].skew
                folded_sectors += 0 if part[rows.start] else sectors(events.thread[rows], offsets)
                part[rows] = 1  # counted here, so not again if one is kept as an anchor
        elif kind in (Kind.COMBINE, Kind.CONVERT):
            a, b = np.maximum(left[rows], -1), np.maximum(right[rows], -1)
            if (gathers[a] & gathers[b] & (np.maximum(a, b) >= 0)).all():
                own, both = np.arange(rows.start, rows.stop), drawn[a] & drawn[b]
                a, b = np.where(swap := drawn[b] | (a < 0), b, a), np.where(swap, a, b)
                unseen = undrawn[a] + undrawn[b] + ((b >= 0) & ~both)
                again = (used[a] | used[b] | (a == b)) & (unseen > 0)
                extra[rows] = np.where(again, MANY, np.minimum(unseen, MANY))
                used[a], used[b], used[-1] = True, True, False
                left[rows], right[rows] = anchor[a], np.where(both, anchor[b], CONSTANT)
                gathers[rows], drawn[rows], keep[rows] = True, drawn[a], both
                anchor[rows], undrawn[rows] = np.where(both, own, anchor[a]), np.where(both, 0, extra[rows])
    for users in (~gathers[:-1], keep):  # the end of each sum, and then its anchor
        for side in (left, right, events.chooser):
            keep[side[users & (side >= 0)]] = True

    constant, rows_kept = np.where(gathers[:-1], np.nan, events.constant), np.flatnonzero(keep)
    shorter = kept_rows(replace(events, left=left, right=right, part=part, constant=constant), keep)
    return Folded(shorter, rows_kept, extra[rows_kept], folded_sectors)


def kept_rows(events: Events, keep: np.ndarray) -> Events:
    """Only the events that `keep` marks, which must include all their operands."""
    renumbered = np.append(np.cumsum(keep) - 1, OUTSIDE)
    columns = {each.name: getattr(events, each.name)[keep] for each in fields(Events)}
    for name in ("left", "right", "chooser"):
        side = columns[name]
        columns[name] = np.where(side >= 0, renumbered[np.maximum(side, -1)], side)
    return Events(**columns)

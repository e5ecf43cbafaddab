"""What every cell looks like at every step, whichever layout places it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from ...analysis.report import Report
from ...analysis.story import WARP, Step, Strip
from ...core.text import counted
from ...problems.reference import Number
from ..canvas.drawing import rectangle, text_width
from ..canvas.numbers import fitted, hundredths, least_width
from ..canvas.scene import PADDING, SMALLEST_TYPE, Patch, Scene, Spot

Overlay = Literal["values", "warps", "banks"]

_SPENT_OR_LIVE = np.array(["spent", "live"], object)


@dataclass(frozen=True, eq=False)
class Links:
    """The values that travel in one step: a row for each cell read, an array a column."""

    thread: np.ndarray
    source: np.ndarray
    """A slot, or -1 for a constant."""
    target: np.ndarray
    partner: np.ndarray
    """Whether this is the second operand, which is drawn in amber."""

    def __len__(self) -> int:
        return len(self.thread)

    def rows(self, most: int | None = None) -> list[tuple[int, int, bool]]:
        """Source, target and `partner` of the links that have a source; with `most`, an even sample."""
        keep = self.source >= 0
        if most and keep.sum() > most:
            targets = np.unique(self.target[keep])
            wanted = max(1, len(targets) * most // int(keep.sum()))
            keep &= np.isin(self.target, targets[_spread(len(targets), wanted)])
        rows = np.flatnonzero(keep)
        rows = rows[_spread(len(rows), most or len(rows))]
        columns = (self.source[rows].tolist(), self.target[rows].tolist(), self.partner[rows].tolist())
        return list(dict.fromkeys(zip(*columns, strict=True)))


@dataclass(frozen=True, eq=False)
class Look:
    """Every slot's ink, with the values as they are after step `time`."""

    time: int
    inks: np.ndarray
    tags: np.ndarray | None = None
    """Where it is not -1, a warp or bank to write in place of the value."""
    tagged: str = ""
    """Which of the two it is."""


class Cells:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.story = story = report.story
        self.strip_of = np.repeat(np.arange(len(story.strips)), [len(s.indices) for s in story.strips])
        self.indices = np.concatenate([np.zeros(0, int), *(s.indices for s in story.strips)])
        lengths = np.array([s.length for s in story.strips], int)[self.strip_of]
        self.outside = (self.indices < 0) | (self.indices >= lengths)
        banks = (s.banks if s.space == "shared" else np.full(len(s.indices), -1) for s in story.strips)
        self.banks = np.concatenate([np.zeros(0, int), *banks])
        self._marked = lru_cache(maxsize=32)(self._mark)
        self._unknown = np.array([*(value.number is None for value in story.values), False])

    @cached_property
    def links(self) -> tuple[Links, ...]:
        return tuple(self._links(index, step) for index, step in enumerate(self.story.steps))

    def _links(self, index: int, step: Step) -> Links:
        moves = step.moves
        alarming = [*np.flatnonzero(self.outside), *self.faults(index)]
        shown = moves.useful | np.isin([moves.left, moves.right, moves.target], alarming).any(axis=0)
        # Work that leads nowhere is clutter in a sound kernel, and often the fault itself in another.
        shown |= bool(self.report.findings) and step.kind != "shuffle"
        shown = (shown if shown.any() else ~shown) & (moves.target >= 0)
        thread, left, right, target = (
            c[shown] for c in (moves.thread, moves.left, moves.right, moves.target)
        )
        swap = (right == target) | ((left < 0) & (step.kind in ("load", "store")))
        own, other = np.where(swap, right, left), np.where(swap, left, right)
        # What other blocks have left in an output is not known here, and that is no fault.
        outputs = [slot for strip in self.story.strips if strip.role == "output" for slot in strip.slots]
        own[(own == target) & np.isin(own, outputs) & (self.held(index - 1)[own] < 0)] = -1
        keep = np.column_stack([(own >= 0) | (other < 0), other >= 0]).ravel()
        source, partner = np.column_stack([own, other]).ravel(), np.tile([False, True], len(own))
        return Links(thread.repeat(2)[keep], source[keep], target.repeat(2)[keep], partner[keep])

    @cached_property
    def live(self) -> list[np.ndarray]:
        """After each step, the slots that still matter. In a faulty run, so does a value left unread."""
        unread, masks = (self.story.start >= 0) & bool(self.report.findings), []
        for step, links in zip(self.story.steps, self.links, strict=True):
            unread[links.source[links.source >= 0]] = False
            unread[links.target] = bool(self.report.findings)
            masks.append(step.live | unread)
        return masks

    def faults(self, step: int) -> list[int]:
        """The slots at which a finding points in this step."""
        return [f.slot for f in self.report.findings if f.step == step and f.slot is not None]

    def only_read(self, step: int, slot: int) -> bool:
        return slot in self.links[step].source and slot not in self.links[step].target

    def strips_at(self, slots: np.ndarray) -> list[Strip]:
        return [self.story.strips[index] for index in np.unique(self.strip_of[slots[slots >= 0]])]

    def strip(self, slot: int) -> Strip:
        return self.story.strips[self.strip_of[slot]]

    def held(self, time: int) -> np.ndarray:
        return self.story.start if time < 0 else self.story.steps[time].cells

    def number(self, time: int, slot: int) -> Number | None:
        value = self.held(time)[slot]
        return self.story.values[value].number if value >= 0 else None

    def needs(self, time: int, slots: range) -> np.ndarray:
        """At font size 1, the width that each cell needs; 0 where its value no longer matters."""
        matters = self.held(time) >= 0
        if time >= 0:
            touched = np.isin(np.arange(len(matters)), [*self.links[time].target, *self.faults(time)])
            matters &= self.live[time] | touched
        return np.array([self._need(self.number(time, slot)) if matters[slot] else 0 for slot in slots])

    def _need(self, number: Number | None) -> float:
        short = self._coarse and hundredths(number)
        return text_width(short, 1) if short else least_width(number)

    @cached_property
    def _coarse(self) -> bool:
        """Whether most values are large enough for the few small ones to be given in hundredths."""
        sizes = [abs(value.number) for value in self.story.values[:512] if value.number]
        return sum(size < 0.1 for size in sizes) <= len(sizes) / 4

    def resting(self, time: int) -> Look:
        held = self.held(time)
        live = held >= 0 if time < 0 else self.live[time]
        inks = _SPENT_OR_LIVE[live.astype(int)]
        inks[live & self._unknown[held]] = "garbage"
        inks[held < 0] = "unwritten"
        inks[self.outside] = "outside"
        return Look(time, inks)

    def before(self, step: int, overlay: Overlay) -> Look:
        """As the step begins, with the cells that it reads picked out."""
        return self._marked(step - 1, step, overlay, reads=True, writes=False)

    def after(self, step: int, overlay: Overlay, reads: bool = False) -> Look:
        return self._marked(step, step, overlay, reads=reads, writes=True)

    def _mark(self, time: int, step: int, overlay: Overlay, reads: bool, writes: bool) -> Look:
        links, inks, held = self.links[step], self.resting(time).inks, self.held(time)
        thread = np.full(len(inks), -1)
        for ink, slots, chosen in (
            ("read", links.source, reads & (links.source >= 0) & ~links.partner),
            ("partner", links.source, reads & links.partner),
            ("written", links.target, np.full(len(links), writes)),
        ):
            inks[slots[chosen]] = ink
            thread[slots[chosen]] = links.thread[chosen]
        touched, tags = thread >= 0, None
        if overlay == "warps":
            tags = np.where(touched, thread // WARP, -1)
            inks[touched] = np.where(tags[touched] % 2, "odd-warp", "even-warp")
        elif overlay == "banks":
            tags = np.where(touched, self.banks, -1)
            inks[touched] = np.where(self.banks[touched] >= 0, "served", "live")
            waited = self.story.steps[step].conflicted
            inks[waited[touched[waited]]] = "conflict"
        inks[touched & ((held < 0) | self._unknown[held])] = "garbage"
        inks[self.outside] = "outside"
        return Look(time, inks, tags, overlay.removesuffix("s"))

    def text(self, look: Look, slot: int, width: float, size: float) -> str:
        if look.tags is not None and look.tags[slot] >= 0:
            prefixes = (f"{look.tagged} ", look.tagged[0], "")
            fitting = (p for p in prefixes if text_width(f"{p}31", size) <= width - PADDING)
            return next((f"{prefix}{look.tags[slot]}" for prefix in fitting), "")
        if look.inks[slot] == "unwritten" or (look.tags is not None and look.inks[slot] != "garbage"):
            return ""
        if self.held(look.time)[slot] < 0 and self.outside[slot]:
            return "×" if width >= size else ""
        number, room = self.number(look.time, slot), width - PADDING + 0.01
        short = hundredths(number) if self._coarse else ""
        text = fitted(number, room, size)
        return text or (short if text_width(short, size) <= room else "")

    def paint(self, scene: Scene, patch: Patch, look: Look, size: float, faults: Sequence[int] = ()) -> None:
        """`size` 0 leaves the cells blank. `faults` are slots to ring."""
        texts: list[str] = []
        if look.tags is not None and not size and min(patch.widths) >= 14.7 and patch.height >= 12:
            size = SMALLEST_TYPE
        if size and patch.height >= size + 1.5:
            columns = len(patch.widths)
            texts = [self.text(look, s, patch.widths[i % columns], size) for i, s in enumerate(patch.slots)]
        scene.paint(patch, look.inks[patch.index].tolist(), texts, size)
        scene.spots.append(Spot(patch, look.time))
        for slot in faults:
            if slot in patch.slots:
                scene.path("finding", rectangle(patch.box(slot).grown(1), 2))


def step_name(step: Step) -> str:
    if step.stride is None:
        return step.kind
    return f"{'shuffle' if step.kind == 'shuffle' else 'stride'} {step.stride:,}"


def strip_titles(strip: Strip) -> tuple[str, ...]:
    """Ways to head a strip, from the fullest to the shortest."""
    if strip.space == "register":
        return "registers, one a thread", "registers"
    more = f", {counted(strip.omitted, 'more cell')} not shown" if strip.omitted else ""
    place = f"{strip.space} memory"
    named = place if strip.name == strip.space else f"{strip.name} · {place}"
    return named + more, strip.name + more, named, strip.name


def _spread(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` places, at equal distances."""
    return np.arange(0, count, max(1, -(-count // max(most, 1))))

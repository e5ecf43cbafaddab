"""What every cell looks like at every step, whichever layout places it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import cycle, repeat
from typing import Literal

import numpy as np

from ...analysis.membership import among
from ...analysis.report import Report
from ...analysis.story import Step, Story, Strip
from ...analysis.words import extreme_name
from ...core.geometry import WARP
from ...core.problems.reference import Number
from ...core.text import counted
from ..canvas.drawing import SHADES, rectangle, text_width
from ..canvas.numbers import fitted, least_width, one_digit
from ..canvas.scene import PADDING, SMALLEST_TYPE, Patch, Scene, Spot
from .links import Links, links_of

Overlay = Literal["values", "warps", "banks", "memory"]
_TAGS = {"warps": "warp", "banks": "bank", "memory": "sector"}

_SPENT_OR_NEEDED = np.array(["spent", "needed"], object)
_SHADED = {"needed", "read", "partner", "picks", "written", "stale", "lost"}


@dataclass(frozen=True, eq=False)
class Look:
    """Every slot's ink and value. But for reads out of turn, the values are those after step `time`."""

    time: int
    held: np.ndarray
    inks: np.ndarray
    tags: np.ndarray | None = None
    """Where it is not -1, a warp, bank or sector to write in place of the value."""
    tagged: str = ""
    """What the tags are: "warp", "bank" or "sector"."""
    instead: tuple[tuple[int, int], ...] = ()
    """The slots that were read out of turn, each with the value that was read."""

    def in_flight(self, slot: int, link_ink: str) -> str:
        """The ink of a value on its way. In a scan, a cell is read by one thread and is another's partner."""
        operands = "read", "partner"
        return link_ink if link_ink in operands and self.inks[slot] in operands else self.inks[slot]


class BlockCells:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.story = story = report.story
        self.strip_of = np.repeat(np.arange(len(story.strips)), [len(s.indices) for s in story.strips])
        self.indices = np.concatenate([np.zeros(0, int), *(s.indices for s in story.strips)])
        lengths = np.array([s.length for s in story.strips], int)[self.strip_of]
        self.outside = (self.indices < 0) | (self.indices >= lengths)
        banks = (s.banks if s.space == "shared" else np.full(len(s.indices), -1) for s in story.strips)
        self.banks = np.concatenate([np.zeros(0, int), *banks])
        sectors = (s.sectors if s.space == "global" else np.full(len(s.indices), -1) for s in story.strips)
        self.sectors = np.concatenate([np.zeros(0, int), *sectors])
        self._bundles = {strip: bundle for bundle in story.bundles for strip in bundle}
        self.leader = np.append(np.arange(len(self.indices)), -1)
        """For each slot, the first of those whose values travel with its own."""
        for strip, (first, *_) in self._bundles.items():
            self.leader[strip.first : strip.slots.stop] = first.slots
        roles = np.array([strip.role for strip in story.strips], str)
        self._inputs, self._outputs = ((roles == role)[self.strip_of] for role in ("input", "output"))
        self._strips = [story.strips[index] for index in self.strip_of.tolist()]
        self.resting = lru_cache(maxsize=32)(self._rest)
        self.most_needed = cache(self._most_needed)
        self._marked = lru_cache(maxsize=32)(self._mark)
        self._spelled, self._need = cache(self._spell), cache(self._width_needed)
        self._unknown = np.array([*(value.number is None for value in story.values), False])
        self._padding = np.array([*(value.padding for value in story.values), False])
        self._numbers = np.array([*(value.number for value in story.values), None], float)

    @cached_property
    def links(self) -> tuple[Links, ...]:
        return tuple(self._links(index, step) for index, step in enumerate(self.story.steps))

    def _links(self, index: int, step: Step) -> Links:
        moves = step.moves
        shown = moves.useful.copy()
        if alarming := [*np.flatnonzero(self.outside), *self.faults(index)]:
            shown |= among(np.array([moves.left, moves.right, moves.target]), alarming).any(axis=0)
        # Work that leads nowhere is clutter in a sound kernel, and often the fault itself in another.
        shown |= bool(self.report.findings) and step.kind != "shuffle"
        shown = shown if (shown & moves.kept).any() else np.ones_like(shown)
        # A cell is drawn with all of its operands, or with none.
        shown |= among(moves.target, moves.target[shown & moves.kept])
        # What other blocks have left in an output is not known here, and that is no fault.
        return links_of(step, shown, np.flatnonzero(self._outputs & (self.held(index - 1) < 0)), self.leader)

    @cached_property
    def live(self) -> list[np.ndarray]:
        """After each step, the slots that still matter. In a faulty run, so does a value left unread."""
        unread, masks = (self.story.start >= 0) & bool(self.report.findings), []
        for step, links in zip(self.story.steps, self.links, strict=True):
            unread[links.source[(links.source >= 0) & ~links.inked("stale")]] = False
            unread[links.target] = bool(self.report.findings)
            masks.append(step.live | unread)
        return masks

    def bundle(self, strip: Strip) -> tuple[Strip, ...]:
        """The strips whose values travel with this one's, itself among them."""
        return self._bundles.get(strip, (strip,))

    def members(self, slot: int) -> list[int]:
        if not self._bundles:
            return [slot]
        strip = self.strip(slot)
        return [each.first + slot - strip.first for each in self.bundle(strip)]

    def flies(self, source: int, target: int) -> bool:
        """Whether a value is seen to travel. Of those that travel together, each goes to its own kind."""
        here, there = self.members(source), self.members(target)
        return len(here) != len(there) or here.index(source) == there.index(target)

    def queues(self, step: int) -> Mapping[int, Sequence[int]]:
        """The threads that queue on each cell, where data chose the cells."""
        done = self.story.steps[step]
        return done.queues if (done.moves.chooser >= 0).any() else {}

    @cached_property
    def bins(self) -> list[Strip]:
        """The strips in which data chooses the cells."""
        slots = [slot for step in range(len(self.story.steps)) for slot in self.queues(step)]
        return self.strips_at(np.array(slots, int))

    def faults(self, step: int) -> list[int]:
        """The slots at which a finding points in this step."""
        return [f.slot for f in self.report.findings if f.step == step and f.slot is not None]

    def only_read(self, step: int, slot: int) -> bool:
        return slot in self.links[step].source and slot not in self.links[step].target

    def strips_at(self, slots: np.ndarray) -> list[Strip]:
        return [self.story.strips[index] for index in sorted(set(self.strip_of[slots[slots >= 0]].tolist()))]

    def strip(self, slot: int) -> Strip:
        return self._strips[slot]

    def brackets(self, slot: int) -> str:
        """A cell's index, as in `[7]` or `[3][5]`."""
        return self._strips[slot].indexing.brackets(self.indices.item(slot))

    def held(self, time: int) -> np.ndarray:
        return self.story.start if time < 0 else self.story.steps[time].cells

    def number(self, time: int, slot: int) -> Number | None:
        return self.number_of(self.held(time)[slot])

    def number_of(self, value: int) -> Number | None:
        return self.story.values[value].number if value >= 0 else None

    def needs(self, time: int, slots: range, layer: int = 0) -> np.ndarray:
        """At font size 1, the width that each cell needs; 0 where its value no longer matters."""
        held = self.before(time + 1, "values", layer).held if layer else self.held(time)
        matters = held >= 0
        if layer:
            matters = among(np.arange(len(held)), list(self.links[time + 1].layers[layer - 1]))
        elif time >= 0:
            touched = self.live[time].copy()
            touched[self.links[time].target] = touched[self.faults(time)] = True
            matters &= touched
        chosen, needs = matters[slots.start : slots.stop], np.zeros(len(slots))
        needs[chosen] = list(map(self._need, held[slots.start : slots.stop][chosen].tolist()))
        return needs

    def _most_needed(self, strip: Strip) -> float:
        """The greatest of `needs` in a strip, at any step."""
        times = [-1, *(i for i, links in enumerate(self.links) if among(links.target, strip.slots).any())]
        return max(self.needs(time, strip.slots).max() for time in times)

    def _extreme(self, value: int) -> str:
        """A word for padding that is the lowest or highest number of its type."""
        return extreme_name(self.number_of(value)) if self._padding[value] else ""

    def _width_needed(self, value: int) -> float:
        if self._extreme(value):
            return 0
        number = self.number_of(value)
        short = self._coarse and one_digit(number)
        return text_width(short, 1) if short else least_width(number)

    @cached_property
    def _coarse(self) -> bool:
        """Whether most values are large enough for the few small ones to be given by one digit."""
        sizes = [abs(value.number) for value in self.story.values[:512] if value.number]
        return sum(size < 0.1 for size in sizes) <= len(sizes) / 2

    def padded(self, held: np.ndarray) -> np.ndarray:
        """A constant that travels with data, such as a count of 1, is no padding."""
        padded = self._padding[held]
        return padded & ~among(self.leader[:-1], self.leader[:-1][~padded]) if self._bundles else padded

    def _rest(self, time: int) -> Look:
        """The cells after a step, with none picked out."""
        held = self.held(time)
        live = held >= 0 if time < 0 else self.live[time]
        inks = _SPENT_OR_NEEDED[live.astype(int)]
        inks[self.padded(held)] = "padding"
        inks[live & self._unknown[held]] = "garbage"
        inks[held < 0] = "unwritten"
        inks[(held < 0) & self._inputs] = "unread"
        inks[self.outside] = "outside"
        return Look(time, held, inks)

    def before(self, step: int, overlay: Overlay, layer: int = 0) -> Look:
        """As the step begins, with the cells that it reads picked out. In a layer, as it really read them."""
        return self._marked(step - 1, step, overlay, layer, writes=False)

    def after(self, step: int, overlay: Overlay, reads: bool = False) -> Look:
        """With `reads`, a cell that is read out of turn, and not written, has the value that was read."""
        return self._marked(step, step, overlay, 0 if reads else None, writes=True)

    def _mark(self, time: int, step: int, overlay: Overlay, layer: int | None, writes: bool) -> Look:
        links, inks, held = self.links[step], self.resting(time).inks.copy(), self.held(time).copy()
        thread, reads = np.full(len(inks), -1), (links.source >= 0) & (links.layer == layer)
        if writes and layer == 0 and links.layers:
            spoilt = links.inked("stale") & (links.layer == 1)
            reads |= spoilt & ~among(links.source, np.append(links.target, links.source[reads]))
        for row in np.flatnonzero(reads & (links.layer > 0)) if links.layers else ():
            held[links.source[row]] = links.layers[links.layer[row] - 1][links.source[row]].value
        stale = np.zeros(len(inks), bool)
        for ink, own in links.by_ink.items() if layer is not None else ():
            slots = links.source[chosen := reads & own]
            inks[slots], thread[slots], stale[slots] = ink, links.thread[chosen], ink == "stale"
        if writes:
            inks[links.target], thread[links.target], stale[links.target] = "written", links.thread, False
        touched, tags = thread >= 0, None
        if overlay == "warps":
            tags = np.where(touched, thread // WARP, -1)
            inks[touched] = np.where(tags[touched] % 2, "odd-warp", "even-warp")
        elif overlay == "banks":
            tags = self.banks
            inks[touched] = np.where(self.banks[touched] >= 0, "served", "live")
            waited = self.story.steps[step].conflicted
            inks[waited[touched[waited]]] = "conflict"
        elif overlay == "memory":
            tags = self.sectors
            inks[touched] = np.where(self.sectors[touched] >= 0, "used", "live")
        else:
            inks[self.padded(held) & ~stale] = "padding"
        unwritten = held < 0
        if layer:
            unwritten[
                [slot for slot, read in links.layers[layer - 1].items() if read.kind == "unwritten"]
            ] = True
        inks[touched & ~stale & (unwritten | self._unknown[held])] = "garbage"
        inks[self.outside] = "outside"
        changed = np.flatnonzero(held != self.held(time)).tolist() if links.layers else []
        instead = tuple((slot, int(held[slot])) for slot in changed)
        return Look(time, held, inks, tags, _TAGS.get(overlay, ""), instead)

    def text(self, look: Look, slot: int, width: float, size: float) -> str:
        if look.tags is not None and look.tags[slot] >= 0:
            prefixes = (f"{look.tagged} ", look.tagged[0], "")
            widest = self.sectors.max() if look.tagged == "sector" else 31
            fitting = (p for p in prefixes if text_width(f"{p}{widest}", size) <= width - PADDING)
            return next((f"{prefix}{look.tags[slot]}" for prefix in fitting), "")
        value, ink = look.held.item(slot), look.inks[slot]
        if ink in ("unwritten", "unread") or (look.tags is not None and ink != "garbage"):
            return ""
        if value < 0 and self.outside[slot]:
            return "×" if width >= size else ""
        return self._spelled(value, width, size)

    def _texts(self, look: Look, patch: Patch, size: float) -> list[str]:
        held = look.held[patch.index].tolist()
        if look.tags is None and min(held) >= 0:  # every cell shows its number
            return list(map(self._spelled, held, cycle(patch.widths), repeat(size)))
        return [self.text(look, *each, size) for each in zip(patch.slots, cycle(patch.widths))]

    def _spell(self, value: int, width: float, size: float) -> str:
        number, room = self.number_of(value), width - PADDING + 0.01
        if word := self._extreme(value):
            return next((each for each in (word, word[:-3]) if text_width(each, size) <= room), "")
        short = one_digit(number) if self._coarse else ""
        return fitted(number, room, size) or (short if text_width(short, size) <= room else "")

    def _shades(self, look: Look, patch: Patch, inks: list[str]) -> list[int]:
        """By value, from the least to the greatest of the patch's cells that still matter."""
        numbers, levels = self._numbers[look.held[patch.index]], np.zeros(len(patch.slots), int)
        chosen = np.fromiter(map(_SHADED.__contains__, inks), bool, len(inks)) & np.isfinite(numbers)
        halves = numbers[chosen] / 2  # so that their spread cannot overflow
        if len(halves) and (spread := halves.max() - halves.min()):
            levels[chosen] = np.minimum((halves - halves.min()) / spread * len(SHADES), len(SHADES) - 1)
        return levels.tolist()

    def paint(
        self,
        scene: Scene,
        patch: Patch,
        look: Look,
        size: float,
        faults: Sequence[int] = (),
        is_map: bool = False,
    ) -> None:
        """`size` 0 leaves the cells blank, or a map's shaded. `faults` are slots to ring."""
        texts: list[str] = []
        if look.tags is not None and not size and min(patch.widths) >= 14.7 and patch.height >= 12:
            size = SMALLEST_TYPE
        if size and patch.height >= size + 1.5:
            texts = self._texts(look, patch, size)
        inks = look.inks[patch.index].tolist()
        scene.paint(patch, inks, texts, size)
        if is_map and not texts and look.tags is None:
            scene.shade(patch, self._shades(look, patch, inks))
        instead = tuple((slot, value) for slot, value in look.instead if slot in patch.slots)
        scene.spots.append(
            Spot(patch, look.time, "cells", instead, tuple(inks) * is_map, bool(texts) or not is_map)
        )
        for slot in faults:
            if slot in patch.slots:
                scene.path("finding", rectangle(patch.box(slot).grown(1), 2))


def stride_name(step: Step) -> str:
    return (
        "" if step.stride is None else f"{'shuffle' if step.kind == 'shuffle' else 'stride'} {step.stride:,}"
    )


def step_title(story: Story, step: int) -> str:
    return ", ".join(filter(None, [f"Step {step}: {story.steps[step].name}", stride_name(story.steps[step])]))


@lru_cache(maxsize=32)
def strip_titles(strip: Strip) -> tuple[str, ...]:
    """Ways to head a strip, from the fullest to the shortest."""
    if strip.space == "register":
        name = "registers" if strip.name == "register" else strip.name
        return f"{name}, {'one' if strip.per_thread == 1 else strip.per_thread} per thread", name
    more = f", {counted(strip.omitted, 'more cell')} not shown" if strip.omitted else ""
    place = f"{strip.space} memory"
    named = place if strip.name == strip.space else f"{strip.name} · {place}"
    if row := row_of(strip):
        return f"{named}, {row}{more}", f"{strip.name} · {row}{more}", strip.name + more, strip.name
    return named + more, strip.name + more, named, strip.name


def row_word(strip: Strip) -> str:
    """A register that a loop fills has a row for each turn."""
    return "turn" if strip.per_thread > 1 else "row"


def line_name(strip: Strip, index: int) -> str:
    """The name of the row that holds a cell: `row 3`, or in a 3-D array its first two indices."""
    *outer, _ = strip.indexing.place(index)
    if len(outer) > 1:
        return f"[{strip.indexing.between.join(map(str, outer))}]"
    return f"{row_word(strip)} {index // strip.row_length:,}"


def row_of(strip: Strip) -> str:
    """Which row of a 2-D array in global memory a strip lies in, if it keeps to one."""
    first, last = strip.indices[[0, -1]] // (strip.row_length or 1)
    whole = strip.row_length == strip.length
    in_one = strip.row_length and strip.space == "global" and first == last and not whole
    return line_name(strip, int(strip.indices[0])) if in_one else ""

"""One sentence for each step, made from what its threads did."""

from collections.abc import Callable

import numpy as np

from ..core.text import counted
from .join_rounds import Draft, Write
from .story import Strip, Value
from .words import capitalised, number, threads_named

_CHOICES: dict[str | None, tuple[str, str]] = {"max": ("larger", "largest"), "min": ("smaller", "smallest")}


class Captioner:
    def __init__(
        self, op: str | None, threads: int, strips: list[Strip], value_of: Callable[[Write], Value]
    ) -> None:
        """`strips` has an entry for each slot."""
        self.op, self.threads, self.strips, self.value_of = op, threads, strips, value_of

    def cell(self, slot: int) -> str:
        if slot < 0:
            return "another value"
        strip = self.strips[slot]
        index = strip.indices[slot - strip.first]
        return f"thread {index}'s register" if strip.role == "register" else f"{strip.name}[{index}]"

    def caption(self, draft: Draft, example: Write, active: np.ndarray, stride: int | None) -> str:
        verb, rest = getattr(self, f"_{draft.kind}")(draft, example, stride)
        if len(active) in (1, self.threads):
            verb = verb[:-1] + "ies" if verb.endswith("y") else verb + "s"
        else:
            verb = f"each {verb}"
        sentence = f"{threads_named(active, self.threads)} {verb} {rest}."
        return capitalised(sentence) if stride is None else f"Stride {stride}: {sentence}"

    def _combining(self, what: str, count: int = 2) -> tuple[str, str]:
        if self.op in _CHOICES:
            return "keep", f"the {_CHOICES[self.op][count > 2]} of {what}"
        return "add" if self.op else "combine", what

    def _example(self, write: Write) -> str:
        return f"so {self.cell(write.target)} becomes {number(self.value_of(write).number)}"

    def _where(self, slot: int) -> str:
        space = self.strips[slot].space if slot >= 0 else "memory"
        return {"register": "a register", "memory": "memory"}.get(space, f"{space} memory")

    def _load(self, draft: Draft, example: Write, stride: None) -> tuple[str, str]:
        into, final = self._where(example.target), {write.target: write for write in draft.writes}.values()
        if not example.sources:
            return "set", f"a starting value in {into}, {self._example(example)}"
        source = self._where(example.sources[0])
        taken = {self.value_of(write).inputs for write in final}
        if max(taken) > 1 and self.strips[example.sources[0]].role == "input":
            verb, what = self._combining(f"{'up to ' * (len(taken) > 1)}{max(taken):,} values", max(taken))
            return verb, f"{what} from {source}, with the result in {into}"
        each = sum(write.thread == example.thread for write in final)
        what = f"{'one value' if each == 1 else f'{each} values'} from {source} into {into}"
        if padding := [write for write in final if not write.sources and not self.value_of(write).inputs]:
            what += f", and {number(self.value_of(padding[0]).number)} pads the other {len(padding):,}"
        return "copy", what

    def _combine(self, draft: Draft, example: Write, stride: int | None) -> tuple[str, str]:
        if draft.repeats > 1:
            verb, what = self._combining("two values")
            return verb, f"{what}, {draft.repeats:,} times over, {self._example(example)}"
        if len(example.sources) == 1:
            if example.sources[0] == example.target:
                return "update", f"a cell in place, {self._example(example)}"
            return "copy", f"one cell over another, {self._example(example)}"
        a, b = sorted(example.sources, key=lambda slot: (slot < 0, slot))
        if stride is None or len(draft.writes) == 1:
            verb, what = self._combining(
                f"{self.cell(a)} and {self.cell(b)}" if len(draft.writes) == 1 else "two values"
            )
            return verb, f"{what}, {self._example(example)}"
        verb, what = self._combining(f"two cells {stride} apart" if stride > 1 else "two neighbouring cells")
        return (
            verb,
            f"{what}, so {self.cell(a)} and {self.cell(b)} give {number(self.value_of(example).number)} "
            f"in {self.cell(example.target)}",
        )

    def _shuffle(self, draft: Draft, example: Write, stride: int | None) -> tuple[str, str]:
        other = f"the one {counted(stride, 'lane')} away" if stride else "another lane's"
        verb, what = self._combining(f"a register and {other}")
        return verb, f"{what}, with no shared memory, {self._example(example)}"

    def _atomic(self, draft: Draft, example: Write, stride: None) -> tuple[str, str]:
        cells = {write.target for write in draft.writes}
        where = self.cell(example.target) if len(cells) == 1 else f"one of {len(cells)} cells"
        turns = ", one after another" if len(draft.writes) > len(cells) else ""
        return "update", f"{where} atomically{turns}, {self._example(example)}"

    def _store(self, draft: Draft, example: Write, stride: None) -> tuple[str, str]:
        if len(draft.writes) > 1:
            return "write", f"a value to {self._where(example.target)}, {self._example(example)}"
        return (
            "write",
            f"{number(self.value_of(example).number)} to {self.cell(example.target)} in "
            f"{self._where(example.target)}",
        )

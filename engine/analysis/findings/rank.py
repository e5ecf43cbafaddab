"""Hazards ranked, merged and placed in the story: one finding a fault, with causes before consequences."""

import numpy as np

from ...core.comparison import Comparison, judge
from ...core.trace.data import Kind, Shown, Trace
from ...core.trace.hazards import (
    Absorbed,
    Access,
    AnswerNeverStored,
    Cancellation,
    DoesNotFit,
    DroppedInput,
    FunctionOverflow,
    Hazard,
    LostTie,
    Race,
    RepeatedInput,
    SameMemory,
    StrayConstant,
    Wraparound,
    WrongAnswerStored,
    WrongInputs,
    WrongOperation,
)
from ..rounds import barriers_passed
from ..story import Story
from ..struct_arrays import located
from .explanations import explain
from .explanations.races import loses_update, was_lost
from .explanations.wording import Wording
from .finding import Finding
from .slots import slot_of
from .wrong_answer import with_answer

_ORDER = ("host-call", "oob-shared", "oob-global", "barrier-divergence", "race-shared", "race-global",
          "bad-shuffle", "uninit-read", "narrowing", "overflow", "same-value", "wrong-result")  # fmt: skip
_SYMPTOMS = (
    LostTie,
    Cancellation,
    Absorbed,
    StrayConstant,
    WrongInputs,
    WrongOperation,
    AnswerNeverStored,
    WrongAnswerStored,
)
"""Hazards that say only where a wrong answer came from, and are no fault if the answer is right."""


def find(trace: Trace, story: Story, comparison: Comparison) -> tuple[Finding, ...]:
    places = _Places(trace, story)
    findings = [_finding(fault, places) for fault in _faults(trace, comparison)]
    return tuple(with_answer(findings, trace, story, comparison))


def fault_kinds(trace: Trace, comparison: Comparison) -> set[str]:
    """The kinds of what `find` would find. This needs no story."""
    kinds = {hazard.kind for hazard in trace.hazards if _matters(hazard, comparison)}
    return kinds | {"wrong-result"} if comparison.correct is False else kinds


def where_to_look(trace: Trace) -> Shown:
    """The block of the first finding; the very first block if there is none."""
    faults = _faults(trace, judge(trace.result, trace.reference, trace.dtype, trace.depth))
    at = min(faults[0], key=_plainness).at if faults else None
    return Shown(at.launch, at.block) if at else Shown()


def _finding(fault: list[Hazard], places: "_Places") -> Finding:
    hazard = min(fault, key=_plainness)
    blamed, (step, slot), words = _blamed(hazard), places.of(hazard), explain(hazard, places.trace)
    line = blamed.line
    when = "" if step is None or not words.has_moment else _when(places, step)
    sides = [side for side in (hazard.at, hazard.other) if side and side.block == hazard.at.block]
    return Finding(
        kind=hazard.kind,
        line=line,
        headline=words.headline,
        what=" ".join(filter(None, (words.what, when, words.afterwards))),
        advice=words.advice,
        launch=hazard.at.launch,
        block=hazard.at.block,
        threads=tuple(dict.fromkeys(side.thread for side in sides)),
        step=step,
        slot=slot,
        other_lines=tuple(sorted({each for instance in fault for each in _lines(instance)} - {line})),
        count=sum(instance.count for instance in fault),
        timeline=hazard.timeline if isinstance(hazard, Race) else (),
        called_from=blamed.called_from,
        hazard=hazard,
        hazards=tuple(fault),
    )


def _lines(hazard: Hazard) -> set[int]:
    return {side.line for side in (hazard.at, hazard.other) if side}


def _plainness(hazard: Hazard) -> tuple[int, ...]:
    """Of a race's instances, the best to tell is between distant threads, and loses an update."""
    if not isinstance(hazard, Race):
        return ()
    return (
        hazard.same_value,
        -hazard.reach,
        not hazard.lacks,
        not loses_update(hazard),
        not was_lost(hazard),
        not hazard.one_statement,
    )


def _when(places: "_Places", index: int) -> str:
    stride = places.story.steps[index].stride if Wording(places.trace).may_be_a_tree else None
    return f"It first happens in step {index}{f', at stride {stride}' if stride else ''}."


def _matters(hazard: Hazard, comparison: Comparison) -> bool:
    if isinstance(hazard, StrayConstant) and hazard.latent:
        return True
    if isinstance(hazard, SameMemory):  # a helper may well hand its results over under another name
        return comparison.correct is not True
    meant = isinstance(hazard, Wraparound | DoesNotFit) and hazard.may_be_meant
    meant = meant or isinstance(hazard, FunctionOverflow)
    if meant or isinstance(hazard, _SYMPTOMS) or (isinstance(hazard, RepeatedInput) and hazard.scaled):
        return comparison.correct is False
    # Integers wrap exactly, so a total may wrap back; and an infinity may be divided away.
    return not (hazard.kind == "overflow" and comparison.correct)


def _rank(hazard: Hazard) -> tuple[int, int, int]:
    kind = "same-value" if isinstance(hazard, Race) and hazard.same_value else hazard.kind
    symptom = _SYMPTOMS.index(type(hazard)) + 1 if isinstance(hazard, _SYMPTOMS) else 0
    if isinstance(hazard, StrayConstant) and hazard.latent:  # it is not why this answer is wrong
        symptom = len(_SYMPTOMS) + 1
    return _ORDER.index(kind), symptom, hazard.time


def _blamed(hazard: Hazard) -> Access:
    """For a race, the write; unless it is the way of reading that is wrong."""
    if isinstance(hazard, Race) and hazard.lacks == "coherent-read":
        return hazard.at
    sides = [hazard.at, hazard.other] if isinstance(hazard, Race) else [hazard.at]
    return min(sides, key=lambda side: ("write", "atomic", "read", "").index(side.action))


def _faults(trace: Trace, comparison: Comparison) -> list[list[Hazard]]:
    """Hazards that one change would fix, each group with its first instance in front."""
    groups: list[list[Hazard]] = []
    for hazard in sorted((h for h in trace.hazards if _matters(h, comparison)), key=_rank):
        group = next((g for g in groups if any(_same_fault(hazard, known) for known in g)), None)
        if group is None:
            groups.append([hazard])
        elif hazard.kind != "wrong-result":
            group.append(hazard)
    return groups


def _same_fault(a: Hazard, b: Hazard) -> bool:
    if a.kind != b.kind:
        return False
    if isinstance(a, StrayConstant) and a.latent:
        return isinstance(b, StrayConstant)
    if a.kind == "wrong-result":
        return isinstance(a, _SYMPTOMS) or isinstance(a, RepeatedInput) == isinstance(b, RepeatedInput)
    if a.kind.startswith("race"):
        return a.array == b.array and bool(_lines(a) & _lines(b))
    if a.kind.startswith("oob"):
        return a.array == b.array and (a.kind == "oob-shared" or a.at.line == b.at.line)
    return a.array == b.array and (a.kind != "bad-shuffle" or type(a) is type(b) or a.at.line == b.at.line)


class _Places:
    """Finds a hazard's step and cell. All blocks of a launch run much the same steps."""

    def __init__(self, trace: Trace, story: Story) -> None:
        self.trace, self.story = trace, story
        if trace.hazards and len(trace.events):
            self.epoch, self.step_of = barriers_passed(trace.events), np.full(len(trace.events), -1)
            for index, step in enumerate(story.steps):
                self.step_of[step.events] = index

    def of(self, hazard: Hazard) -> tuple[int | None, int | None]:
        events, at, shown = self.trace.events, hazard.at, self.trace.shown
        if at.launch != shown.launch or not len(events):
            return None, None
        cell = hazard.home_cell if isinstance(hazard, DroppedInput) and hazard.home else hazard.cell
        rows = (events.site == at.site) & (self.step_of >= 0)
        on_cell = (events.offset == cell * events.size.astype(int)) | (events.kind == Kind.SHUFFLE)
        clues = [self.epoch == at.barriers, events.thread == at.thread, on_cell]
        if isinstance(hazard, Absorbed):  # a loop's turns differ in nothing else
            clues.append((events.bits[np.maximum([events.left, events.right], 0)] == events.bits).any(axis=0))
        for clue in clues:
            rows = rows & clue if (rows & clue).any() else rows
        step = int(self.step_of[rows.argmax()]) if rows.any() else None
        if at.block != shown.block:
            return step, None
        if (
            slot := slot_of(self.story, *located(self.trace, hazard), is_read=at.action == "read")
        ) is not None:
            return step, slot
        if step is None or not len(own := np.flatnonzero(self.story.steps[step].moves.thread == at.thread)):
            return step, None
        target = int(self.story.steps[step].moves.target[own[0]])
        return step, target if target >= 0 else None

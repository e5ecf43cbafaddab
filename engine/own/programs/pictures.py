"""The launches that were drawn, as reports for the player and for a saved run."""

from dataclasses import replace
from pathlib import Path

from ...core.errors import InputError
from ...core.trace.data import Trace
from ...core.trace.journal import Journal
from .report import ProgramReport

_MOST_TOLD = 5


def traces(journal: Journal) -> dict[int, Trace]:
    """The trace of each launch that was drawn, by the launch's number."""
    found: dict[int, Trace] = {}
    for number, each in journal.pictures:
        found[number] = (
            each
            if isinstance(each, Trace)
            else replace(found[number], hazards=(*found[number].hazards, each))
        )
    return found


def to_save(report: ProgramReport, drawn: dict[int, Trace], chosen: int | None) -> tuple[int, Trace]:
    """The chosen launch, or else the first finding's. It carries what was found of the whole program."""
    wanted = [chosen] if chosen is not None else [*(fault.launch for fault, _ in report.findings), *drawn]
    number = next((each for each in wanted if each in drawn), None)
    if number is None:
        which = "launched no kernel" if chosen is None else f"has no launch {chosen}"
        raise InputError(f"Nothing was saved: the program {which} that can be drawn.")
    words = [f"This is one launch of {Path(report.name).name}. {report.headline}", *report.unfinished]
    words += [
        f"{Path(f.file).name}, line {f.line}: {f.what if f.launch in (number, None) else f.headline}"
        for f, _ in report.findings[:_MOST_TOLD]
    ]
    return number, replace(drawn[number], doubts=tuple(words))

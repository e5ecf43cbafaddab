"""A caption's verb, checked against the instructions that ran, and its names against the source."""

import re
from collections import Counter

import numpy as np

from reduction_lab.engine.analysis.operations import operations_at
from reduction_lab.engine.analysis.steps.layout import lay_out
from reduction_lab.engine.core.trace.data import Kind

SUBJECT = r"(?:Stride \d+: )?(?:[Ee]ach of the [\d,]+ threads|[Tt]hread \d+|.*? each) "
CHOICES = {"max", "min", "keep"}
NEEDS = {  # for a verb, the operations of which one must have run
    "add": {"add"},
    "subtract": {"subtract"},
    "multipl": {"multiply"},
    "square": {"multiply"},
    "divide": {"divide"},
    "swap": {"add"},
}
CELL = r"\w+(?:\[-?\d+(?:, \d+)*\])+(?:\.\w+)?|thread \d+'s register(?: \d+(?=[ ,.]))?(?: in turn \d+)?"
NUMBER = r"-?(?:\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?(?<!,)|inf|NaN)"


def check(report):
    trace, story = report.trace, report.story
    operations = operations_at(trace, lay_out(trace).types)
    slots = {}
    for strip in story.strips:
        for slot in strip.slots:
            slots.setdefault(strip.cell_name(slot), []).append(slot)
    for step in story.steps:
        check_verb(trace, step, operations)
        check_names(report, step, slots)
        check_bank(trace, step)
        assert not re.search(r"times over|\(-?[\d.]+, [\d,.]+\) to|become \(", step.caption), step.caption


def check_verb(trace, step, operations):
    events, rows = trace.events, step.events
    verb = re.match(SUBJECT + r"(\w+)", step.caption)[1]
    working = rows[np.isin(events.kind[rows], (Kind.COMBINE, Kind.ATOMIC))]
    done = {
        operations[key]
        for key in {*zip(events.site[working].tolist(), events.part[working].tolist(), strict=True)}
    }
    for stem, needed in NEEDS.items():
        assert not verb.startswith(stem) or done & needed, step.caption
    if verb.startswith("keep"):
        assert done & CHOICES or (events.kind[rows] == Kind.COMPARE).any(), step.caption
    if verb.startswith("accumulate"):
        loads = rows[events.kind[rows] == Kind.LOAD]
        each = Counter(zip(events.thread[loads].tolist(), events.array[loads].tolist(), strict=True))
        assert max(each.values()) > 1, step.caption
    if verb.startswith("multipl") and (told := re.match(SUBJECT + r"\w+ ([\d,]+) values", step.caption)):
        products = [row for row in working if operations[events.site[row], events.part[row]] == "multiply"]
        assert np.bincount(events.thread[products]).max() >= int(told[1].replace(",", "")) - 1, step.caption


def check_names(report, step, slots):
    """Each cell that is named is drawn, is called so in the source, and gets the value that is stated."""
    for name in re.findall(CELL, step.caption):
        assert name in slots, (name, step.caption)
        array = re.match(r"\w+", name)[0]
        assert array == "thread" or re.search(rf"\b{array}\b", report.trace.source), (name, step.caption)
    stated = re.findall(
        rf"({CELL}) (?:becomes (?:(?:(?!becomes).)+? = )?|gets the )({NUMBER})(?=[,.]? |\.$)", step.caption
    )
    stated += [
        each[::-1] for each in re.findall(rf"(?:give|writes) ({NUMBER}) (?:in|to) ({CELL})", step.caption)
    ]
    for name, text in stated:
        written = [slot for slot in slots[name] if slot in step.moves.target]
        held = [report.story.values[step.cells[slot]].number for slot in written]
        assert np.isclose(
            np.array(held, float), float(text.replace(",", "")), 1e-6, 0, equal_nan=True
        ).any(), step.caption


def check_bank(trace, step):
    told = re.search(r"Threads (\d+) and (\d+) both want bank (\d+) .* a (\d+)-way", step.caption)
    assert bool(told) == (step.bank_conflict_ways > 1) or step.odd_reads, step.caption
    if told:
        first, second, bank, ways = map(int, told.groups())
        events = trace.events
        rows = [row for row in step.events if events.array[row] >= 0 and events.offset[row] // 4 % 32 == bank]
        wanted = [
            {(events.site[row], events.offset[row]) for row in rows if events.thread[row] == thread}
            for thread in (first, second)
        ]
        assert any(a[0] == b[0] and a[1] != b[1] for a in wanted[0] for b in wanted[1]), step.caption
        assert first // 32 == second // 32 and ways == step.bank_conflict_ways

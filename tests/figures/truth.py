"""A reader's check of a picture. It has only the drawing, the payload and the trace's events to go on."""

import math
import re
from collections import Counter, defaultdict

import numpy as np

from reduction_lab.engine.core.trace.data import CONSTANT, Kind
from reduction_lab.engine.figures.block.step_scenes import VIEWS, StepScenes
from reduction_lab.engine.figures.facts import facts
from reduction_lab.engine.figures.payload import PAIRED, PHONE
from reduction_lab.tests.figures import caption_truth

CLAIMS = {
    "count": r"the cell that a value picks",
    "together": r"and what goes with it",
    "several": r"\bappl(y|ies) ",
    "products": r"adds? the products",
    "atomic": r" atomically",
    "add": r"(?<!and )\badds? (?!\S+ to a value)|swaps? and adds? ",
    "max": r"keeps? the large",
    "min": r"keeps? the small",
    "copy": r"\bcop(y|ies) |\bwrites? (?!.*computed)([^ (]+|(?:one|\d+) values?) to ",
}
FUNCTIONS = {
    **{
        name: getattr(np, name)
        for name in ("exp", "exp2", "log", "log2", "sqrt", "tanh", "sin", "cos", "abs")
    },
    **{"rsqrt": lambda x: 1 / np.sqrt(x), "pow": np.power, "max": np.fmax, "min": np.fmin},
    **{"inf": np.float64("inf"), "NaN": np.float64("nan"), "f": np.float64},
}
MOST_SCENES = 4
"""And the last. Drawing is slow, and every step's tooltips are checked."""
CURVE = re.compile(r"M([-\d.]+),([-\d.]+)C\S+ \S+ ([-\d.]+),([-\d.]+)")


_scenes_checked = {}


def check(report):
    """Returns how many results were worked out again, from the scenes and from the tooltips."""
    run = facts(report.story)
    caption_truth.check(report)
    for step in report.story.steps:
        check_counts(report.trace, step.events, step.caption)
        check_working(step.caption, rounding_of(report))
    # Where threads do not race, most schedules give one picture.
    picture = hash(repr([sorted(run["values"]["text"]), [s["caption"] for s in run["steps"]]]))
    if picture not in _scenes_checked:
        _scenes_checked[picture] = check_scenes(report)
    stories = sum(check_members(report.story, i) + check_bins(report, i) for i in range(len(run["steps"])))
    return _scenes_checked[picture], check_tooltips(report, run) + stories


def rounding_of(report):
    return 2e-2 if (report.trace.events.size == 2).any() else 1e-4


def worked_out(text):
    """Arithmetic as a caption or a tooltip has it."""
    text = text.replace("−", "-").replace("×", "*").replace("÷", "/")
    with np.errstate(all="ignore"):
        return float(eval(re.sub(r"(?<![\w.])\d[\d.]*(e[-+]?\d+)?", r"f(\g<0>)", text), dict(FUNCTIONS)))


def assert_gives(text, result, rounding, where):
    """A difference may cancel, and a result too large for its type is infinite."""
    exact, largest = (
        worked_out(text),
        max(map(float, re.findall(r"(?<![\w.])\d[\d.]*(?:e[-+]?\d+)?", text)), default=0),
    )
    if not (math.isfinite(exact) and math.isfinite(result)):
        assert repr(exact) == repr(float(result)) or (math.isinf(result) and abs(exact) > 6e4), where
    else:
        cancels = largest * rounding / 100 * (" - " in text or " − " in text or " + " in text)
        whole = isinstance(result, int) and re.search("[/÷]", text) and result == int(exact)
        assert whole or abs(exact - result) <= rounding * abs(exact) + cancels + 1e-37, where


def check_working(caption, rounding):
    for text, result in re.findall(r" becomes ((?:(?!becomes).)+?) = (\S+?)[.,]?(?: |$)", caption):
        assert_gives(re.sub(r"(?<=\d),(?=\d{3})", "", text), parsed(result), rounding, caption)


def check_members(story, index):
    """The leader is the larger or the smaller, as the caption says, and the others come from its side."""
    step = story.steps[index]
    if "goes with it" not in step.caption or step.kind == "load":
        return 0
    moves, choose = step.moves, np.fmax if "larger" in step.caption else np.fmin
    for members in step.together:
        rows = [np.flatnonzero(moves.target == slot)[0] for slot in members]
        sides = [
            [story.values[value].number if value >= 0 else None for value in column]
            for column in (moves.left_value[rows], moves.right_value[rows], step.cells[members])
        ]
        if None not in sides[0] + sides[1]:
            assert repr(sides[2]) in map(repr, sides[:2]), step.caption
            assert sides[2][0] == choose(sides[0][0], sides[1][0]) or np.isnan([s[0] for s in sides]).any()
    return len(step.together)


def check_bins(report, index):
    """Each input goes to the bin of its value, and each bin's queue is the threads that go there."""
    story = report.story
    step, moves = story.steps[index], story.steps[index].moves
    if step.name != "count" or report.trace.op != "histogram":
        return 0
    for chooser, target in zip(moves.chooser, moves.target, strict=True):
        if min(chooser, target) >= 0:
            bins = story.strip_of(target)
            assert story.values[story.start[chooser]].number == bins.indices[target - bins.first]
    for target, queue in step.queues.items():
        assert sorted(queue) == sorted(moves.thread[moves.target == target])
        assert sorted(moves.turn[moves.target == target]) == list(range(len(queue)))
    if told := re.search(r"longest queue .* with ([\d,]+) turns: threads (\d+)", step.caption):
        longest = max(map(len, step.queues.values()))
        assert count(told[1]) == longest and int(told[2]) in [
            q[0] for q in step.queues.values() if len(q) == longest
        ]
    return len(moves.target)


def claim_of(report, caption):
    """What the caption says is done to the operands, if it says."""
    claim = next((name for name, words in CLAIMS.items() if re.search(words, caption.split(". ")[0])), None)
    if claim != "atomic":
        return None if claim in ("count", "together", "several", "products") else claim
    known = {"sum": "add", "mean": "add", "dot": "add", "max": "max", "min": "min"}
    return None if "That includes" in caption else known.get(report.trace.op)


def parsed(text):
    if text.startswith(("low", "high")):  # padding at an end of its type's range
        return None
    text = text.replace("∞", "inf").replace(",", "")
    return int(text) if text.lstrip("-").isdigit() else None if text in "?×" else float(text)


def assert_follows(claim, operands, result, rounding, where):
    if claim is None or None in (*operands, result) or not operands:
        return 0
    numbers = [number for number in operands if number == number] or operands
    assert claim != "copy" or len(operands) == 1, where
    expected = {"add": sum(operands), "max": max(numbers), "min": min(numbers), "copy": operands[0]}[claim]
    if not (math.isfinite(expected) and math.isfinite(result)):
        assert claim == "add" or str(float(expected)) == str(float(result)) or numbers != operands, where
    elif all(isinstance(number, int) and abs(number) < 2**11 for number in (*operands, result)):
        assert abs(expected - result) <= len(operands) * (rounding > 0.01 and where[0]), where
    elif (expected - result) % 2**32:
        assert abs(expected - result) <= rounding * (sum(map(abs, operands)) + rounding), where
    return 1


def check_scenes(report):
    checked, fractions = 0, any(value.number % 1 for value in report.story.values if value.number)
    for area, views in ((PAIRED, VIEWS), (PHONE, [None])):
        scenes = StepScenes(report, area)
        steps = list(enumerate(report.story.steps))
        for index, step in steps[:MOST_SCENES] + steps[MOST_SCENES:][-1:] if area is PAIRED else steps[1:3]:
            # A formula may have constants, a broadcast is a bus, and a bundle has one arrow for all.
            for view in (
                ()
                if step.formulas or step.broadcast >= 0 or report.story.bundles or step.together.size
                else views
            ):
                for operands, result in arrows_into_cells(scenes.scene(index, view)):
                    where = fractions, view, index, step.caption, operands, result
                    checked += assert_follows(claim_of(report, step.caption), operands, result, 0.1, where)
    return checked


def arrows_into_cells(scene):
    """The numbers at the tails of the arrows into each cell, and its own, unless it says that it has more."""
    texts = {(round(label.x), round(label.y)): label.text for label in scene.labels}
    columns = defaultdict(list)
    for patch in (spot.patch for spot in scene.spots if spot.kind == "cells"):
        for index, (x, y) in enumerate(patch.centres):
            columns[x].append((y, patch.at(index).height, texts.get((round(x), round(y)), "")))

    def cell(x, y, below):
        beside = [each for each in columns[float(x)] if (each[0] > float(y)) == below]
        return x, *min(beside, key=lambda each: abs(each[0] - float(y)) - each[1] / 2)

    arriving = defaultdict(list)
    for ink, data in (path for piece in scene.pieces for path in piece.paths):
        if ink.removeprefix("fine-") in ("read-arrow", "partner-arrow", "stale-arrow", "undrawn-arrow"):
            for x0, y0, x1, y1 in CURVE.findall(data):
                arriving[cell(x1, y1, True)].append("" if "undrawn" in ink else cell(x0, y0, False)[-1])
    return [
        ([parsed(text) for text in tails], parsed(head[-1]))
        for head, tails in arriving.items()
        if head[-1] and all(tails)
    ]


def check_tooltips(report, run):
    """In every cell, numbered or not, and to the last digit."""
    checked, held, texts = 0, list(run["initial"]), run["values"]["text"]
    rounding = rounding_of(report)
    for index, step in enumerate(run["steps"]):
        moves, operands = step["moves"], defaultdict(list)
        unusual = {(row, side): value for row, side, value, _ in step["unusual"]}
        for row, target in enumerate(moves["target"]):
            for side, slot in enumerate((moves["left"][row], moves["right"][row])):
                if slot >= 0 and row not in step["overwritten"]:
                    value = unusual.get((row, side), held[slot])
                    operands[target] += (
                        [] if value is None else [parsed(texts[value]) if value >= 0 else None]
                    )
        for slot, value in zip(step["changed"], step["changedTo"], strict=True):
            held[slot] = value
        for target in operands.keys() - {-1, *step["partial"]}:
            result = parsed(texts[held[target]])
            where = False, index, step["caption"], target, operands[target], result
            if formula := report.story.steps[index].formulas.get(target):
                assert_gives(
                    formula.format(*(f"({x})".replace("nan", "NaN") for x in operands[target])),
                    result,
                    rounding,
                    where,
                )
                checked += 1
            else:
                claim = claim_of(report, step["caption"])
                checked += assert_follows(claim, operands[target], result, rounding, where)
    return checked


def count(text):
    return 1 if text in ("one", "a") else int(text.replace(",", ""))


def threads_in(caption):
    """How many threads the caption's subject names."""
    subject = re.sub(r"^Stride \d+: ", "", caption).lower()
    if found := re.match(r"each of the ([\d,]+) threads|([\d,]+) of the [\d,]+ threads", subject):
        return count(found[1] or found[2])
    if found := re.match(r"threads (\d+) to (\d+)", subject):
        return int(found[2]) - int(found[1]) + 1
    if found := re.match(r"threads (\d+), (\d+), (?:\.\.\. )?(\d+)", subject):
        return (int(found[3]) - int(found[1])) // (int(found[2]) - int(found[1])) + 1
    assert re.match(r"thread \d+ |threads \d+ and \d+ ", subject), caption
    return 2 if subject.startswith("threads") else 1


def is_constant(events, row):
    """Whether this operand is a constant, or was computed from nothing but constants."""
    waiting = [row]
    while waiting:
        if (row := waiting.pop()) == CONSTANT:
            continue
        if row < 0 or events.kind[row] != Kind.COMBINE:
            return False
        waiting += [events.left[row], events.right[row]]
    return True


def check_counts(trace, rows, caption):
    events = trace.events

    def threads_that(*kinds):
        return events.thread[rows[np.isin(events.kind[rows], kinds)]].tolist()

    named, stores = threads_in(caption), rows[events.kind[rows] == Kind.STORE]
    constants = stores[np.array([is_constant(events, row) for row in events.left[stores]], bool)]
    if found := re.search(r" (at most )?(one|[\d,]+) values? from (global|shared) memory", caption):
        inputs = [index for index, array in enumerate(trace.arrays) if array.role == "input"]
        loads = Counter(threads_that(Kind.LOAD))
        if "not drawn" in caption:  # a step's rows leave those out
            loads = Counter(
                events.thread[(events.kind == Kind.LOAD) & np.isin(events.array, inputs)].tolist()
            )
        if found[3] == "global":
            assert named <= len(loads) and count(found[2]) <= max(loads.values()), caption
            if trace.settings.keys() & {"algorithm"}:
                assert (named, count(found[2])) == (len(loads), max(loads.values())), caption
                assert bool(found[1]) == (len(set(loads.values())) > 1), caption
        if "into shared memory" in caption:
            assert named == len(set(events.thread[np.setdiff1d(stores, constants)])), caption
    elif " atomically" in caption:
        assert named <= len(set(threads_that(Kind.ATOMIC))), caption
    elif re.search(r"two (neighbouring )?cells|two values|another value|a register and", caption):
        passing = re.search(r"(One|[\d,]+) more threads? only pass", caption)
        working = set(threads_that(Kind.COMBINE, Kind.COMPARE, *[Kind.STORE] * bool(passing)))
        assert named + (count(passing[1].lower()) if passing else 0) == len(working), caption
    if found := re.search(r"([\d,]+) (?:more )?cells? (?:is|are) padded", caption):
        assert (
            count(found[1]) == np.unique([events.array[constants], events.offset[constants]], axis=1).shape[1]
        ), caption
    if not trace.origin.device:  # a GPU's events are in the model's order, which is not the GPU's
        check_races(trace, rows, caption)


def check_races(trace, rows, caption):
    """By replaying the events: a stale read comes before the write that it is said to miss."""
    events = trace.events
    told = re.search(r"Thread (\d+) reads a stale \S+ from (\w+)\[(\d+)\], missing .*?thread (\d+)", caption)
    if told:
        array = [each.name for each in trace.arrays].index(told[2])
        on_cell = (events.array == array) & (events.offset == int(told[3]) * events.size.astype(int))
        read = np.flatnonzero(on_cell & (events.kind == Kind.LOAD) & (events.thread == int(told[1])))
        written = np.flatnonzero(on_cell & (events.kind != Kind.LOAD) & (events.thread == int(told[4])))
        assert np.intersect1d(read, rows).min() < written.max() and told[1] != told[4], caption
    if found := re.search(r"Of the ([\d,]+) writes, ([\d,]+) (?:is|are) overwritten", caption):
        stores = rows[events.kind[rows] == Kind.STORE].tolist()
        last, reaching = {(events.array[row], events.offset[row]): row for row in stores}, set()
        todo = list(last.values())
        while todo:
            if (row := todo.pop()) >= 0 and row not in reaching:
                reaching.add(row)
                todo += [int(events.left[row]), int(events.right[row])]
        assert (count(found[2]), count(found[1])) == (len(set(stores) - reaching), len(stores)), caption

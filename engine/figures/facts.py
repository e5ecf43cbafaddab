"""What pointing and clicking need, as JSON: every cell's name, value and making, at every step."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..analysis.story import MADE_HERE, MANY, Step, Story
from .block.cells import stride_name, strip_titles
from .canvas.numbers import exact
from .summary.counts import COUNTS


def facts(story: Story) -> dict[str, Any]:
    dtypes, steps, held = ["float64"] * len(story.values), [], story.start
    slot_dtypes = [strip.dtype for strip in story.strips for _ in strip.slots]

    def note(slots: list[int], values: list[int]) -> None:
        for slot, value in zip(slots, values, strict=True):
            if value >= 0:
                dtypes[value] = slot_dtypes[slot]

    note(list(range(len(held))), held.tolist())
    for step in story.steps:
        changed = np.flatnonzero(step.cells != held)
        held, moves = step.cells, step.moves
        note([read.slot for read in step.odd_reads], [read.value for read in step.odd_reads])
        note(changed.tolist(), held[changed].tolist())
        steps.append(
            {
                "name": stride_name(step) or step.name,
                "stride": step.stride,
                "line": step.line,
                "caption": step.caption,
                "barrier": step.barrier,
                "operation": step.operation,
                "counts": [int(count.of_step(step)) for count in COUNTS],
                "active": step.active.tolist(),
                "changed": changed.tolist(),
                "changedTo": held[changed].tolist(),
                "moves": {
                    name: getattr(moves, name).tolist() for name in ("thread", "left", "right", "target")
                },
                "overwritten": np.flatnonzero(~moves.kept).tolist(),
                "unusual": _unusual(step),
                "partial": step.partial.tolist(),
                "formulas": _formulas(step),
                "choosers": moves.chooser.tolist() if (moves.chooser >= 0).any() else None,
            }
        )
    strips = [
        {
            "name": strip.name,
            "title": strip_titles(strip)[0],
            "role": strip.role,
            "space": strip.space,
            "first": strip.first,
            "length": int(strip.length),
            "perThread": strip.per_thread,
            "rowLength": strip.row_length,
            "shape": list(strip.indexing.shape),
            "between": strip.indexing.between,
            "indices": strip.indices.tolist(),
            "banks": strip.banks.tolist() if strip.space == "shared" else None,
            "sectors": strip.sectors.tolist() if strip.space == "global" else None,
        }
        for strip in story.strips
    ]
    spelled = lru_cache(maxsize=None, typed=True)(exact)
    values = {
        "text": [spelled(value.number, dtype) for value, dtype in zip(story.values, dtypes, strict=True)],
        "parts": [list(value.parts) for value in story.values],
        # Of the inputs that are not drawn, -1 says that their number is not known.
        "drawn": [value.inputs - value.undrawn if value.inputs < MANY else -1 for value in story.values],
        "undrawn": {
            i: v.undrawn if v.undrawn < MANY else -1 for i, v in enumerate(story.values) if v.undrawn
        },
        "padding": [index for index, value in enumerate(story.values) if value.padding],
    }
    return {"strips": strips, "values": values, "initial": story.start.tolist(), "steps": steps}


def _formulas(step: Step) -> dict[str, list[int]]:
    """Each formula once, with the slots that it made."""
    slots: dict[str, list[int]] = {}
    for slot, formula in step.formulas.items():
        slots.setdefault(formula, []).append(slot)
    return slots


def _unusual(step: Step) -> list[list[Any]]:
    """The operands that are not what their cells held before the step: move, side, value, and why.

    The value is None where the step had put it there itself.
    """
    moves, unusual = step.moves, []
    odd = {(read.thread, read.slot, read.value): read for read in step.odd_reads}
    if not odd and MADE_HERE not in moves.left_value and MADE_HERE not in moves.right_value:
        return []
    for side, columns in enumerate(((moves.left, moves.left_value), (moves.right, moves.right_value))):
        for row, key in enumerate(
            zip(*(column.tolist() for column in (moves.thread, *columns)), strict=True)
        ):
            if read := odd.get(key):
                unusual.append([row, side, read.value, [read.kind, read.writer, read.step]])
            elif key[2] == MADE_HERE:
                unusual.append([row, side, None, None])
    return unusual

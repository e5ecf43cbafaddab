"""What must hold of a trace from a file, beyond its types, before analysis may trust it."""

import re
from dataclasses import astuple, fields

import numpy as np

from ..number_types import NAMED, TYPES, number_type
from ..problems import problems
from ..problems.reference import Result
from .codec import Mismatch
from .data import GARBAGE, HEAD, Events, Kind, Trace
from .hazards import Access

MOST_THREADS = 1024
MOST_PASSES = 64
MOST_ARRAYS = 1024
MOST_HAZARDS = 10_000
MOST_LABEL = 300
MOST_SOURCE = 2**20


def validate(trace: Trace) -> None:
    _labels(trace)
    _sizes(trace)
    _results(trace)
    _events(trace)
    _hazards(trace)


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Mismatch(otherwise)


def _labels(trace: Trace) -> None:
    settings = [str(word) for pair in trace.settings.items() for word in pair]
    labels = [trace.title, trace.origin.device, *settings, *(a.name + a.parameter for a in trace.arrays)]
    labels += [name for each in trace.struct_arrays for name in each.fields]
    _require(len(settings) <= 128 and max(map(len, labels)) <= MOST_LABEL, "a title or a name is too long")
    _require(len(trace.source) <= MOST_SOURCE, "the kernel's source is too long")
    _require(re.fullmatch(r"\d{4}-\d\d-\d\d", trace.origin.date), "origin/date is not a date")
    _require(trace.origin.kind != "gpu" or trace.origin.device, "origin/device does not name the GPU")
    _require(trace.op in (None, "reference", *problems()), "op is not an operation")
    dtypes = [trace.dtype, *(array.dtype for array in trace.arrays if array.dtype)]
    _require(set(dtypes) <= NAMED.keys(), "a dtype is not a type of numbers")


def _sizes(trace: Trace) -> None:
    _require(0 < len(trace.passes) <= MOST_PASSES, f"it must have 1 to {MOST_PASSES} passes")
    for each in trace.passes:
        _require(min(each.grid) > 0 and each.blocks < 2**63, "a pass has an impossible grid")
        _require(min(each.block) > 0 and each.threads <= MOST_THREADS, "a pass has an impossible block")
    for head in (trace.inputs, *(each.partials for each in trace.passes)):
        plain = head.ndim == 1 and head.dtype.name in NAMED
        _require(plain and len(head) <= HEAD, f"inputs and partials must be rows of up to {HEAD} numbers")
    counts = [trace.n, trace.depth, trace.shared_needed, trace.reference.non_finite]
    counts += [count for each in trace.passes for count in (each.outputs, each.shared_bytes)]
    counts += [array.nbytes for array in trace.arrays]
    counts += astuple(trace.totals)[1:] if trace.totals else ()
    _require(all(0 <= count < 2**63 for count in counts), "a size or a count is out of range")
    _require(all(len(array.shape) <= 32 for array in trace.arrays), "an array has too many dimensions")
    _require(len(trace.arrays) <= MOST_ARRAYS, "it has too many arrays")
    _require(all(each.field_bytes in (4, 8) for each in trace.struct_arrays), "a struct has an odd size")
    _require(_in_grid(trace, trace.shown.launch, trace.shown.block), "the shown block is not in its grid")


def _in_grid(trace: Trace, launch: int, block: int) -> bool:
    return 0 <= launch < len(trace.passes) and 0 <= block < trace.passes[launch].blocks


def _last_line(trace: Trace) -> int:
    return trace.source.count("\n") + 1


def _results(trace: Trace) -> None:
    results: list[Result] = [trace.result, trace.reference.expected]
    if gpu := trace.gpu:
        results += [gpu.recorded_result, gpu.model_result, *(result for result, _ in gpu.histogram)]
        _require(all(0 < runs < 2**31 for _, runs in gpu.histogram), "the histogram has an impossible count")
        if agreement := gpu.agreement:
            _require(0 <= agreement.differing <= agreement.compared, "gpu/agreement has impossible counts")
    _require(() not in results, "a result is an empty list")
    expected, bounds = trace.reference.expected, (trace.reference.magnitudes, trace.reference.slack)
    shape = (len(expected) if isinstance(expected, tuple) else 1,)
    _require(
        all(x is None or x.shape == shape for x in bounds), "the reference's bounds do not fit its values"
    )
    _require(all(each.values.ndim == 1 for each in trace.outputs), "an output is not a row of numbers")
    lines = range(_last_line(trace) + 1)
    _require(
        all(each.line in lines for each in trace.wrong_values), "a wrong value is on no line of the source"
    )
    _require(all(each.line in lines for each in trace.passes), "a launch is on no line of the source")
    _require(not trace.reference.magnitude < 0, "reference/magnitude is negative")


def _events(trace: Trace) -> None:
    events = trace.events
    for field in fields(Events):
        column = getattr(events, field.name)
        allowed = {"bits": ("unsigned",), "constant": ("float",)}.get(field.name, ("signed", "unsigned"))
        _require(
            column.ndim == 1 and column.shape == events.kind.shape, "the events' columns differ in length"
        )
        _require(
            column.dtype.name in NAMED and number_type(column.dtype).kind in allowed,
            f"events/{field.name} has the wrong type",
        )
    _require(events.bits.itemsize == 8, "events/bits has the wrong type")

    ranges = {
        "kind": (0, max(Kind)),
        "thread": (0, trace.passes[trace.shown.launch].threads - 1),
        "site": (0, 2**24),
        "part": (0, 127),
        "line": (0, _last_line(trace)),
        "array": (-1, len(trace.arrays) - 1),
        "type": (0, len(TYPES) - 1),
    }
    for name, (least, most) in ranges.items():
        column = getattr(events, name)
        _require(((least <= column) & (column <= most)).all(), f"events/{name} has a value out of range")
    rows = np.arange(len(events))
    for operand in (events.left, events.right, events.chooser):
        _require(
            ((operand >= GARBAGE) & (operand < rows)).all(), "an event is made from one that comes after it"
        )


def _hazards(trace: Trace) -> None:
    def happened(access: Access | None) -> bool:
        return access is None or (
            _in_grid(trace, access.launch, access.block)
            and 0 <= access.thread < trace.passes[access.launch].threads
            and all(0 <= line <= lines for line in (access.line, *access.called_from))
        )

    lines = _last_line(trace)
    _require(len(trace.hazards) <= MOST_HAZARDS, "it has too many hazards")
    for hazard in trace.hazards:
        _require(
            happened(hazard.at) and happened(hazard.other), "a hazard is in no thread or line of the run"
        )
        _require(
            len(hazard.array) <= MOST_LABEL and hazard.count >= 0, "a hazard has an impossible name or count"
        )

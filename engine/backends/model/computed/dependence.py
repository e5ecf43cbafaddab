"""Which inputs the outputs are made of. It can always be said, whatever the arithmetic is."""

from collections.abc import Iterator

import numpy as np

from ....analysis.words import listed
from ....core.geometry import show
from ....core.plan import Buffer
from ..tape.nodes import GARBAGE, Tape
from .expressions import Affine
from .fitting import Points, fit, some_of, value_at
from .outputs import Context, OutputLayout, layouts
from .sentence import Sentence, cells, said_of

_FAR = np.iinfo(np.int32).max


def _inputs(context: Context) -> list[Buffer]:
    return [buffer for buffer in context.plan.buffers if buffer.name in context.recording.tape.inputs]


def _bounds(tape: Tape, buffer: Buffer) -> np.ndarray:
    """For each node and each axis of one input: the lowest index that goes into it, and minus the highest."""
    along = np.stack(np.unravel_index(np.arange(buffer.size), buffer.shape), axis=1)
    bounds = np.full((tape.size, 2 * len(buffer.shape)), _FAR, np.int32)
    bounds[tape.inputs[buffer.name]] = np.hstack([along, -along])
    for step in tape.steps:
        if step.issue:
            bounds[step.nodes] = bounds[tape.operands_of(step)].min(axis=0)
    return bounds


def _bound(values: np.ndarray, points: Points, length: int, is_lower: bool) -> Affine:
    """A lower or an upper bound that holds for every output, and follows the output's index if it can."""
    if affine := fit(values, points, length):
        beyond = values - value_at(affine, points, len(values))
        if (beyond >= 0).all() if is_lower else (beyond <= 0).all():
            return affine
    return Affine(int(values.min() if is_lower else values.max()))


def _ranges(
    layout: OutputLayout, buffer: Buffer, bounds: np.ndarray, words: Sentence, is_fixed: bool
) -> tuple[str, int]:
    """The part of one input that each output lies within, and how many of its bounds follow the index.

    They follow it only if the addresses are fixed, since a pattern in those that the data chose would be
    chance.
    """
    own = bounds[layout.nodes]
    uses = layout.written & (own[:, 0] != _FAR)
    if not uses.any():
        return "", 0
    own, points, indices, moving = own[uses], some_of(layout.points, uses) if is_fixed else {}, [], 0
    for axis, length in enumerate(buffer.shape):
        low = _bound(own[:, axis], points, length, True)
        high = _bound(-own[:, len(buffer.shape) + axis], points, length, False)
        indices.append(words.numbers.affine(low).text if low == high else words.span(low, high.shifted(1)))
        moving += bool(low.steps) + bool(high.steps)
    return f"{buffer.name}[{', '.join(indices)}]", moving


def made_of(context: Context, node: int) -> str:
    tape, parts = context.recording.tape, []
    sources = tape.sources([np.array([node])])
    for buffer in _inputs(context):
        if (own := sources[tape.inputs[buffer.name]]).any():
            whole = f"all {buffer.size:,} values of `{buffer.name}`" if own.all() and buffer.size > 1 else ""
            parts.append(whole or cells(buffer.name, own.reshape(buffer.shape))[0].rstrip(","))
    return listed(parts + (["memory that nothing has written"] if sources[GARBAGE] else [])) or "no input"


def dependence(context: Context, buffer: Buffer, words: Sentence) -> list[str]:
    """For an output that has no formula."""
    tape, contents = context.recording.tape, context.recording.arrays[buffer.name]
    written = np.flatnonzero(contents.written)
    if tape.steering and not contents.nodes[written].any():
        deciding = tape.sources(nodes for _, nodes in tape.steering)
        names = [f"`{each.name}`" for each in _inputs(context) if deciding[tape.inputs[each.name]].any()]
        return [
            f"What it writes to `{buffer.name}` can depend on {listed(names) or 'memory'} only through its "
            "branches."
        ]
    with_data = written[contents.nodes[written] != 0]
    example = int((with_data if len(with_data) else written)[len(with_data) // 2])
    index = ", ".join(map(str, np.unravel_index(example, buffer.shape)))
    example_sentence = f"{buffer.name}[{index}] is made of {made_of(context, contents.nodes[example])}."
    if len(written) == 1:
        return [example_sentence]
    bounds = {each.name: _bounds(tape, each) for each in _inputs(context)}
    options = [
        (
            layout,
            [
                _ranges(layout, each, bounds[each.name], words, not tape.chooses_addresses)
                for each in _inputs(context)
            ],
        )
        for layout in layouts(context, buffer)
    ]
    layout, ranges = max(options, key=lambda option: sum(moving for _, moving in option[1]))
    parts = [text for text, _ in ranges if text]
    if tape.sources([contents.nodes[written]])[GARBAGE]:
        parts.append("memory that nothing has written")
    if not parts:
        return [f"What it writes to `{buffer.name}` is made of no input."]
    said = [f"{layout.cell} is made of nothing but {listed(parts)}."]
    if layout.is_reshaped:
        said.append(f"Here `{buffer.name}` is indexed as {show(layout.shape)}.")
    return said if any(moving for _, moving in ranges) else [*said, f"For example, {example_sentence}"]


def unused(context: Context, outputs: list[Buffer]) -> Iterator[str]:
    """Sentences on the inputs that are never read, or that are read and then reach no output."""
    tape, arrays = context.recording.tape, context.recording.arrays
    results = [arrays[each.name].nodes[arrays[each.name].written] for each in outputs]
    reached = tape.sources([*results, *(nodes for _, nodes in tape.steering)])
    for buffer in context.plan.inputs:
        read = arrays[buffer.name].read if buffer.name in arrays else np.zeros(buffer.size, bool)
        if not read.all():
            yield said_of(buffer.name, ~read.reshape(buffer.shape), "is never read", "are never read")
        if read.any() and (lost := read & ~reached[tape.inputs[buffer.name]]).any():
            yield said_of(
                buffer.name,
                lost.reshape(buffer.shape),
                "is read, but reaches no output",
                "are read, but reach no output",
            )

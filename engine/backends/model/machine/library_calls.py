"""A function of the math library is one node, made of its arguments, however many instructions it takes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ....core.number_types import number_type, sized
from ....core.ptx.arithmetic import PRODUCT
from ....core.ptx.library import LibraryCall, library_calls
from ....core.ptx.program import TYPE_BYTES
from ....core.trace.data import Kind
from .batch import Batch, Lanes
from .events import EventOperands
from .graph import Tick
from .operands import Action, Decoder, bits_of, edges, spread


def with_call(decoder: Decoder, action: Action) -> Action:
    """The action, and then the node, if the instruction gives a function's result."""
    call, target = (
        library_calls(decoder.program).get(decoder.instruction.site),
        decoder.instruction.operands[0],
    )
    if not call or call.fused or not decoder.is_data(target):
        return action
    apply, write_tags = applier(decoder, call), decoder.tag_writer(target)
    read = decoder.reader(target, _argument_type(call))

    def run(batch: Batch, lanes: Lanes) -> None:
        action(batch, lanes)
        write_tags(batch, lanes, apply(batch, lanes, read(batch, lanes)))

    return run


def _argument_type(call: LibraryCall) -> np.dtype:
    return sized("float", TYPE_BYTES[call.arguments[0].type]).dtype


def applier(decoder: Decoder, call: LibraryCall) -> Callable[[Batch, Lanes, np.ndarray], np.ndarray]:
    dtype = _argument_type(call)
    reads = [(decoder.tag_reader(each, dtype), decoder.reader(each, dtype)) for each in call.arguments]
    instruction = replace(decoder.instruction, modifiers=(number_type(dtype).ptx,))

    def apply(batch: Batch, lanes: Lanes, result: np.ndarray) -> np.ndarray:
        tags = [edges(read_tags(batch, lanes), lanes) for read_tags, _ in reads]
        values, result = [spread(read(batch, lanes), lanes) for _, read in reads], spread(result, lanes)
        kind, right = (Kind.COMBINE, tags[1]) if tags[1:] else (Kind.CONVERT, None)
        tick = Tick(kind, instruction, batch.place, lanes.ids, tags[0], right, bits_of(result))
        nodes = batch.emit(tick, PRODUCT * call.fused, told=EventOperands(tags, values))
        batch.watcher.applied(call.name, nodes, values[0], result)
        return nodes

    return apply

"""The words for each hazard: what happened, to which thread and cell, why it is wrong, and what to change."""

from collections.abc import Callable
from typing import Any

from ....core.trace import hazards
from ....core.trace.data import Trace
from ...words import capitalised
from . import dropped, launch, memory, numbers, races, waiting, wrong_result
from .in_triton import in_triton
from .wording import Wording, Words

_EXPLAIN: dict[type, Callable[[Any, Wording], Words]] = {
    hazards.Race: races.race,
    hazards.OutOfBounds: memory.out_of_bounds,
    hazards.StrayIndex: memory.stray_index,
    hazards.SameMemory: memory.same_memory,
    hazards.MismatchedType: launch.mismatched_type,
    hazards.NotResetByAutotuner: launch.not_reset_by_autotuner,
    hazards.EmptyGrid: launch.empty_grid,
    hazards.UnwrittenRead: memory.unwritten_read,
    hazards.UnsetVariable: memory.unset_variable,
    hazards.DivergentBarrier: waiting.divergent_barrier,
    hazards.LanesNeverCome: waiting.lanes_never_come,
    hazards.MaskOmitsLane: waiting.mask_omits_lane,
    hazards.AbsentLane: waiting.absent_lane,
    hazards.Narrowing: numbers.narrowing,
    hazards.FloatOverflow: numbers.float_overflow,
    hazards.FunctionOverflow: numbers.function_overflow,
    hazards.Wraparound: numbers.wraparound,
    hazards.DoesNotFit: numbers.does_not_fit,
    hazards.DroppedInput: dropped.dropped_input,
    hazards.RepeatedInput: wrong_result.repeated_input,
    hazards.StrayConstant: wrong_result.stray_constant,
    hazards.EndsAtStart: wrong_result.ends_at_start,
    hazards.WrongInputs: wrong_result.wrong_inputs,
    hazards.WrongOperation: wrong_result.wrong_operation,
    hazards.LostTie: wrong_result.lost_tie,
    hazards.Absorbed: numbers.absorbed,
    hazards.Cancellation: numbers.cancellation,
    hazards.AnswerNeverStored: wrong_result.answer_never_stored,
    hazards.WrongAnswerStored: wrong_result.wrong_answer_stored,
}


def explain(hazard: hazards.Hazard, trace: Trace) -> Words:
    tell = Wording(trace)
    words = _EXPLAIN[type(hazard)](hazard, tell)
    words = in_triton(hazard, tell, words) if tell.hides_threads else words
    return words._replace(what=capitalised(words.what))

"""Which edits each hazard calls for. This runs in the worker, since it parses the user's text."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ....compiler.languages import code_of
from ....compiler.paste.repair import Paste
from ....compiler.syntax.changes import applied
from ....compiler.syntax.code import Code
from ....core.trace import hazards
from . import (
    atomics,
    barriers,
    between_blocks,
    branches,
    formulas,
    guards,
    identities,
    launch,
    masks,
    mutations,
    trees,
    types,
)
from .edit import Edit, Symptoms
from .scene import EditContext
from .triton import triton_edits

Proposer = Callable[[EditContext, Any], Iterator[Edit]]

_MUTATIONS: tuple[Proposer, ...] = (mutations.right_bound, mutations.right_index)
_ANSWER: tuple[Proposer, ...] = (
    trees.any_width, trees.accumulate, trees.store_the_result, identities.right_identity,
    identities.start_from_identity, identities.start_variable,
    atomics.right_atomic, formulas.break_ties, formulas.shift_the_data,
    formulas.rescale, trees.missing_step, types.keep_precision, launch.right_start,
    *_MUTATIONS,
)  # fmt: skip
_LANES: tuple[Proposer, ...] = (
    branches.even_out,
    branches.stay_to_the_end,
    masks.full_mask,
    masks.skip_absent_lanes,
)
_PROPOSERS: dict[type, tuple[Proposer, ...]] = {
    hazards.Race: (
        barriers.call_the_barrier, barriers.add_barrier,
        barriers.split_read_from_write, atomics.make_atomic, atomics.start_on_the_host,
        guards.one_thread_stores, between_blocks.widen_scope, between_blocks.add_fence,
        between_blocks.grid_barrier, launch.separate_passes, *_MUTATIONS,
    ),
    hazards.OutOfBounds: (launch.more_shared_memory, guards.guard_access, *_MUTATIONS),
    hazards.UnwrittenRead: (
        identities.fill_tail, identities.start_shared, branches.stay_to_the_end, guards.guard_read,
        identities.start_variable, *_MUTATIONS,
    ),
    hazards.UnsetVariable: (identities.start_variable,),
    hazards.DivergentBarrier: (branches.even_out, branches.stay_to_the_end),
    hazards.LanesNeverCome: _LANES,
    hazards.MaskOmitsLane: _LANES,
    hazards.AbsentLane: _LANES,
    hazards.Narrowing: (types.widen,),
    hazards.FloatOverflow: (types.widen,),
    hazards.Wraparound: (types.widen,),
    hazards.DoesNotFit: (types.widen,),
    hazards.Absorbed: (types.widen,),
    hazards.DroppedInput: (launch.more_blocks, trees.loop_over_inputs, *_ANSWER),
    hazards.RepeatedInput: (guards.one_thread_stores, *_ANSWER),
}  # fmt: skip
_MOST_HAZARDS = 4
_MOST_EDITS = 60


def propose(paste: Paste, symptoms: Symptoms) -> list[Edit]:
    if paste.language == "triton":
        return _likeliest(paste.text, triton_edits(paste.text, symptoms), symptoms)
    code = code_of(paste, symptoms.kernel, min((fault[0].at.line for fault in symptoms.faults), default=0))
    return edits_for(code, symptoms) if code and code.kernel else []


def edits_for(code: Code, symptoms: Symptoms) -> list[Edit]:
    """All edits, the likeliest first. A later fault may follow from the first, so its edits cost more."""
    scene, edits = EditContext(code, symptoms), []
    for number, fault in enumerate(symptoms.faults):
        follows = number and fault[0].kind == "wrong-result"
        for rank, hazard in enumerate(fault[:_MOST_HAZARDS]):
            for proposer in _PROPOSERS.get(type(hazard), _ANSWER):
                extra = 0.6 * number + (1.5 if follows else 0) + 0.1 * rank
                edits += [replace(e, cost=e.cost + extra, fault=number) for e in proposer(scene, hazard)]
    return _likeliest(code.text, edits, symptoms)


def _likeliest(text: str, edits: list[Edit], symptoms: Symptoms) -> list[Edit]:
    distinct: dict[tuple[str, str], Edit] = {(text, "{}"): Edit("", "", 0, ())}
    for edit in sorted(edits, key=lambda edit: edit.cost):
        if symptoms.op or not edit.guess:
            distinct.setdefault((applied(text, edit.changes), str(edit.settings)), edit)
        if len(distinct) > _MOST_EDITS:
            break
    return list(distinct.values())[1:]

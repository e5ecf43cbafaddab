"""The words for barriers and shuffles at which the threads do not all meet."""

from ....core.geometry import WARP
from ....core.trace.hazards import AbsentLane, Access, DivergentBarrier, LanesNeverCome, MaskOmitsLane
from .wording import Wording, Words


def divergent_barrier(hazard: DivergentBarrier, tell: Wording) -> Words:
    does = (
        "has skipped it and left the kernel"
        if hazard.other_exited
        else f"waits at another, on line {hazard.other.line}"
    )
    what = (
        f"Only {hazard.arrived} of {hazard.threads} threads reach this barrier: {tell.who(hazard.at)} waits "
        f"here, while {tell.who(hazard.other, hazard.at)} {does}. "
        "CUDA leaves that undefined: the block may hang, or go on before its cells are ready."
    )
    advice = (
        f"Move {tell.spelling['barrier']} out of any branch or loop whose condition differs between "
        "threads. Keep only the work under the condition."
    )
    return Words("Only some threads reach the barrier", what, advice)


def _lane(access: Access, tell: Wording) -> str:
    return f"{tell.who(access)} (lane {access.thread % WARP})"


def absent_lane(hazard: AbsentLane, tell: Wording) -> Words:
    effect = "goes into the result" if hazard.reaches_output else "decides a branch or an address"
    return Words(
        "A value from an absent lane",
        f"{_lane(hazard.at, tell)} takes a value from lane {hazard.lane}, which takes no part in the "
        f"shuffle. That value is undefined, and it {effect}.",
        f"Let all 32 lanes shuffle, with {tell.identity} in those that have no input, or ignore "
        "values from lanes that are not there.",
    )


def mask_omits_lane(hazard: MaskOmitsLane, tell: Wording) -> Words:
    return Words(
        "The mask leaves out a lane",
        f"{_lane(hazard.at, tell)} takes part, but the mask {hazard.mask:#x} does not name it, which CUDA "
        "leaves undefined.",
        "Name every lane that takes part: 0xffffffff for a whole warp.",
    )


def lanes_never_come(hazard: LanesNeverCome, tell: Wording) -> Words:
    return Words(
        "The mask names lanes that never come",
        f"{_lane(hazard.at, tell)} waits for the lanes in the mask {hazard.mask:#x}, but {hazard.missing} of "
        "them never come here, so the warp may hang.",
        "Move this out of the branch, so that all lanes named reach it, or name only those that do.",
    )

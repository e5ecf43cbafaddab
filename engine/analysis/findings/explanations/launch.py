"""The words for a launch that is wrong before the kernel starts."""

from ....core.trace.hazards import EmptyGrid, MismatchedType, NotResetByAutotuner
from .wording import Wording, Words


def mismatched_type(hazard: MismatchedType, tell: Wording) -> Words:
    return Words(
        "The host passes another type than the kernel takes",
        f"This launch passes {hazard.passed} data for {hazard.array}, which the kernel declares as "
        f"{hazard.declared}. Nothing converts it, so the kernel reads those bytes as other numbers.",
        f"Make the host's data {hazard.declared}, or declare {hazard.array} as {hazard.passed}.",
        has_moment=False,
    )


def empty_grid(hazard: EmptyGrid, tell: Wording) -> Words:
    return Words(
        "The launch has no blocks",
        "The number of blocks on this line works out to 0, so the launch fails and the kernel never runs. "
        "The run that is shown has enough blocks to cover the input.",
        "Round the division up, as in (n + threads - 1) / threads.",
        has_moment=False,
    )


def not_reset_by_autotuner(hazard: NotResetByAutotuner, tell: Wording) -> Words:
    return Words(
        "The autotuner adds to the output many times",
        f"The kernel adds to {hazard.array}. To time each configuration, the autotuner runs it many times on "
        f"the real {hazard.array}, so the first call for each key returns the total of all those runs. The "
        "run that is shown is a single one.",
        f'Give @triton.autotune reset_to_zero=["{hazard.array}"]. If {hazard.array} does not start at zero, '
        "use restore_value instead.",
        has_moment=False,
    )

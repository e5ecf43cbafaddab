"""The words for a launch that is wrong before the kernel starts."""

from ....core.trace.hazards import EmptyGrid, MismatchedType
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

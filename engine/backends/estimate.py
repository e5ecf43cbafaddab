"""Estimate a plan's time on an H100, with no GPU."""

from ..analysis.limits.card import h100
from ..analysis.limits.estimate import Estimate, estimate_from
from ..core.plan import Plan
from .model.sampling import SECONDS, sample


def estimate(plan: Plan, seconds: float = SECONDS) -> Estimate:
    """The plan may be of any size. `seconds` limits the processor time that its sample may take."""
    return estimate_from(sample(plan, seconds), h100())

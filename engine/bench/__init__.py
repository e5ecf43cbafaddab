"""Measured speed: on this machine's GPU, or else from a labelled recording. The model is never timed."""

from ..analysis.timings.results import Case, Measurement, Results, Timed
from .suite import benchmark, recording, time_of

__all__ = ["Case", "Measurement", "Results", "Timed", "benchmark", "recording", "time_of"]

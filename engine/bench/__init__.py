"""Measured speed: on this machine's GPU, or else from a labelled recording. The model is never timed."""

from ..analysis.timings.results import BenchmarkCase, BenchmarkResults, Measurement, Timed
from .suite import benchmark, recording, time_of

__all__ = ["BenchmarkCase", "Measurement", "BenchmarkResults", "Timed", "benchmark", "recording", "time_of"]

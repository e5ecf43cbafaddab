"""What comes back from a GPU, before it is joined with the model's run into a trace."""

from dataclasses import dataclass

import numpy as np

from ..problems.reference import Reference, Result
from .answer import Output


@dataclass(frozen=True, eq=False)
class DeviceLog:
    """The shown block's records, ordered by thread and then by time: a row a record.

    A load or store logs each element that it moves, numbered by `part`. An atomic logs the value that it
    found as part 0 and its operand as part 1. A shuffle logs the value received, and arithmetic
    on data (`ptx.arithmetic.logged_sites`) its result.
    """

    thread: np.ndarray
    site: np.ndarray
    part: np.ndarray
    address: np.ndarray
    """As the device saw it, of the element itself; 0 where there is none."""
    bits: np.ndarray
    """uint64, with the value in its low bytes."""


@dataclass(frozen=True, eq=False)
class DeviceRun:
    device: str
    reference: Reference
    inputs: np.ndarray
    """The first `HEAD` values of the first input."""
    error: str = ""
    """The CUDA error's name and text, or that the kernel hung. The fields below are then empty."""
    result: Result = None
    """From the untouched kernel."""
    partials: tuple[np.ndarray, ...] = ()
    """For each launch, the first `HEAD` cells of `Launch.partials` just after it."""
    recorded_result: Result = None
    log: DeviceLog | None = None
    answers: tuple[Result, ...] = ()
    """One for each repeat, every one from freshly set buffers."""
    outputs: tuple[Output, ...] = ()

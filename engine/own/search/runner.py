"""Runs a call on the CPU model with no checks, to see which cells it touches."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...backends import model
from ...backends.model.probe import Probe, probe
from ...core.data.patterns import Pattern
from ..call.call import Call
from ..call.make_plan import make_plan

SAMPLE_WORK = 1 << 24
_SAMPLE_ROOM = 1 << 15
_A_MOMENT = 0.05


class Runner:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def run(
        self,
        call: Call,
        work: int | None = None,
        sample: np.ndarray | None = None,
        fences: Mapping[str, int] | None = None,
    ) -> Probe:
        bare = replace(call, claim=None, others=(), passes=None, reference=None, expect="")
        too_large = sample is None and call.n > model.MAX_ELEMENTS
        found = probe(make_plan(bare), _A_MOMENT if too_large else self.seconds, work, sample, fences)
        if found.out_of_time and work is None:  # so that a long loop costs the limit once, not once per trial
            self.seconds = _A_MOMENT
        return found

    def sample(
        self,
        call: Call,
        blocks: np.ndarray,
        fences: Mapping[str, int] | None = None,
        work: int = SAMPLE_WORK,
    ) -> Probe:
        """Accesses outside an array are noted too, so a pointer needs only some room for this."""
        pointers = () if call.kernel.arrays_carry_shape else call.arrays
        call = call.with_shapes(dict.fromkeys(pointers, (_SAMPLE_ROOM,)))
        data = call.data if isinstance(call.data, Pattern) else Pattern("digits")
        return self.run(replace(call, data=data), work, blocks, fences)

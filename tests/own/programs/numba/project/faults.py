"""Faults that only the model tells, and a call that it lacks."""

import numpy as np
from numba import cuda
from sums import no_barrier, unguarded


def test_what_is_lacking_fails_its_test_alone():
    cuda.device_array(4).get_ipc_handle()


def test_race():
    no_barrier[1, 64](np.arange(64.0), np.zeros(64))


def test_overruns_in_inlined_helpers():
    unguarded[1, 8](np.ones(4), np.zeros(4))


def test_counting_references_is_not_lacking(monkeypatch):
    monkeypatch.setattr(cuda.config, "CUDA_ENABLE_NRT", True, raising=False)

    @cuda.jit
    def whole(values, out):
        out[0] = values[1:].sum()

    out = np.zeros(1)
    whole[1, 1](np.arange(5.0), out)
    assert out[0] == 10 and "NRT_incref" in whole.inspect_asm(whole.signatures[0])

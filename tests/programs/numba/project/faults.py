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

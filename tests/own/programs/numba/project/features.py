"""What scripts use. All of it passes on a GPU, and under `exec` with no finding."""

import ctypes
import mmap
import platform
import sys
import threading

import numpy as np
import pytest
from numba import cuda, float32, vectorize
from sums import total

VALUES = np.arange(1.0, 25.0)
WEIGHTS = np.array([1, 10, 100], np.float32)


def summed(values, stream=0):
    out = cuda.to_device(np.zeros(1), stream=stream)
    total[1, 32, stream](values, out)
    return out.copy_to_host(stream=stream)[0] / 2


def test_queries():
    assert cuda.is_available() and cuda.detect() and len(cuda.gpus) >= 1
    assert cuda.select_device(0).id == cuda.get_current_device().id == 0
    assert cuda.get_current_device().MAX_THREADS_PER_BLOCK == 1024
    before = cuda.current_context().get_memory_info()
    kept = cuda.device_array(1 << 22)
    assert before.free - cuda.current_context().get_memory_info().free >= kept.nbytes


def test_views():
    on_device = cuda.to_device(VALUES)
    assert summed(on_device[3:9]) == VALUES[3:9].sum()
    assert summed(on_device[1::5]) == VALUES[1::5].sum()
    assert summed(on_device.reshape(4, 6)[:, 2]) == VALUES[2::6].sum()
    assert on_device[7] == 8 and on_device.reshape(4, 6)[1, 2] == 9
    assert summed(cuda.as_cuda_array(on_device)) == VALUES.sum()
    columns = np.asfortranarray(VALUES.reshape(4, 6))
    assert (cuda.to_device(columns).copy_to_host() == columns).all()


def test_assignment_and_copies():
    table = cuda.device_array((3, 4), np.float32)
    table[:, ::2] = 7
    assert (table[:, ::2].copy_to_host() == 7).all()
    table[:, 1::2] = np.array([1, 2], np.float32)
    table[2, 0] = 0.5
    other = cuda.device_array_like(table)
    other.copy_to_device(table)
    assert other.copy_to_host().tolist() == [[7, 1, 7, 2], [7, 1, 7, 2], [0.5, 1, 7, 2]]


def test_host_arrays_are_copied_both_ways():
    out = np.zeros(1)
    total.forall(VALUES.size)(VALUES, out)
    assert out[0] == 600
    with pytest.raises(ValueError):
        total[1, 32](VALUES[::2], out)


@pytest.mark.parametrize("make", [cuda.pinned_array, cuda.mapped_array, cuda.managed_array])
def test_memory_that_the_host_shares(make):
    values, out = make(24), make(1)
    values[:], out[0] = VALUES, 0
    total[1, 32](values, out)
    cuda.synchronize()
    assert out[0] == 600


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs MAP_32BIT")
def test_a_mapped_array_at_a_low_address():
    """Where a Python that is not position-independent keeps small arrays."""
    out = np.frombuffer(mmap.mmap(-1, 4096, mmap.MAP_PRIVATE | 0x40), VALUES.dtype, 1)
    for times in (1, 2):
        with cuda.mapped(out) as on_device:
            total[1, 32](cuda.to_device(VALUES), on_device)
            cuda.synchronize()
        assert out[0] == 600 * times


def test_streams_and_events():
    stream, start, end, values = cuda.stream(), cuda.event(), cuda.event(), VALUES.copy()
    with cuda.pinned(values), stream.auto_synchronize():
        start.record(stream)
        assert summed(cuda.to_device(values, stream=stream), stream) == 300
        end.record(stream)
    assert end.query() and start.elapsed_time(end) > 0


def test_another_thread():
    results = []
    thread = threading.Thread(target=lambda: results.append(summed(cuda.to_device(VALUES))))
    thread.start()
    thread.join()
    assert results == [300]


def test_signature_scalars_and_every_memory_space(capfd):
    @cuda.jit("void(float32[:], int8, boolean, float32)", cache=True)
    def weigh(out, count, negate, scale):
        weights, own = cuda.const.array_like(WEIGHTS), cuda.local.array(3, float32)
        for k in range(count):
            own[k] = weights[k] * scale
        lanes = cuda.shfl_xor_sync(0b1111, own[cuda.threadIdx.x % count], 1)
        out[cuda.threadIdx.x] = -lanes if negate else lanes
        if cuda.threadIdx.x == 0:
            print("weighed", count)

    out = np.zeros(4, np.float32)
    weigh[1, 4](out, 3, True, 2.0)
    cuda.synchronize()
    assert out.tolist() == [-20, -2, -2, -200]
    if sys.platform == "linux":
        ctypes.CDLL(None).fflush(None)  # a GPU prints through C's buffer
    assert capfd.readouterr().out == "weighed 3\n"


def test_grid_barrier_after_surplus_threads_have_returned():
    @cuda.jit
    def reverse(values):
        i = cuda.grid(1)
        if i >= values.size:
            return
        mirrored = values[values.size - 1 - i]
        cuda.cg.this_grid().sync()
        values[i] = mirrored

    values = np.arange(40.0)
    reverse[2, 32](values)
    assert values.tolist() == list(range(39, -1, -1))
    assert reverse.overloads[reverse.signatures[0]].max_cooperative_grid_blocks(32) >= 2


def test_a_kernel_that_is_yet_to_be_written():
    @cuda.jit
    def stub(values, nothing):
        """Your code here."""

    values = np.ones(1)
    stub[1, 1](values, ((), ()))
    assert values[0] == 1


def test_debug_raises_in_the_kernel():
    @cuda.jit(debug=True, opt=False)
    def positive(values):
        if values[cuda.threadIdx.x] < 0:
            raise ValueError("negative")

    with pytest.raises(ValueError, match=r"tid=\[0, 0, 2\].*negative"):
        positive[1, 3](np.array([1, 2, -3]))


def test_reduce_and_vectorize():
    @vectorize(["float64(float64)"], target="cuda")
    def squared(x):
        return x * x

    assert cuda.reduce(lambda a, b: a + b)(squared(np.arange(300.0))) == 299 * 300 * 599 // 6

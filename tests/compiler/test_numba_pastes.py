import numpy as np
import pytest

from reduction_lab.engine.compiler.source import Source
from reduction_lab.engine.core.errors import CompileError, InputError
from reduction_lab.engine.own.checker.prepare import prepare

SCRIPT = """
import matplotlib.pyplot as plt
import numba.cuda as gpu
from numba import *
import numpy

SIDE, FULL = 8, 2**32 - 1
BLOCK = (SIDE, SIDE)
THREADS = int(numpy.prod(BLOCK))

@gpu.jit("float64(float64, float64)", device=True)
def add(a, b):
    return a + b

@njit
def half(x, by=2):
    return x // by

@gpu.jit(device=True, inline=True)
def fold(tile, t):
    h = half(THREADS)
    while h:
        gpu.syncthreads()
        if t < h:
            tile[t] = add(tile[t], tile[t + h])
        h = half(h)

@gpu.jit(void(float64[:], int32, float64[::1]), fastmath=True)
def backwards(res, n, xs):
    mine = gpu.local.array(2, dtype=numpy.float64)
    tile = gpu.shared.array(shape=(THREADS,), dtype=float64)
    t, i = gpu.threadIdx.x, gpu.grid(1)
    mine[t % 2] = xs[i] if i < n else 0.0
    tile[t] = mine[t & 1]
    fold(tile, t)
    if t == 0:
        print("block", gpu.blockIdx.x, tile[0])
        gpu.atomic.add(res, 0, tile[0])

@gpu.jit
def image_sum(image, partial):
    tile = gpu.shared.array(THREADS, float64)
    column, row = gpu.grid(2)
    t = gpu.threadIdx.y * SIDE + gpu.threadIdx.x
    tile[t] = image[row, column] if row < image.shape[0] and column < image.shape[1] else 0
    fold(tile, t)
    if t == 0:
        partial[gpu.blockIdx.y, gpu.blockIdx.x] = tile[0]

What I ran (it's slow):
if __name__ == "__main__":
    host = numpy.random.rand(20, 30).astype(numpy.float32)
    image = gpu.to_device(host)
    grid = ((image.shape[1] + SIDE - 1) // SIDE, -(-len(image) // SIDE))
    image_sum[grid, BLOCK](image, gpu.device_array(grid[::-1]))
    plt.imshow(host)
"""
HEAD = "from numba import cuda, float32\n@cuda.jit\ndef k(x, out):\n"


def test_signatures_helpers_and_parameters_in_any_order(check):
    report = check(SCRIPT, kernel="backwards", n=200, block=64, data="arange")
    assert (report.result, report.findings, report.trace.dtype) == (19900, (), "float64")
    values = {row.name: row.value for row in report.call if row.setting == "args"}
    assert values == {"res": "output:float64[1]=0", "n": "200", "xs": "input:float64[200]"}


def test_a_2d_array_and_block_get_a_covering_grid(check):
    report = check(SCRIPT, kernel="image_sum", n=(9, 20), block=(8, 8), data="arange")
    assert (report.result, report.findings) == (sum(range(180)), ())
    assert report.trace.passes[0].grid == (3, 2, 1)


def test_the_launch_is_read_from_the_script():
    source = Source.of(SCRIPT)
    assert [kernel.name for kernel in source.kernels] == ["backwards", "image_sum"]
    launch = source.launch(source.choose("image_sum"))
    assert (launch.block, launch.grid) == ((8, 8), (4, 3))
    assert (20, 30) in launch.shapes.values() and "float32" in launch.dtypes.values()


def test_a_kernel_made_by_a_function_without_imports(check):
    source = """
def make(size, kind=float32):
    def call(out, a):
        cell = cuda.shared.array(size, kind)
        cell[cuda.threadIdx.x] = a[cuda.threadIdx.x]
        cuda.atomic.add(out, 0, cell[size - 1 - cuda.threadIdx.x])
    return cuda.jit(call)
"""
    with pytest.raises(CompileError, match=r'size gets its value from host code.*args=\{"size": VALUE\}'):
        check(source, n=64, block=64)
    finding = check(source, n=64, block=64, args={"size": 64}).findings[0]
    assert finding.kind in ("race-shared", "uninit-read") and finding.line in (5, 6)


def test_constants_are_those_at_the_launch():
    source = f"N = [2 * k + 1 for k in range(4)][1]\nN *= 5\n{HEAD}    out[0] = N\nk[1, 1](a, b)\nN = 99\n"
    assert f"{np.float32(15).view(np.int32)}" in prepare(source, n=1, block=1).call.kernel.ptx


def test_roles_can_be_corrected(check):
    source = f"{HEAD}    cuda.atomic.add(out, 0, x[cuda.grid(1)])"
    assert check(source, n=4, block=4, data="ones", args={"out": 10}).result == 14
    swapped = prepare(source, n=4, block=4, args={"x": "output[4]", "out": "input"}).plan
    assert (swapped.inputs[0].name, swapped.answer.buffer) == ("out", "x")


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("    t = 1\n     out[0] = t", 5, "IndentationError"),
        ("    t = 1\n    out[0] = x[tid]", 5, "name 'tid' is not defined"),
        ("    t = 1\n    out[0] = x[cuda.blockDim.x / 2]", 5, "divide with //"),
        ("    t = 1\n    s = cuda.shared.array(cuda.blockDim.x, float32)", 5, "must be a constant"),
        ("    out[0] = twice(1)\ndef twice(x):\n    return 2 * x", 4, r"@cuda.jit\(device=True\)"),
        ("    cuda.synchthreads()", 4, "Did you mean cuda.syncthreads"),
    ],
)
def test_an_error_is_on_the_users_line(body, line, words):
    with pytest.raises((CompileError, InputError), match=words) as refusal:
        prepare(HEAD + body, n=1, block=1)
    assert refusal.value.line == line

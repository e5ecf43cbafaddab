"""The arrays that host code passes: their shapes, types, contents and aliases."""

import pytest

from reduction_lab.engine.compiler.outline import Fill
from reduction_lab.engine.compiler.source import Source

KERNEL = "__global__ void k(const float* x, float* y, int n) { y[0] = x[n]; }\n"
TO_DEVICE = "cudaMemcpyHostToDevice"


def launch(text):
    source = Source.of(text)
    return source.launch(source.kernels[0])


def in_main(statements, above=""):
    return launch(f"{KERNEL}{above}\nint main(int argc, char** argv) {{ int n = 100; {statements} }}")


@pytest.mark.parametrize(
    ("statements", "above", "shape"),
    [
        ("float* d; cudaMallocManaged(&d, 3 * n * sizeof *d);", "", (300,)),
        ("float* a; cudaMalloc((void**)&a, n * 4); float* d = a + 10;", "", (90,)),
        ("float* a; cudaMalloc(&a, n * 4); float* d = &a[n / 4]; d += 5;", "", (70,)),
        ("char* a; cudaMalloc(&a, 800); float* d = (float*)(a + 400);", "", (100,)),
        ("float* d; size_t pitch; cudaMallocPitch(&d, &pitch, n * sizeof(float), 7);", "", (7, 128)),
        ("float h[4][5], *d; cudaMalloc(&d, sizeof(h));", "", (20,)),
        ("std::vector<float> h(n); float* d; cudaMalloc(&d, h.size() * sizeof(float));", "", (100,)),
        ("std::vector<float> h; h.resize(n); thrust::device_vector<float> v = h;"
         "float* d = thrust::raw_pointer_cast(v.data());", "", (100,)),
        ("float* d; make(&d, n);", "void make(float** p, int c) { CHECK(cudaMalloc((void**)p, c * 4)); }",
         (100,)),
        ("float* d; make(d, n);", "void make(float*& p, int c) { cudaMalloc(&p, c * 4); }", (100,)),
        ("float* d = make<float>(n);", "template <class T> T* make(int c) { T* p = nullptr;"
         "if (cudaMalloc(&p, c * sizeof(T)) != cudaSuccess) return nullptr; return p; }", (100,)),
        ("float* d; MAKE(d, n);", "#define MAKE(p, c) do { \\\n cudaMalloc(&p, (c) * 4); } while (0)",
         (100,)),
        ("float* d; cudaMalloc(&d, BYTES);", "#define BYTES (n * sizeof(float))", (100,)),
        ("int sizes[] = {64, 128}; float* d; cudaMalloc(&d, sizes[1] * 4);", "", (128,)),
        ("n = argc > 1 ? atoi(argv[1]) : 50; float* d; cudaMalloc(&d, n * 4);", "", (50,)),
        ("for (int i = 1; i < argc; i++) n = atoi(argv[i]); float* d; cudaMalloc(&d, n * 4);", "", (100,)),
        ("int& r = n; r = 5; float* d; cudaMalloc(&d, n * 4);", "", (5,)),
        ("auto twice = [&](int v) { return 2 * v + n; }; n = 1; float* d; cudaMalloc(&d, twice(3) * 4);",
         "", (7,)),
        # What only running would tell.
        ("std::ifstream in(name); in >> n; float* d; cudaMalloc(&d, n * 4);", "", None),
        ("ask(n); float* d; cudaMalloc(&d, n * 4);", "void ask(int& count);", None),
        ("repeat([&] { n *= 2; }); float* d; cudaMalloc(&d, n * 4);", "", None),
        ("std::cin >> n; float* d; cudaMalloc(&d, n * 4);", "", None),
        ("std::vector<float> h(n); h.push_back(1); float* d; cudaMalloc(&d, h.size() * 4);", "", None),
        ("float* d; cudaMalloc(&d, n * 4); grow(&d);", "", None),
        ("float* d; cudaMalloc(&d, n * 4); d += rand();", "", None),
    ],
)  # fmt: skip
def test_a_pointers_shape(statements, above, shape):
    assert in_main(f"{statements} k<<<1, 32>>>(d, other, n);", above).shapes.get("x") == shape


@pytest.mark.parametrize(
    ("host", "fill", "dtype"),
    [
        ("float h[] = {3, 1, 4, 1};", Fill(values=(3, 1, 4, 1)), "float32"),
        ("float h[4] = {7, 2};", Fill(values=(7, 2, 0, 0)), "float32"),
        ("float h[2][2] = {{1, 2}, {4, 3}};", Fill(values=(1, 2, 4, 3)), "float32"),
        ("std::vector<float> v = {5, 6, 8, 9, 1}; float* h = v.data() + 1;",
         Fill(values=(6, 8, 9, 1)), "float32"),
        ("float h[4]; for (int r = 0; r < 2; r++) for (int c = 0; c < 2; c++) h[r * 2 + c] = 3;",
         Fill(3), "float32"),
        ("float h[4]; for (int r = 0; r < 2; r++) for (int c = 0; c < 2; c++) h[r * 2 + c] = r;",
         None, "float32"),
        ("float h[2][2] = {{1}, {4}};", None, "float32"),
        ("float h[] = {3, 1, 4, 1}; auto change = [&] { h[1] = 0; }; change();", None, "float32"),
        ("float h[4]; for (int i = 0; i < 4; i++) h[i++] = 1;", None, "float32"),
        ("int h[] = {3, 1, 4, 1};", None, "int32"),
    ],
)  # fmt: skip
def test_what_is_copied_in(host, fill, dtype):
    found = in_main(
        f"{host} float* d; cudaMalloc(&d, 16); cudaMemcpy(d, h, 16, {TO_DEVICE}); k<<<1, 4>>>(d, o, 4);"
    )
    assert (found.fills.get("x"), found.dtypes["x"]) == (fill, dtype)


def test_only_the_same_start_is_an_alias():
    start = "float *d, *e; cudaMalloc(&d, 400); e = d;"
    assert in_main(f"{start} k<<<1, 32>>>(d, e, n);").aliases == (("x", "y"),)
    assert in_main(f"{start} k<<<1, 32>>>(d, e + 50, n);").aliases == ()


def test_the_members_of_a_struct():
    found = launch("""typedef struct { int width; float* cells; } Matrix;
    __global__ void k(Matrix m) { m.cells[0] = m.width; }
    Matrix on_device(const Matrix* like) { Matrix m; m.width = like->width;
      cudaMalloc(&m.cells, m.width * 8); return m; }
    int main() { Matrix host = {24, NULL}; k<<<1, host.width>>>(on_device(&host)); }""")
    assert (found.block, found.scalars, found.shapes) == ((24,), {"m.width": 24}, {"m.cells": (48,)})


def test_symbols_are_filled_by_their_copies():
    found = launch("""__constant__ float taps[3]; __constant__ int width; __device__ float unset[8];
    __global__ void k(float* y) { y[0] = taps[width] + unset[0]; }
    int main() { float h[] = {1, 4, 1}; int w = 2;
      cudaMemcpyToSymbol(taps, h, sizeof(h));
      cudaMemcpyToSymbol(width, &w, sizeof(int)); k<<<1, 1>>>(y); }""")
    assert found.fills == {"taps": Fill(values=(1, 4, 1)), "width": Fill(2)}


NUMBA = "import sys, argparse\n@cuda.jit\ndef k(x, y):\n    y[0] = x[0]\n"


@pytest.mark.parametrize(
    ("script", "shape", "dtype", "fill"),
    [
        ("x = np.zeros((5, 1))", (5, 1), "float64", Fill(0)),
        ("x = np.arange(12).reshape(3, -1)", (3, 4), "int64", Fill(0, 1)),
        ("x = np.arange(8, dtype=np.float32)[2:] * 2 + 1", (6,), "float32", Fill(5, 2)),
        ("x = np.array([[1, 2], [4, 3]], np.int32)", (2, 2), "int32", Fill(values=(1, 2, 4, 3))),
        ("x = np.random.default_rng(0).random((2, 3), dtype=np.float32)", (2, 3), "float32", None),
        ("x = np.float32(range(1, 9))", (8,), "float32", Fill(1, 1)),
        ("x = np.int32(np.random.choice([0, 1], 6).reshape(2, 3))", (2, 3), "int32", None),
        ("x = np.double([1, 5])", (2,), "float64", Fill(values=(1, 5))),
        ("x = np.full(4, 7)", (4,), "int64", Fill(7)),
        ("x = cuda.device_array_like(np.ones(3, 'int32'))", (3,), "int32", None),
        ("x = np.empty(3)\nx[:] = 2", (3,), "float64", Fill(2)),
        ("def make(n):\n    half = n // 2\n    return np.ones(half)\nx = make(8)\nz = make(2)",
         (4,), "float64", Fill(1)),
        ("n = 9\nif len(sys.argv) > 1:\n    n = int(sys.argv[1])\nx = np.ones(n)", (9,), "float64", Fill(1)),
        ("p = argparse.ArgumentParser()\np.add_argument('-n', '--size', default=6)\n"
         "x = np.ones(p.parse_args().size)",
         (6,), "float64", Fill(1)),
        ("x = np.ones(4, dtype=choose())", (4,), None, Fill(1)),
        ("x = np.load('x.npy')", None, None, None),
    ],
)  # fmt: skip
def test_a_scripts_array(script, shape, dtype, fill):
    found = launch(f"{NUMBA}{script}\nk[1, 32](x, y)")
    assert (found.shapes.get("x"), found.dtypes.get("x"), found.fills.get("x")) == (shape, dtype, fill)


def test_numba_copies_each_host_array_on_its_own():
    assert launch(f"{NUMBA}x = np.ones(4)\nk[1, 4](x, x)").aliases == ()
    assert launch(f"{NUMBA}x = cuda.to_device(np.ones(4))\nk[1, 4](x, x)").aliases == (("x", "y"),)


CUPY = f"import cupy as cp\nk = cp.RawKernel(r'''{KERNEL}''', 'k')\nx = cp.ones((6, 5), cp.float32)\n"
PYCUDA = f"""import pycuda.driver as cuda
from pycuda import gpuarray
k = SourceModule('''{KERNEL}''').get_function("k")
x = np.ones((6, 5), np.float32)
"""


@pytest.mark.parametrize(
    "script",
    [
        CUPY + "k((2,), (16,), (x, cp.zeros(2, 'float32'), x.size), shared_mem=64)",
        CUPY + "args = (x, cp.zeros(2, 'float32'), cp.int32(30))\n"
        "k(grid=(2,), block=(16,), args=args, shared_mem=64)",
        CUPY.replace("RawKernel(", "RawModule(code=").replace(", 'k')", ").get_function('k')")
        + "k((2, 1), (16, 1), (x, cp.zeros(2, x.dtype), 30), shared_mem=64)",
        PYCUDA + "y = np.zeros(2, np.float32)\n"
        "k(cuda.In(x), cuda.InOut(y), np.int32(30), block=(16, 1, 1), grid=(2, 1), shared=64)",
        PYCUDA + "d = cuda.mem_alloc(x.nbytes)\ncuda.memcpy_htod(d, x)\ny = gpuarray.zeros(2, np.float32)\n"
        "k(d, y.gpudata, np.int32(30), block=(16, 1, 1), grid=(2, 1), shared=64)",
    ],
)  # fmt: skip
def test_a_raw_kernels_launch(script):
    found = launch(script)
    assert (found.grid, found.block, found.shared_bytes, found.scalars) == ((2,), (16,), 64, {"n": 30})
    assert (found.shapes, found.fills) == ({"x": (6, 5), "y": (2,)}, {"x": Fill(1), "y": Fill(0)})
    assert found.dtypes == {"x": "float32", "y": "float32"}


def test_a_raw_kernel_reads_the_bytes_as_its_own_type():
    found = launch(CUPY + "k((1,), (8,), (cp.arange(8), x, 2.5))")
    assert (found.shapes["x"], found.dtypes["x"], found.dtypes["n"]) == ((16,), "int64", "float64")
    assert "x" not in found.fills

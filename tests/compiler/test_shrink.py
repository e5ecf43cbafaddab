"""A launch that is too large for the model is scaled down, and still shows what it would have shown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reduction_lab.engine.compiler.outline import Given, Shrunk
from reduction_lab.engine.compiler.settings import CompileSettings
from reduction_lab.engine.compiler.source import Source

SMALL = Given(most_cells=20_000, most_threads=20_000)
KERNEL = "__global__ void k(float* x, float* y, int n) { y[0] = x[n]; }\n"


def launch(text):
    source = Source.of(text)
    return source.launch(source.kernels[0], SMALL)


def program(sizes, grid, kernel=KERNEL, n="n"):
    return f"""{kernel} int main() {{ {sizes} float *x, *y; cudaMalloc(&x, {n} * sizeof(float));
        cudaMalloc(&y, ({grid}) * sizeof(float)); k<<<{grid}, 256>>>(x, y, {n}); }}"""


@given(st.integers(20_001, 2**30), st.sampled_from(["(n + 511) / 512", "n / 512"]))
def test_the_remainder_stays(n, grid):
    found = launch(program(f"int n = {n};", grid))
    used = found.scalars["n"]
    assert 1024 < used <= 20_000 and used % 512 == n % 512
    assert (used.bit_count() == 1) == (n.bit_count() == 1)
    assert found.shapes == {"x": (used,), "y": found.grid} and found.shrunk == (Shrunk("n", n, used),)


def test_a_launch_that_fits_is_left_alone():
    assert launch(program("int n = 19000;", "n / 256")).shrunk == ()


@pytest.mark.parametrize(("n", "blocks"), [(1_000_000, 3907), (1_000_000, 3906), (2**20, 4096), (2**20, 100)])
def test_a_grid_that_is_a_number_covers_what_it_covered(n, blocks):
    found = launch(program("", blocks, n=n))
    used, threads = found.scalars["n"], found.grid[0] * 256
    assert used <= 20_000 and found.shapes == {"x": (used,), "y": found.grid}
    assert (threads >= used, threads > used) == (blocks * 256 >= n, blocks * 256 > n)


@pytest.mark.parametrize("sides", [(1024, 1024, 1024), (1000, 2048, 520), (4096, 512, 4096)])
def test_equal_sizes_stay_equal_and_distinct_ones_distinct(sides):
    found = launch(f"""__global__ void k(float* a, float* b, int m, int n, int p) {{}}
    int main() {{ int m = {sides[0]}, n = {sides[1]}, p = {sides[2]}; float *a, *b;
      cudaMalloc(&a, m * p * 4); cudaMalloc(&b, p * n * 4);
      k<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(a, b, m, n, p); }}""")
    m, n, p = used = tuple(found.scalars.values())
    assert found.shapes == {"a": (m * p,), "b": (p * n,)} and max(m * p, p * n) <= 20_000
    assert [(used.index(side), side % 16) for side in used] == [
        (sides.index(side), side % 16) for side in sides
    ]


@pytest.mark.parametrize("definition", ["#define N (1 << 22)", "const int TWO = 2, N = 1 << 22;"])
def test_a_size_that_the_kernel_uses_is_compiled_in(definition):
    kernel = f"{definition}\n__global__ void k(float* x, float* y, int n) {{ y[0] = N; }}\n"
    source = Source.of(program("", "N / 256", kernel, "N"))
    found = source.launch(source.kernels[0], SMALL)
    assert found.constants == {"N": "16384"}
    compiled = source.compile(source.kernels[0], CompileSettings(args=found.constants), found)
    assert "1182793728" in compiled.kernel.ptx or "46800000" in compiled.kernel.ptx  # the bits of 16384.0


def test_a_size_that_the_kernel_spells_out_stays():
    kernel = "__global__ void k(float* x, float* y, int n) { y[0] = x[1048576 - n]; }\n"
    assert launch(program("int n = 1 << 20;", "n / 256", kernel)).scalars == {"n": 2**20}


def test_a_script_is_scaled_down_too():
    found = launch("""ROWS, COLUMNS = 100_000, 300
LAST = ROWS - 1
@cuda.jit
def k(x, y):
    y[0] = x[LAST, 0]
k[ROWS, 128](np.ones((ROWS, COLUMNS)), np.zeros(ROWS))""")
    (rows,) = found.grid
    assert found.shapes == {"x": (rows, 300), "y": (rows,)} and found.constants == {"ROWS": str(rows)}
    assert 3 <= rows <= 66


@pytest.mark.parametrize(
    "sizes", ["int b = 16, c = 64, h = 28, n = b * c * h * h;", "int p = 22, n = 1 << p;"]
)
def test_a_size_that_is_a_product_or_a_power(sizes):
    found = launch(program(sizes, "(n + 255) / 256"))
    assert found.scalars["n"] <= 20_000 and found.scalars["n"] % 256 == 0


def test_a_capped_grid_still_makes_its_threads_loop():
    found = launch(program("int n = 10000000;", "min((n + 255) / 256, 1024)"))
    assert found.grid[0] * 256 < found.scalars["n"] <= 20_000


@pytest.mark.parametrize("grid", ["(n + 1023) >> 10", "(n / 4 + 255) / 256"])
def test_the_tile_is_all_that_one_block_covers(grid):
    used = launch(program("int n = 7654321;", grid)).scalars["n"]
    assert used <= 20_000 and used % 1024 == 7654321 % 1024

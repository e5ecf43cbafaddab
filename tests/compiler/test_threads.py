"""Whole forum threads and learners' files, which must give their kernel and its launch."""

import pytest

from reduction_lab.engine.compiler.languages import with_variables_as_parameters
from reduction_lab.engine.compiler.outline import Fill
from reduction_lab.engine.compiler.settings import CompileSettings
from reduction_lab.engine.compiler.source import Source
from reduction_lab.engine.core.errors import CompileError, UnsupportedError


def read(text, name=None, **settings):
    source = Source.of(text)
    kernel = source.choose(name)
    launch = source.launch(kernel)
    return launch, source.compile(kernel, CompileSettings(**settings), launch)


def names(compiled):
    return [parameter.name for parameter in compiled.parameters]


def test_pseudo_code_and_post_numbers_around_a_kernel_without_its_underscores():
    launch, compiled = read("""Prefix sums go wrong
1
Dear all,
for level := 1 to log n do
s[j] := s[j] + s[j - 2^(level - 1)]

global void steps(float *cells, int count)
{
extern device shared float stage;
int i = threadIdx.x;
stage** = cells**;
cells[0] = stage[count - 1];
}
started by
count = 64;
...
steps<<<1, count / 2>>>(d_cells, count);
2
Change it
to
steps<<<1, count / 2, 256>>>(d_cells, count);
3""")
    assert names(compiled) == ["cells", "count"] and compiled.kernel.source.count("[i]") == 2
    assert (launch.line, launch.block, launch.shared_bytes) == (17, (32,), 0)


def test_a_typedef_after_prose():
    _, compiled = read("""Struct question
17
My type is below, see?
typedef struct { int count; float* cells; } Row;
Edit
__global__ void clear(Row row) { row.cells[row.count - 1] = 0; }""")
    assert names(compiled) == ["row.count", "row.cells"]


QUESTION = """Why is it slow?
const int WIDTH = 32;
__device__ float twice(float v) { return 2 * v; }
__global__ void scale(float* x) { x[threadIdx.x % WIDTH] = twice(x[0]); }
I start it with
scale<<<blocks, 32>>>(x);
Answer 1
const int WIDTH = 32;
__device__ float twice(float v) { return v + v; }
"""
MAIN = "int main() { float* x; cudaMalloc(&x, 256); scale<<<2, WIDTH>>>(x); }"


def test_a_repeated_kernel_is_one_kernel_with_the_whole_programs_launch():
    copy = "__global__ void scale(float *x)\n{  // as above\n  x[threadIdx.x%WIDTH] = twice(x[0]);\n}\n"
    launch, compiled = read(QUESTION + copy + MAIN)
    assert (launch.grid, launch.shapes) == ((2,), {"x": (64,)})
    assert compiled.notes == ("twice is defined more than once. The definition on line 9 was left out.",)


def test_a_changed_kernel_has_its_own_helpers_and_launch():
    text = QUESTION + "__global__ void scale(float* y) { y[threadIdx.x] = twice(y[WIDTH]); }\n" + MAIN
    assert read(text, "scale:4")[0].line == 6
    launch, compiled = read(text, "scale:10")
    assert launch.shapes == {"y": (64,)} and "line 3 was left out" in compiled.notes[0]


def test_a_declaration_over_several_lines_is_no_leftover():
    _, compiled = read("template <int B>\nstatic\n__global__\nvoid\nk(float* x) { x[0] = B; }")
    assert names(compiled) == ["x"]


def test_a_launch_as_visual_studio_formats_it():
    launch, _ = read(
        "__global__ void k(int* x) {}\nint main() { try { k << <3, 64 >> > (x); } catch (...) {} }"
    )
    assert (launch.grid, launch.block) == ((3,), (64,))


def test_a_grid_of_no_blocks_is_told():
    launch, _ = read("__global__ void k(int* x) {}\nint main() { int n = 100; k<<<n / 256, 256>>>(x); }")
    assert launch.no_blocks and launch.grid is None


def test_functors_come_from_the_launchs_arguments():
    _, compiled = read("""struct Square { __device__ float operator()(float v) const { return v * v; } };
    template <int B, class Step, class T> __global__ void k(Step step, T* x) { x[B] = step(x[0]); }
    void run(double* x) { k<64><<<1, 64>>>(Square(), x); }""")
    assert "k<64, Square, double>" in compiled.notes[0]


def test_vectors_by_value_and_arrays_of_plain_structs():
    launch, compiled = read("""struct Body { float mass, speed, place; };
    __global__ void k(Body* bodies, dim3 size, float2 shift) { bodies[size.y].speed = shift.y; }
    int main() { Body* b; cudaMalloc(&b, 10 * sizeof(Body));
      k<<<1, 1>>>(b, dim3(4, 5), make_float2(1, 2)); }""")
    assert (compiled.parameters[0].dtype, compiled.parameters[0].width) == ("float32", 3)
    assert launch.shapes == {"bodies": (10,)} and list(launch.scalars) == names(compiled)[1:]
    assert list(launch.scalars.values()) == [4, 5, 1, 1, 2]


def test_a_string_is_an_array_of_letters():
    launch, _ = read("""__global__ void k(char* text, int n) {}
    int main() { std::string s = "abba"; char* d; cudaMalloc(&d, s.size());
      cudaMemcpy(d, s.c_str(), s.length(), cudaMemcpyHostToDevice); k<<<1, 32>>>(d, s.size()); }""")
    assert (launch.scalars, launch.fills) == ({"n": 4}, {"text": Fill(values=(97, 98, 98, 97))})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("struct P { float x; int id; }; __global__ void k(P* p) { p->x = p->id; }", "numbers of one type"),
        ("__global__ void k(curandState* s, float* x) { *x = curand_uniform(s); }", "uses cuRAND"),
        ("__global__ void k(torch::Tensor x) { x[0] = 1; }", "PyTorch's types"),
    ],
)
def test_what_cannot_be_run_is_named(text, words):
    with pytest.raises(UnsupportedError, match=words):
        read(text)


@pytest.mark.parametrize(
    "making",
    [
        "'''__global__ void k(int* x) { *x = 70 %% %(SIDE)s; }''' % {'SIDE': side}",
        "f'''__global__ void k(int* x) {{ *x = 70 % {side}; }}'''",
        "'''__global__ void k(int* x) {{ *x = 70 % {SIDE}; }}'''.format(SIDE=side)",
        "Template('''__global__ void k(int* x) { *x = 70 % ${SIDE}; }''').substitute(SIDE=side)",
    ],
)
def test_a_script_puts_its_values_into_the_kernels_text(making):
    assert ", 23;" in read(f"import pycuda\nside = 47\ncode = {making}")[1].kernel.ptx


TILED = (
    "__global__ void k(float* x) { __shared__ float s[TILE][TILE]; *x = s[threadIdx.y][threadIdx.x] + N; }"
)


def test_undefined_sizes_follow_the_launch_and_say_so():
    compiled = read(TILED)[1]
    assert (compiled.follows_block, compiled.block) == ({"TILE": "16"}, (16, 16))
    compiled = read(TILED, block=(8, 8), shape=(500,))[1]
    assert (compiled.follows_block, compiled.follows_n) == ({"TILE": "8"}, {"N": "500"})


@pytest.mark.parametrize("text", [TILED + "int main() {}", TILED.replace("float* x", "float* x, int n")])
def test_an_undefined_name_may_be_the_authors_mistake(text):
    with pytest.raises(CompileError, match="is undefined") as raised:
        read(text)
    assert {line for line, _ in raised.value.errors} == {1}


def test_launch_bounds():
    assert read("__global__ void __launch_bounds__(192) k(int* x) { *x = 1; }")[1].max_threads == 192


def test_variables_are_offered_with_their_shapes_and_values():
    compiled = read("""__constant__ float taps[2][2] = {{1, 2}, {4, 3}}; __constant__ int width;
    static __device__ float rows[6];
    __global__ void k(float* y) { y[0] = taps[threadIdx.x][width] * rows[threadIdx.x]; }""")[1]
    offered = with_variables_as_parameters(compiled)
    assert {p.name: (p.shape, p.fill, p.const) for p in offered.parameters[1:]} == {
        "rows": ((6,), None, False),
        "taps": ((2, 2), Fill(values=(1, 2, 4, 3)), True),
        "width": ((1,), None, True),
    }
    assert "ld.const" not in offered.kernel.ptx


def test_of_several_versions_the_one_that_the_preprocessor_keeps_is_chosen():
    arms = (f"{test}\n__global__ void k(int* {name}) {{}}\n" for test, name in VERSIONS.items())
    text = f"#ifndef STEP\n#define STEP 2\n#endif\n{''.join(arms)}#endif"
    assert names(read(text)[1]) == ["b"] and names(read(text, "k:5", args={"STEP": "1"})[1]) == ["a"]
    with pytest.raises(CompileError, match="inside an #if that leaves it out.*STEP"):
        read(text, "k:5")


VERSIONS = {"#if STEP == 1": "a", "#elif STEP == 2 && !defined(OLD)": "b", "#else": "c"}


def test_a_wrapper_with_a_default_behind_a_timers_lambda():
    launch, _ = read("""__global__ void k(float* x, int n) {}
    template <int B = 64> void run(int n) { float* x{nullptr}; cudaMalloc(&x, n * 4); k<<<n / B, B>>>(x, n); }
    int main() { const int n{1 << 9}; double seconds = timed([&] { run(n); }); }""")
    assert (launch.grid, launch.block, launch.shapes) == ((8,), (64,), {"x": (512,)})


def test_math_functions_take_whole_numbers_as_they_do_under_nvcc():
    text = "__global__ void k(float* x, int n) { *x = ceil(n / blockDim.x) + pow(2, n) + fmax(*x, 0.0); }"
    assert names(read(text)[1]) == ["x", "n"]


def test_a_notebook_that_repeats_its_kernel_and_times_the_launch():
    cell = "@cuda.jit\ndef k(x):\n    x[0] = 1\n"
    source = Source.of(f"{cell}\n{cell}x = np.ones(96)\n%timeit -n 10 k[3, 32](x); cuda.synchronize()")
    (kernel,) = source.kernels
    assert (source.launch(kernel).grid, source.launch(kernel).shapes) == ((3,), {"x": (96,)})


def test_a_scripts_own_global_is_not_taken_for_an_eaten_qualifier():
    launch, _ = read("""import pycuda
def load():
    global k
    k = SourceModule('''__global__ void k(int* x) {}''').get_function("k")
def run(x):
    k(x, block=(8, 1, 1))""")
    assert (launch.grid, launch.block) == ((1,), (8,))


def test_each_program_of_a_notebook_has_its_own_sizes():
    text = "".join(
        f"%%cuda\n#include <cstdio>\n#define N {n}\n__global__ void k{n}(int* x) {{ *x = N; }}\n"
        f"int blocks();\nint main() {{ k{n}<<<blocks(), N>>>(x); }}\nint blocks() {{ return {n // 32}; }}\n"
        for n in (64, 96)
    )
    launches = [read(text, name)[0] for name in ("k64", "k96")]
    assert [(each.grid, each.block) for each in launches] == [((2,), (64,)), ((3,), (96,))]


def test_a_pytorch_extension_around_a_kernel_of_plain_pointers():
    launch, compiled = read("""from torch.utils.cpp_extension import load_inline
source = r'''
#include <torch/extension.h>
#include <c10/cuda/CUDAException.h>
using namespace std;
#define CHECK_INPUT(x) TORCH_CHECK(x.is_cuda(), #x " must be on the GPU")
template <typename scalar_t> __global__ void k(const scalar_t* __restrict__ x, int64_t n) {
    if (threadIdx.x < n) printf("%f", x[threadIdx.x]);
}
torch::Tensor run(torch::Tensor x) {
    CHECK_INPUT(x);
    AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "run", ([&] {
        k<scalar_t><<<(x.numel() + 63) / 64, 64>>>(x.data_ptr<scalar_t>(), x.numel());
    }));
    return x;
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run); }
'''""")
    assert launch.block == (64,) and [p.dtype for p in compiled.parameters] == ["float32", "int64"]

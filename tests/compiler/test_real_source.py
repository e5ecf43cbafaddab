"""Source as projects and forums have it compiles, and to the kernel that was meant."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine.compiler.source import Source
from reduction_lab.engine.core.errors import CompileError, UnsupportedError
from reduction_lab.engine.own.options import Options

SUM = "atomicAdd(out, x[threadIdx.x]);"
BRANCHING = """__device__ int total(int v) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0u, v);
#else
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
#endif
}
__global__ void k(const int* x, int* out) { *out = total(x[threadIdx.x]); }
__global__ void plain(const int* x, int* out) { *out = *x; }"""


def compiled(text, **settings):
    options = Options(**{"shape": (1024,), "block": (128,)} | settings)
    source = Source.of(text)
    kernel = source.choose(options.kernel)
    return source.compile(kernel, options.for_compiler, source.launch(kernel))


def types(result):
    return [(p.dtype, p.ndim, p.width) for p in result.parameters]


@pytest.mark.parametrize(("card", "target"), [(None, 75), (75, 75), (86, 80), (90, 80)])
def test_each_architecture_gets_its_own_branch(card, target):
    result = compiled(BRANCHING, kernel="k", architecture=card)
    assert [(number, "redux" in kernel.ptx) for number, kernel in result.branches] == [
        (75, False),
        (80, True),
    ]
    assert result.kernel == dict(result.branches)[target] and f".target sm_{target}" in result.kernel.ptx


def test_a_branch_through_a_macro_and_none_where_the_kernel_does_not_ask():
    assert compiled(BRANCHING, kernel="plain").branches == ()
    text = "#define NEW (__CUDA_ARCH__ > 860)\n#if NEW\n#define K 2\n#else\n#define K 1\n#endif\n"
    result = compiled(text + "__global__ void k(int* x) { *x = K; }")
    assert [number for number, _ in result.branches] == [75, 87]


@pytest.mark.parametrize(("card", "is_older"), [(None, False), (75, True)])
def test_bfloat16_is_compiled_for_ampere_and_again_for_an_older_card(card, is_older):
    text = BRANCHING.replace("k(const int*", "k(const __nv_bfloat16*")
    oldest = compiled(text, kernel="k", architecture=card).branches[0][1]
    assert ".target sm_80" in oldest.ptx and "redux" not in oldest.ptx
    assert (".target sm_75" in oldest.older_card_ptx) == is_older


def test_halves_and_their_pairs_in_cpp():
    text = """template <class T> __global__ void k(const T* a, half2* b, const __nv_bfloat162* c, __half d) {
        b[0].x = __float2half(float(a[0]) + float(c[0].y)) + d; }"""
    result = compiled(text, dtype="bfloat16")
    assert types(result) == [("bfloat16", 1, 1), ("float16", 1, 2), ("bfloat16", 1, 2), ("float16", 0, 1)]
    assert [p.const for p in result.parameters] == [True, False, True, False]


@pytest.mark.parametrize(("name", "instruction"), [("float16", "add.f16"), ("bfloat16", "")])
def test_numbas_half_arithmetic_is_linked_in(name, instruction):
    text = f"""from numba.cuda import types
@cuda.jit
def k(x, out):
    total = x[0] + x[1]
    out[0] = total * types.{name}(2.0)"""
    result = compiled(text, dtype=name)
    assert types(result)[0] == (name, 1, 1)
    assert ".extern .func" not in result.kernel.ptx and instruction in result.kernel.ptx


@pytest.mark.parametrize(
    ("head", "settings", "arguments"),
    [
        ("class T, unsigned blockSize, bool nIsPow2", {}, "float, 128, true"),
        (
            "class T, unsigned blockSize, bool nIsPow2",
            {"shape": (1000,), "dtype": "int32"},
            "int, 128, false",
        ),
        ("class T, unsigned blockSize, bool nIsPow2", {"shape": (128,)}, "float, 128, false"),
        ("class T, int BLOCK = 256, int ITEMS_PER_THREAD = 3", {}, "float, 128, 3"),
        ("class T, int kNumWarps, int kItems, int COLS", {"shape": (4, 48)}, "float, 4, 1, 48"),
    ],
)
def test_template_arguments_suit_the_launch(head, settings, arguments):
    result = compiled(f"template <{head}> __global__ void k(T* x, T* out) {{ {SUM} }}", **settings)
    assert f"k<{arguments}>" in result.notes[0]
    assert result.fitted == (("nIsPow2",) if "true" in arguments else ())


@pytest.mark.parametrize(("launch", "size"), [("k<256><<<4, 256>>>", 128), ("k<64><<<4, 128>>>", 64)])
def test_the_hosts_instance_follows_the_block_only_if_it_matched_its_own(launch, size):
    text = (
        f"template <int B> __global__ void k(int* x, int* out) {{ {SUM} }}\nint main() {{ {launch}(a, b); }}"
    )
    assert f"k<{size}>" in compiled(text).notes[0]


def test_a_parameter_may_share_a_later_macros_name():
    text = """struct Job { int* x; int N; };
    __global__ void k(Job job, int* out, int SIZE, int type) { *out = job.x[job.N + SIZE + type]; }
    #define SIZE 1024
    #define N 4
    #define type float"""
    assert [p.name for p in compiled(text).parameters] == ["job.x", "job.N", "out", "SIZE", "type"]


def test_unused_parameters_may_have_any_type():
    text = f"__global__ void k(int* x, const Settings s, State* states, float** rows, int* out) {{ {SUM} }}"
    assert [p.struct_bytes for p in compiled(text).parameters] == [0, 1, 8, 8, 0]
    with pytest.raises(CompileError, match='"Settings" is undefined'):
        compiled(text.replace(SUM, "*out = s.n;"))


def test_a_kernel_that_the_preprocessor_leaves_out():
    text = f"#ifdef FAST\n__global__ void k(int* x, int* out) {{ {SUM} }}\n#endif"
    with pytest.raises(CompileError, match="inside an #if"):
        compiled(text)
    assert compiled(text, args={"FAST": "1"}).kernel.name == "k"


@pytest.mark.parametrize("use", ["cuda.jit(first(cuda))[1, 8](out)", "Problem('First', first, out).show()"])
def test_a_factorys_kernel_has_the_constants_of_its_own_time(use):
    factory = (
        "TPB = {}\ndef {}(cuda):\n    def call(out):\n        out[cuda.threadIdx.x] = TPB\n    return call\n"
    )
    text = f"{factory.format(12345, 'first')}{use}\n{factory.format(3, 'second')}"
    assert "12345" in compiled(text, kernel="first", dtype="int32").kernel.ptx


def test_a_factory_is_given_its_one_calls_arguments():
    text = """from numba_cuda_mlir import cuda
def make(size):
    @cuda.jit
    def k(out):
        out[0] = size
    return k
kernel = make(12345)"""
    assert "12345" in compiled(text, kernel="kernel", dtype="int32").kernel.ptx


@pytest.mark.parametrize(
    "text",
    [
        "__global__ void k(half* x) { assert(x); x[0] = __hadd(x[1], x[2]); }",
        "@cuda.jit('void(float16[:])')\ndef k(x):\n    assert x.size\n    x[0] = max(x[1] + x[2], x[3])",
    ],
)
def test_ptx_names_no_folder(text):
    ptx = compiled(text).kernel.ptx
    strings = [
        bytes(map(int, re.findall(r"\d+", each))) for each in re.findall(r"(?:= \{|\.b8 )([\d, ]+)", ptx)
    ]
    everything = ptx + b"".join(strings).decode(errors="replace")
    assert not any(folder in everything for folder in (str(Path.cwd()), sys.prefix, "site-packages"))
    assert not re.search(r"\.file.*[/\\]", ptx)


def test_types_and_enums_are_those_of_the_hosts_call():
    text = """enum class Kind { Sum, Max };
    struct Add { __device__ int operator()(int a, int b) const { return a + b; } };
    template <Kind K, class T, class Op> __global__ void k(T* x, T* out, Op op) { *out = op(x[0], x[1]); }
    int main() { int *a, *b; k<Kind::Max><<<1, 1>>>(a, b, Add()); }"""
    assert "k<Kind::Max, int, Add>" in compiled(text).notes[0]


def test_both_arms_of_an_if_may_open_the_same_block():
    text = "__global__ void k(int* x) {\n#if A\nif (x[0]) {\n#else\nif (x[1]) {\n#endif\n*x = 1; } }"
    assert types(compiled(text + "\nint main() { std::cout << 1; }")) == [("int32", 1, 1)]


def test_a_kernel_that_launches_kernels_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="dynamic parallelism"):
        compiled("__global__ void k(int* x) { if (*x) k<<<1, 1>>>(x + 1); }")


def test_a_kernel_for_the_tensor_cores_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="tensor cores"):
        compiled("#include <mma.h>\n__global__ void k(float* x) { nvcuda::wmma::fill_fragment(*x, 0.f); }")


def test_a_launch_in_the_hosts_macro_is_not_the_kernels():
    source = (
        "__global__ void k(int* x) { *x += 1; }\n#define RUN(N) \\\n  k<<<1, N>>>(p);\nvoid f() { RUN(4) }"
    )
    assert compiled(source).kernel.name == "k"


def test_a_scripts_arrays_keep_their_own_types():
    text = """Hi all, it's my first kernel (and it uses cuda.grid):

    @cuda.jit
    def k(x, out):
        out[0] = x[cuda.grid(1)]

which I launch like this:

  k[1, 64](np.ones(64, np.float16), np.zeros(1, np.int32))

Thanks!"""
    assert types(compiled(text)) == [("float16", 1, 1), ("int32", 1, 1)]


@pytest.mark.parametrize(
    "body",
    [
        "using S = cub::WarpScan<int>; __shared__ S::TempStorage s; S(s).InclusiveSum(x[t], out[t]);",
        "out[t] = cg::inclusive_scan(cg::tiled_partition<32>(cg::this_thread_block()), x[t]);",
    ],
)
def test_the_libraries_scans_run(body, check):
    text = f"__global__ void k(const int* x, int* out) {{ int t = threadIdx.x; {body} }}"
    values = np.arange(32) % 7
    assert list(check(text, data=values.tolist(), block=32, op="none").result) == values.cumsum().tolist()


def test_a_lambda_may_be_marked_as_device_code(check):
    source = """__global__ void k(const int* in, int* out) {
        auto both = [] __host__ __device__ (int a, int b) { return a + b; };
        atomicAdd(out, both(in[threadIdx.x], in[threadIdx.x + 32]));
    }"""
    assert check(source, n=64, block=32).verdict == "correct"

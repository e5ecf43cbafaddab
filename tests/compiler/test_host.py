"""What the host code's launch reads as, for its own sizes and for others."""

from pathlib import Path

import pytest

from reduction_lab.engine.compiler.outline import Fill, Given
from reduction_lab.engine.compiler.source import Source
from reduction_lab.engine.teaching import lessons

CUDA = "template <class T, int B> __global__ void k(const T* in, T* out, int n) {}\n"
NUMBA = "@cuda.jit\ndef k(values, out, n):\n    pass\n"
OTHER = Given({"n": 1000}, {"in": (1000,), "values": (1000,)}, (128,), "float64")


def launch(text, given=None):
    source = Source.of(text)
    return source.launch(source.kernels[0], given)


def sizes(text, given=None):
    found = launch(text, given)
    return found.grid, found.block, found.shared_bytes


def in_main(statements, above=""):
    return f"{CUDA}{above}\nint main(int argc, char** argv) {{ {statements} }}"


@pytest.mark.parametrize(
    ("statements", "above", "written", "other"),
    [
        ("const int n(4096), t = 256; k<<<(n + t - 1) / t, t, t * sizeof(float)>>>(a, b, n);", "",
         ((16,), (256,), 1024), ((8,), (128,), 512)),
        ("int n = 1 << 12; dim3 t(256, 1), g; g.x = n / t.x; k<<<g, t>>>(a, b, n);", "",
         ((16,), (256,), 0), ((7,), (128,), 0)),
        ("k<<<UP(N, T), T>>>(a, b, N);",
         "#define N 4096\n#define T 256\n#define UP(a, b) (((a) + (b) - 1) / (b))",
         ((16,), (256,), 0), ((8,), (128,), 0)),
        ("run<float>(a, b, 4096, 256);",
         "int up(int a, int b) { if (a % b) return a / b + 1; return a / b; }\ntemplate <class T> "
         "void run(T* a, T* b, int n, int t) { k<<<up(n, 2 * t), t, t * sizeof(T)>>>(a, b, n); }",
         ((8,), (256,), 1024), ((4,), (128,), 1024)),
        ("int n = 4096, t = 256; while (n > 1) { int g = (n + t - 1) / t; k<<<g, t>>>(a, b, n); n = g; }", "",
         ((16,), (256,), 0), ((8,), (128,), 0)),
        ("int n = 64; if (argc > 1) n = atoi(argv[1]); int t = 32; k<<<n / t, t>>>(a, b, n);", "",
         ((2,), (32,), 0), ((7,), (128,), 0)),
        ("int n = 64, t = 32; void* args[] = {&a, (void*)&b, &n};"
         "cudaLaunchCooperativeKernel((void*)k, n / t, t, args, 8 * t);", "",
         ((2,), (32,), 256), ((7,), (128,), 1024)),
        ("k<<<(size + t - 1) / t, t, t * 4>>>(a, b, size);", "", (None, None, None), ((8,), (128,), 512)),
        # Numbers that were meant for the old sizes say nothing of the new.
        ("int n = 1024, t = 256; k<<<4, t, 1024>>>(a, b, n);", "",
         ((4,), (256,), 1024), (None, (128,), None)),
        ("int n = 1024, t = 256; k<<<(n + 255) / 256, t>>>(a, b, n);", "",
         ((4,), (256,), 0), (None, (128,), 0)),
        ("int r = 8, c = 4, t = 32, n = r * c; k<<<r, t>>>(a, b, n);", "",
         ((8,), (32,), 0), (None, (128,), 0)),
        ("int n = 1024; k<<<n / 256, 256>>>(a, b, n);", "", ((4,), (256,), 0), ((3,), (256,), 0)),
        # What only running would tell.
        ("int g = 1, t = 32; plan(&g); k<<<g, t>>>(a, b, 5);", "", (None, (32,), 0), (None, (128,), 0)),
        ("int g = 1; for (int i = 0; i < 3; i++) g *= 2; k<<<g, 32>>>(a, b, n);", "",
         (None, (32,), 0), (None, (32,), 0)),
    ],
)  # fmt: skip
def test_cpp_sizes(statements, above, written, other):
    text = in_main(statements, above)
    assert (sizes(text), sizes(text, OTHER)) == (written, other)


def test_a_macro_without_brackets_is_pasted_as_the_compiler_would():
    assert launch(in_main("k<<<N / 4, 32>>>(a, b, N);", "#define N 64 + 64")).grid == (80,)


def test_only_the_lines_that_the_preprocessor_keeps_count():
    above = "#if !WIDE\ntypedef float real;\n#else\ntypedef double real;\n#endif"
    text = in_main("k<<<1, 32, 32 * sizeof(real)>>>(a, b, 32);", above)
    assert [launch(each).shared_bytes for each in (text, f"#define WIDE 1\n{text}")] == [128, 256]


def test_a_switch_gives_the_instance_for_the_block():
    cases = "".join(f"case {t}: k<float, {t}><<<g, t, s>>>(a, b, n); break;" for t in (256, 128, 64))
    text = f"{CUDA}void f(int n, int g, int t) {{ int s = t < 64 ? 256 : 4 * t; switch (t) {{ {cases} }} }}"
    found = launch(text, OTHER)
    assert (found.template, found.shared_bytes, found.grid) == (("float", "128"), 512, None)
    assert launch(text).template == ("float", "")


def test_a_block_may_be_laid_out_by_the_host():
    text = f"{CUDA}void run(int n, int t) {{ int y = t / 32; k<<<n / y, dim3(32, y)>>>(a, b, n); }}"
    assert sizes(text, OTHER) == ((250,), (32, 4), 0)


@pytest.mark.parametrize(
    ("filling", "fill"),
    [
        ("for (int i = 0; i < n; i++) h[i] = i;", Fill(0, 1)),
        ("for (int i = 0; i < n; ++i) { h[i] = 2.f * i + 1; total += h[i]; }", Fill(1, 2)),
        ("ones(h, n);", Fill(1)),
        ("memset(h, 0, n * sizeof(float));", Fill(0)),
        ("memset(h, 0, n);", None),
        ("for (int i = 0; i < n / 2; i++) h[i] = i;", None),
        ("for (int i = 0; i < n; i++) h[i] = i % 50;", None),
        ("for (int i = 0; i < n; i++) h[i] = rand();", None),
        ("for (int i = 0; i < n; i++) if (i != 40) h[i] = 1;", None),
        ("for (int i = 0; i < n; i++) { h[i] = total; total += 1; }", None),
        ("ones(h, n); h[7] = 9;", None),
        ("ones(h, n); float* p = h + 1; *p = 9;", None),
        ("ones(h, n); shuffle(h);", None),
    ],
)
def test_how_cpp_fills_its_arrays(filling, fill):
    found = launch(
        in_main(
            f"const int n = 64; float total = 0, low = -FLT_MAX, *h = new float[n], *a, *b; {filling}"
            "CHECK(cudaMalloc((void**)&a, n * sizeof(float))); cudaMalloc(&b, sizeof(float));"
            "cudaMemcpy(a, h, n * sizeof(*h), cudaMemcpyHostToDevice);"
            "cudaMemcpy(b, &low, sizeof(float), cudaMemcpyHostToDevice); k<<<1, n>>>(a, b, n);",
            "void ones(float* p, int n) { for (int i = 0; i < n; i++) p[i] = 1; }",
        )
    )
    assert (found.fills.get("in"), found.lengths) == (fill, {"in": 64, "out": 1})
    assert found.fills["out"].start < -3e38


@pytest.mark.parametrize(
    ("script", "written", "other"),
    [
        ("n, t = 4096, 256\nx = cuda.to_device(np.ones(n))\nk[math.ceil(n / t), t, 0, 4 * t](x, out, n)",
         ((16,), (256,), 1024), ((8,), (128,), 512)),
        ("def up(a, b):\n    return -(-a // b)\ndef run(x, t=64):\n"
         "    k[up(len(x), t), t, 0, t * x.dtype.itemsize](x, out, x.size)",
         (None, (64,), None), ((8,), (128,), 1024)),
        ("def run(x, t):\n    k[x.size // t, t](x, out, x.shape[0])\nrun(np.zeros(512), 32)",
         ((16,), (32,), 0), ((7,), (128,), 0)),
        ("t = 1\nwhile t < 100:\n    t *= 2\nk[1, t](x, out, n)", ((1,), None, 0), (None, (128,), 0)),
        ("t = 256\nk[4, t, 0, 1024](np.ones(1024), out, 1024)", ((4,), (256,), 1024), (None, (128,), None)),
        ("n, t = 4096, 256\nk[n.bit_length(), t](np.ones(n), out, n)", ((13,), (256,), 0), (None, (128,), 0)),
    ],
)  # fmt: skip
def test_python_sizes(script, written, other):
    assert (sizes(NUMBA + script), sizes(NUMBA + script, OTHER)) == (written, other)


@pytest.mark.parametrize(
    ("filling", "fill"),
    [
        ("x = np.arange(64, dtype=np.float32)", Fill(0, 1)),
        ("x = np.arange(1, 65).astype('float32')\nprint(x.sum())", Fill(1, 1)),
        ("x = np.ones(64)\nx[3] = 5", None),
        ("x = np.arange(64)\nnp.random.shuffle(x)", None),
        ("x = np.random.rand(64)", None),
    ],
)
def test_how_python_fills_its_arrays(filling, fill):
    found = launch(f"{NUMBA}{filling}\nout = np.full(1, -np.inf)\nk[1, 64](cuda.to_device(x), out, 64)")
    assert (found.fills.get("values"), found.fills["out"]) == (fill, Fill(float("-inf")))


def test_the_bytes_of_every_lesson_with_a_wrapper_are_read():
    texts = [path.read_text(encoding="utf-8") for path in Path(lessons.__file__).parent.glob("*/faulty.py")]
    texts = [text for text in texts if "threads * 4]" in text]
    given = Given(shapes={"values": (1000,)}, block=(64,))
    assert texts and {sizes(text.replace("threads * 4", "threads * 8"), given)[2] for text in texts} == {512}


def test_host_code_that_multiplies_itself_is_left_unread():
    macros = "".join(f"#define A{i + 1}(x) A{i}(x) + A{i}(x)\n" for i in range(40))
    assert launch(in_main("k<<<A40(1), 32>>>(a, b, 1);", macros)) is None
    assert sizes(f"{NUMBA}def f(x):\n    return f(x) + f(x)\nk[f(1), 1](a, b, 1)")[0] is None

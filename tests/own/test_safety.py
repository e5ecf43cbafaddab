"""Pasted code is compiled, and that is all: it runs nothing on the host, and reads no file."""

import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

from reduction_lab.engine.core.errors import InputError, LabError, LimitError
from reduction_lab.engine.own.checker.prepare import prepare

BODY = "    cuda.atomic.add(out, 0, x[cuda.grid(1)])\n"
KERNEL = f"@cuda.jit\ndef k(x, out):\n{BODY}"
CUDA = "__global__ void k(int* x, int* out) { atomicAdd(out, x[threadIdx.x]); }\n"


@pytest.mark.parametrize(
    "source",
    [
        f"TOUCH\n{KERNEL}",
        f"UNUSED = TOUCH\nclass A:\n    TOUCH\n{KERNEL}k[TOUCH, 1](TOUCH)",
        f"@cuda.jit\ndef k(x: TOUCH, out) -> TOUCH:\n{BODY}",
        f"@cuda.jit(fastmath=TOUCH)\ndef k(x, out):\n{BODY}",
    ],
)
def test_host_code_is_left_out(source, tmp_path, check):
    assert check(source.replace("TOUCH", f"open({str(tmp_path / 'made')!r}, 'w')"), n=4, block=4).correct
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "source",
    [
        f"N = TOUCH\n{KERNEL}    out[N] = 0",
        f"{KERNEL}    TOUCH",
        f"@cuda.jit\ndef k(x, out, n=TOUCH):\n{BODY}",
        f"@cuda.jit(TOUCH)\ndef k(x, out):\n{BODY}",
        f'@cuda.jit("TOUCH")\ndef k(x, out):\n{BODY}',
        f'@cuda.jit(["void(f4[:], f4[:])", "void(f4[:], TOUCH)"])\ndef k(x, out):\n{BODY}',
        f"@cuda.jit(link=['kernel.cu'])\ndef k(x, out):\n{BODY}",
        f"@cuda.jit(**{{'link': []}})\ndef k(x, out):\n{BODY}",
        f"@cuda.jit\n@TOUCH\ndef k(x, out):\n{BODY}",
        f"import os\n{KERNEL}    os.getcwd()",
        f"from os import getcwd as min\n{KERNEL}    min()",
        f"{KERNEL}    import os",
        f"{KERNEL}    x.__class__",
        f"{KERNEL}    alias = cuda\n    alias.cudadrv",
        f"{KERNEL}    np.load('a')",
        f"{KERNEL}    with numba.objmode():\n        pass",
        f"N = 9**9**9\n{KERNEL}    out[N] = 0",
        f"N = 'a' * 10**10\n{KERNEL}    out[N] = 0",
    ],
)
def test_python_outside_the_allow_list_is_refused_on_its_line(source, tmp_path):
    with pytest.raises(LabError, match="not allowed|allowed as|never run|not defined") as refusal:
        prepare(source.replace("TOUCH", f"open({str(tmp_path / 'made')!r}, 'w')"), n=4, block=4)
    assert refusal.value.line and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "lines",
    [
        '#include "FILE"',
        "#include <FILE>",
        '#include "../../notes"',
        '#define NAME "FILE"\n#include NAME',
        '#/* */include "FILE"',
        '#include_next "FILE"',
        '#embed "FILE"',
        '#if __has_include("FILE")\n#endif',
        '__device__ int a = 1\n%:include "FILE"\n;',
        '__device__ int a = 1\n%:inc\\\nlude "FILE"\n;',
        '__device__ int a() { asm(".incbin \\"FILE\\""); }',
        '__device__ __noinline__ int a() { asm volatile(".inc" "bin \\"FILE\\""); return 1; }',
    ],
)
def test_cpp_cannot_name_a_file(lines, tmp_path):
    (tmp_path / "private.h").write_text("#error private words\n")
    uses = "a()" if "a()" in lines else "a" if " a " in lines else "0"
    source = lines.replace("FILE", str(tmp_path / "private.h")) + "\n" + CUDA.replace("]);", f"] + {uses});")
    with pytest.raises(InputError, match="not allowed") as refusal:
        prepare(source, n=4, block=4)
    assert "private words" not in refusal.value.message


@pytest.mark.parametrize("directive", ['#include "beside.h"', '#inc\\\nlude "beside.h"'])
def test_a_header_beside_the_kernel_is_not_read(directive, tmp_path, monkeypatch, check):
    (tmp_path / "beside.h").write_text("#error read\n")
    monkeypatch.chdir(tmp_path)
    assert check(f"{directive}\n{CUDA}", filename=str(tmp_path / "k.cu"), n=4, block=4).correct


def test_an_endless_loop_is_an_unfinished_check(check):
    source = (
        "__global__ void k(volatile int* x, int* out) { for (unsigned h = 4; h >= 0; h /= 2) *out += x[h]; }"
    )
    report = check(source, n=8, block=1, seconds=0.2)
    assert (report.trace.checked, report.exit_status) == ("incomplete", 2)
    assert "never ends" in report.trace.unfinished


@pytest.mark.parametrize("settings", [{"grid": 2**30}, {"n": 2**30}, {"args": {"out": "output[2^30]"}}])
def test_a_huge_launch_is_refused_before_it_runs(settings):
    with pytest.raises(LimitError, match="limit"):
        prepare(CUDA, **{"n": 4, "block": 4} | settings)


def test_the_page_is_off_on_an_open_server(request, monkeypatch):
    real = config.get_option
    monkeypatch.setattr(
        "streamlit.get_option", lambda key: "0.0.0.0" if key == "server.address" else real(key)
    )
    page = AppTest.from_file(request.config.rootpath / "pages" / "your_kernel.py", default_timeout=60).run()
    assert page.subheader[0].value == "This page is off"
    assert not page.button and not page.exception

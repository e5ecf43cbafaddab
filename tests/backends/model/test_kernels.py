"""Kernels at the edges of the checks. Each file's first line gives its launch and the first finding due."""

from pathlib import Path

import pytest

from reduction_lab.engine import check

pytest.importorskip("numba_cuda")
KERNELS = sorted(p for p in (Path(__file__).parent / "kernels").iterdir() if p.is_file())


def checked(path, backend="model"):
    source = path.read_text()
    expectation, _, launch = source.splitlines()[0].partition("expect:")[2].partition("|")
    options = {"op": "sum", "data": "digits", "result": "first", "shared_bytes": 0}
    options |= {k: int(v) if v.isdigit() else v for k, v in (pair.split("=") for pair in launch.split())}
    if "out" in options:
        options["args"] = {"out": options.pop("out")}
    return check(source, filename=path.name, backend=backend, **options), expectation.split()


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_first_finding(path):
    report, (kind, *line) = checked(path)
    assert report.trace.checked == "all", report
    if kind == "none":
        assert report.correct and not report.findings, report
    else:
        assert report.findings and report.findings[0].kind == kind, report
        assert not line or report.findings[0].line == int(line[0]), report
    assert report.to_json()["steps"]


def test_recursion_is_refused_by_name(tmp_path):
    path = tmp_path / "recursive.cu"
    path.write_text(
        "// expect: none | n=8 block=1 grid=1\n"
        "__device__ __noinline__ float tree(const float* x, int n) {\n"
        "    return n == 1 ? *x : tree(x, n / 2) + tree(x + n / 2, n / 2);\n"
        "}\n"
        "__global__ void k(const float* x, float* out, int n) { *out = tree(x, n); }\n"
    )
    report, _ = checked(path)
    assert report.exit_status == 2 and "a recursive call" in report.trace.unfinished


def test_a_grid_barrier_never_opens_without_one_of_its_blocks(tmp_path):
    path = tmp_path / "block_too_many.py"
    source = (KERNELS[0].parent / "grid_barrier_after_returns.py").read_text()
    path.write_text(source.replace("grid=3", "grid=4"))
    assert "barrier on line 14 never opens" in checked(path)[0].trace.unfinished

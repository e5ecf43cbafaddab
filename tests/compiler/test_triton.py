"""Triton kernels, from the script to the verdict. Those that compile skip where Triton is not installed."""

import importlib.metadata
import importlib.util
import re
import runpy
import tomllib
from pathlib import Path

import pytest

from reduction_lab.engine.compiler.outline import Given
from reduction_lab.engine.compiler.settings import CompileSettings
from reduction_lab.engine.compiler.source import Source
from reduction_lab.engine.core.errors import CompileError, InputError, LabError
from reduction_lab.engine.own.fix.offer import find_fix, find_fix_at_launch

CASES = Path(__file__).parents[1] / "cases"
FRAMEWORKS = tomllib.loads((CASES / "frameworks" / "cases.toml").read_text(encoding="utf-8"))["case"]
needs_triton = pytest.mark.skipif(not importlib.util.find_spec("triton"), reason="needs the extra `triton`")
HEAD = "import triton\nimport triton.language as tl\n\n@triton.jit\ndef kernel(x, out):\n"
CALL = "\nsum_rows(torch.randn(3, 300))\n"


def launch(text, kernel=None, **given):
    source = Source.of(text)
    return source.launch(source.choose(kernel), Given(**given))


def test_without_the_extra_a_paste_gets_the_command_that_installs_it(case, monkeypatch):
    def absent(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", absent)
    source = Source.of(case("frameworks/ok-triton-sum.py"))
    with pytest.raises(CompileError, match=r"Triton is not installed.*pip install \"triton"):
        source.compile(source.choose(None), CompileSettings(), None)


def test_shapes_strides_types_and_constexprs_are_read_with_no_pytorch(case):
    found = launch(case("triton/correct.py"), "column_sums")
    assert (found.grid, found.block, found.shapes) == ((3,), (128,), {"x": (37, 48), "out": (48,)})
    assert found.scalars == {"rows": 37, "cols": 48, "stride_row": 48}
    assert found.template[-3:] == ("1", "16", "16")
    assert launch(case("triton/correct.py"), "rms_norm").dtypes == {"x": "float16", "y": "float16"}


def test_a_transposed_tensor_has_its_strides_swapped(case):
    text = case("triton/correct.py").replace('torch.randn(37, 48, device="cuda")', "torch.randn(48, 37).t()")
    found = launch(text, "column_sums")
    assert found.scalars == {"rows": 37, "cols": 48, "stride_col": 37} and found.shapes["x"] == (48, 37)


def test_the_launch_follows_another_shape(case):
    found = launch(case("triton/wrapper.py"), shapes={"x": (5, 700)})
    assert (found.grid, found.scalars, found.template[-1]) == ((5,), {"stride": 700, "cols": 700}, "1024")


def test_rows_keep_their_length_when_a_launch_is_scaled_down(case):
    found = launch(case("triton/wrapper.py") + "sum_rows(torch.randn(4000, 781))", most_cells=1 << 14)
    assert found.shapes["x"][1] == 781 and found.lengths["x"] <= 1 << 14


@needs_triton
@pytest.mark.parametrize("entry", FRAMEWORKS, ids=lambda entry: entry["file"])
def test_the_frameworks_cases(command, entry):
    report = command("check", CASES / "frameworks" / entry["file"], *entry["args"].split(), "--json").json
    assert report["verdict"] in entry["verdict"]
    assert set(entry.get("kinds", ())) <= {finding["kind"] for finding in report["findings"]}
    assert set(entry.get("lines", ())) <= {finding["line"] for finding in report["findings"]}
    assert not any(re.search("(?i)thread", finding["message"]) for finding in report["findings"])


@needs_triton
@pytest.mark.parametrize(
    ("kernel", "op"),
    {
        "column_sums": "sum",
        "row_argmax": "argmax",
        "running_total": "scan",
        "whole_sum": "sum",
        "short_sum": "sum",
        "softmax_in_place": "softmax",
        "double_in_place": None,
        "largest": "max",
        "row_min": "min",
        "rms_norm": "rmsnorm",
        "partial_dots": "dot",
        "transpose": "transpose",
    }.items(),
)
def test_the_compilers_own_threads_and_shared_memory_raise_no_alarm(check, case, kernel, op):
    report = check(case("triton/correct.py"), kernel=kernel)
    assert (report.findings, report.trace.op) == ((), op)
    assert report.verdict == ("correct" if op else "unverified")


@needs_triton
@pytest.mark.parametrize(("block", "strides"), [(32, [16, 8, 4, 2, 1]), (128, [16, 8, 4, 2, 1, 2, 1])])
def test_one_sum_is_shuffles_on_its_own_line_and_shared_memory_only_between_warps(
    check, case, block, strides
):
    report = check(case("frameworks/ok-triton-sum.py"), block=block)
    assert report.verdict == "correct"
    assert [step.stride for step in report.story.steps if step.stride] == strides
    assert {step.line for step in report.story.steps if step.stride} == {10}
    assert any(array.space == "shared" for array in report.trace.arrays) == (block > 32)


@needs_triton
def test_a_load_of_what_other_threads_of_the_program_stored_is_a_race(check):
    body = "    i = tl.arange(0, 128)\n    tl.store(x + i, tl.load(x + i) * 2)\n"
    body += "    tl.store(out + i, tl.load(x + 127 - i))\n"
    assert check(HEAD + body, n=128).findings[0].headline == "A program races with itself"
    assert "tl.debug_barrier()" in find_fix_at_launch(HEAD + body, n=128, backend="model").fix.source


@needs_triton
def test_a_wrapper_with_no_caller_is_checked_at_assumed_and_at_ragged_sizes(check, case):
    report = check(case("triton/wrapper.py"))
    assert (report.verdict, report.trace.sources["n"]) == ("correct", "assumed")
    unmasked = check(case("triton/wrapper.py").replace(", mask=c < cols, other=0.0", ""))
    assert unmasked.verdict == "unverified" and unmasked.trace.excuse


@needs_triton
def test_a_constexpr_can_be_set_and_the_grid_follows(check, case):
    report = check(case("frameworks/ok-triton-sum.py"), args={"BLOCK": 64}, n=3000)
    assert (report.verdict, report.trace.passes[0].grid) == ("correct", (47, 1, 1))


@needs_triton
def test_every_configuration_must_pass(check, case):
    assert check(case("triton/autotuned.py")).verdict == "correct"
    report = check(case("triton/autotuned.py").replace('args["BLOCK"] == 0', "128 == 0"))
    assert report.findings[0].kind == "oob-global"
    assert any("BLOCK = 512" in note for note in report.notes)


@needs_triton
def test_an_autotuned_total_must_be_reset(check, case):
    source = case("triton/autotuned.py").replace('    reset_to_zero=["out"],\n', "")
    assert [(each.kind, each.line) for each in check(source).findings] == [("host-call", 6)]
    assert 'restore_value=["out"]' in find_fix_at_launch(source, backend="model").fix.source


@needs_triton
@pytest.mark.parametrize(
    ("file", "text"),
    {
        "triton-sum-unmasked.py": "tl.load(x + i, mask=i < n, other=0.0)",
        "triton-row-max-pads-with-zero.py": 'mask=c < cols, other=-float("inf"))',
        "triton-sum-plain-add.py": "tl.atomic_add(out, tl.sum(v, axis=0))",
    }.items(),
)
def test_fixes(case, file, text):
    assert text in find_fix_at_launch(case(f"frameworks/{file}"), backend="model").fix.source


@needs_triton
def test_a_block_that_is_too_small_is_made_to_follow_the_row(case):
    right = case("triton/wrapper.py") + CALL
    fix = find_fix(right.replace("triton.next_power_of_2(cols)", "256"), backend="model", seconds=60).fix
    assert fix.source == right


@needs_triton
def test_a_matrix_product_on_the_tensor_cores_is_incomplete(check):
    body = "    i = tl.arange(0, 16)\n    i = i[:, None] * 16 + i[None, :]\n"
    body += "    a = tl.load(x + i)\n    tl.store(out + i, tl.dot(a, a))\n"
    report = check(HEAD + body, n="16x16")
    assert report.verdict == "incomplete" and "tl.dot" in report.trace.unfinished


@needs_triton
def test_a_compile_error_is_on_the_users_line(check):
    with pytest.raises(CompileError, match="power of 2") as raised:
        check(HEAD + "    i = tl.arange(0, 100)\n    tl.store(out, tl.sum(tl.load(x + i)))\n")
    assert raised.value.line == 6


@needs_triton
def test_a_live_function_is_checked_as_its_text(check, tmp_path):
    path = tmp_path / "live.py"
    body = "    tl.store(out, tl.sum(tl.load(x + tl.arange(0, SIZE))))\n"
    path.write_text(f"{HEAD}{body}SIZE = tl.constexpr(64)\n", encoding="utf-8")
    report = check(runpy.run_path(str(path))["kernel"], n=64)
    assert (report.verdict, report.trace.op) == ("correct", "sum")


@needs_triton
@pytest.mark.parametrize(
    "statement",
    [
        "open(MARK, 'w')",
        "pathlib.Path(MARK).touch()",
        "touch(MARK)",
        "tl.core.builtins.open(MARK, 'w')",
        "tl.math.core.builtins.open(MARK, 'w')",
        "tl.extra.libdevice.core.builtins.open(MARK, 'w')",
        "module = tl",
        "tl.sum.fn.__globals__['core'].builtins.open(MARK, 'w')",
        "getattr(tl.load, '__globals__')['builtins'].open(MARK, 'w')",
        "getattr(tl.load, '__globals__')['builtins'].get(1); getattr = 1",
        "getattr(getattr(tl.load, '__globals__')['builtins'], 'open')(MARK, 'w'); getattr = 1",
        "__builtins__['open'](MARK, 'w'); __builtins__ = 1",
        "y: open(MARK, 'w') = 1",
        "f'{open(MARK, chr(119))}'",
        "'{0.__class__}'.format(x)",
        "tl.float32.value = 1",
        "tl.load(x, _semantic=1)",
        "tl.inline_asm_elementwise('trap;', '=r', [], tl.int32, False, 1)",
        "import os",
    ],
)
def test_the_compiler_is_given_nothing_that_runs_other_code(check, tmp_path, statement):
    mark = tmp_path / "mark"
    host = "import pathlib\n@triton.constexpr_function\ndef touch(name):\n    open(name, 'w')\n"
    with pytest.raises((InputError, CompileError)):
        check(
            f"{HEAD}    {statement}\n    tl.store(out, tl.load(x))\n{host}".replace("MARK", repr(str(mark)))
        )
    assert not mark.exists()


@needs_triton
def test_host_code_decorators_annotations_and_hooks_are_never_run(check, tmp_path):
    touch = f"open({str(tmp_path / 'mark')!r}, 'w')"
    source = f"""import triton, triton.language as tl
{touch}
@triton.autotune([triton.Config({{"BLOCK": 32}}, pre_hook=lambda _: {touch})], key=[{touch}])
@triton.heuristics({{"FLAG": lambda args: {touch}}})
@triton.jit(repr=lambda _: {touch})
def kernel(x: {touch}, out, BLOCK: tl.constexpr, FLAG: tl.constexpr) -> {touch}:
    tl.store(out, tl.sum(tl.load(x + tl.arange(0, BLOCK))))
kernel[lambda meta: ({touch},)](x, out, extern_libs={{"a": "b"}})
"""
    assert check(source, n=32).verdict == "correct"
    assert not list(tmp_path.iterdir())


@needs_triton
def test_compiling_has_a_time_limit(check, monkeypatch):
    monkeypatch.setattr("reduction_lab.engine.compiler.limits.COMPILE_SECONDS", 1.5)
    with pytest.raises(LabError, match="1.5 s"):
        check(HEAD + "    for i in tl.static_range(10 ** 9):\n        tl.store(out, tl.load(x))\n")


@needs_triton
@pytest.mark.parametrize("n", [None, "5x70"])
def test_a_kernel_with_no_launch_gets_the_strides_of_contiguous_tensors(check, case, n):
    alone = case("triton/correct.py").partition("table = ")[0]
    report = check(alone, kernel="column_sums", n=n)
    values = {row.name: row.value for row in report.call}
    assert (report.verdict, values["stride_row"], values["stride_col"]) == ("correct", values["cols"], "1")


@needs_triton
def test_an_assumed_block_is_never_the_cause_of_a_finding(check, case):
    report = check(case("frameworks/triton-sum-unmasked.py").partition("n = 1000")[0], n=1000)
    assert report.verdict == "unverified" and "BLOCK" in report.trace.doubts[0]


@needs_triton
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_matrix_loads_that_only_move_values_are_spelled_out(check, case, dtype):
    report = check(
        case("triton/correct.py"), kernel="transpose", n="32x64", grid="1x2", block=32, dtype=dtype
    )
    assert (report.verdict, report.trace.op) == ("correct", "transpose")


def test_an_optional_tensor_is_there_or_none_as_the_wrapper_decides(case):
    text = case("triton/wrapper.py").replace("def sum_rows(x):", "def sum_rows(x, out=None):")
    text = text.replace("    out = torch.empty(", "    if out is None:\n        out = torch.empty(")
    assert launch(text + CALL).shapes == {"x": (3, 300), "out": (3,)}
    assert launch(text + "sum_rows(torch.rand(3, 9), torch.rand(7))").shapes["out"] == (7,)


@needs_triton
def test_the_captions_say_why_shared_memory_is_used_and_call_no_write_lost(check, case):
    captions = " ".join(step.caption for step in check(case("frameworks/ok-triton-softmax.py")).story.steps)
    assert captions.count("4 warps (num_warps)") == 1 and "lost" not in captions


@needs_triton
def test_a_profile_advises_in_tritons_terms(command):
    profile = command("profile", CASES / "frameworks" / "ok-triton-sum.py", "--n", 1 << 24, "--json").json
    assert (profile["limit"], profile["line"]) == ("atomics", 10)
    assert "larger BLOCK" in str(profile["advice"])

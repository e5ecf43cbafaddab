"""The modelled device, called as a front end calls it. A call's line is made up, and a kernel's is real."""

import mmap
import struct
from contextlib import nullcontext
from functools import cache

import numpy as np
import pytest

from reduction_lab.engine.analysis.findings.finding import Finding
from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.backends.model.machine import session
from reduction_lab.engine.backends.model.machine.stops import OutOfTime
from reduction_lab.engine.backends.model.persistent import launch
from reduction_lab.engine.backends.model.persistent.heap import View
from reduction_lab.engine.compiler.cpp.facts import with_facts
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.geometry import Geometry, dim3
from reduction_lab.engine.core.ptx.kernel import Kernel
from reduction_lab.engine.core.trace.file import dumps
from reduction_lab.engine.core.trace.journal import HostCall, Journal
from reduction_lab.engine.own.programs import launch_progress
from reduction_lab.engine.own.programs.calls import CallFailed, Unfinished
from reduction_lab.engine.own.programs.device import Device, Loaded
from reduction_lab.engine.own.programs.page import program_page
from reduction_lab.engine.own.programs.pictures import to_save, traces
from reduction_lab.engine.own.programs.program import Wishes
from reduction_lab.engine.own.programs.report import ProgramReport, quoted_lines

SOURCE = """#define KERNEL extern "C" __global__ void
#define AT (blockIdx.x * blockDim.x + threadIdx.x)
KERNEL total(const float *x, float *y) { atomicAdd(y, x[AT]); }
KERNEL twice(const float *x, float *y) { y[AT] = 2 * x[AT]; }
KERNEL racy(const float *x, float *y) { *y += x[AT]; }
KERNEL positive(const float *x, float *y) { if (x[AT] > 0) atomicAdd(y, 1.f); }
KERNEL cancels(const float *x, float *y) { atomicAdd(y, x[AT] - x[AT]); }
KERNEL rounded(const float *x, int *y) { y[AT] = x[AT]; }
KERNEL through(const float **x, float *y) { atomicAdd(y, (*x)[AT]); }
KERNEL tell(const float *x) { printf("%d|%5.2f|%-3s|%lld|%#x|%c%%\\n", -AT, x[AT], "s", -5LL << 40, 255, 65); }
KERNEL endless(volatile float *x) { while (*x == 0) {} }
KERNEL gives_up(const float *x) { if (*x == 0) __trap(); }
KERNEL rows(const float *x, float *y) { for (int i = 0; i < 8; ++i) y[AT] = i ? fmaxf(y[AT], x[8 * AT + i]) : x[8 * AT]; }
KERNEL scan(const float *x, float *y) { float s = 0; for (int i = 0; i <= AT; ++i) s += x[i]; y[AT] = s; }
KERNEL dot(const float *x, const float *w, float *y) { atomicAdd(y, x[AT] * w[AT]); }
KERNEL bins(const int *x, int *y) { atomicAdd(y + x[AT], 1); }
KERNEL spread(const float *x, float *y) { atomicAdd(y + AT % gridDim.x, x[AT]); }
KERNEL counts(const int *x, int *y) { atomicAdd(y, x[AT] > 99); }
KERNEL tree(float *x, float *y) { for (int s = blockDim.x / 2; s; s /= 2) { if (AT < s) x[AT] += x[AT + s]; __syncthreads(); } if (!AT) *y = *x; }
KERNEL tile(const float *x, float *y) { __shared__ float c[64]; c[AT] = x[AT]; for (int s = blockDim.x / 2; s; s /= 2) { __syncthreads(); if (AT < s) c[AT] += c[AT + s]; } if (!AT) *y = *c; }
KERNEL by_index(float *x, float *y) { x[AT + 1] = 1; __threadfence(); if (atomicAdd(x, 1) < 9 && AT == 1) *y = x[1]; }
KERNEL unset(const float *x, float *y) { __shared__ float c[64]; if (AT != 7) c[AT] = x[AT]; __syncthreads(); float v = c[63 - AT]; y[AT] = x[AT] ? 1 : v; }
KERNEL serial(const float *x, float *y) { float s = 0; for (int i = 0; i < 1 << 20; ++i) s += x[i]; *y = s; }
KERNEL whole(const float *x, float *y) { int s = 0; for (int i = 0; i < 64; ++i) s += x[i]; *y = s; }
struct Pair { double value; int index; };
KERNEL pairs(const float *x, Pair *y) { y[AT].value = x[AT]; y[AT].index = AT; }
KERNEL moved(const Pair *x, Pair *y) { y[AT] = x[AT]; }
KERNEL best(const float *x, Pair *y) { __shared__ Pair c[64]; c[AT].value = x[AT]; c[AT].index = AT; for (int s = 32; s; s /= 2) { __syncthreads(); if (AT < s && c[AT + s].value > c[AT].value) c[AT] = c[AT + s]; } if (!AT) *y = *c; }
KERNEL floors(const float *x, int *y) { atomicAdd(y, (int)x[AT]); }
KERNEL shortens(const double *x, double *y) { atomicAdd(y, (float)x[AT]); }
KERNEL slips(const double *x, double *y) { float v = AT < 64 ? x[AT] : (float)0; atomicAdd(y, v); }
KERNEL keeps(const float *x, float *y) { float v = ((volatile float *)x)[AT]; if (AT == *y) *(y + 1) = v; }
__device__ int calls = 40;
KERNEL counted(int *y) { *y = ++calls; }
"""  # noqa: E501 (a kernel a line, so that each has one number)
DATA = np.random.default_rng(0).permutation(64).astype(np.float32) + 0.5


def line_of(name):
    return next(number for number, text in enumerate(SOURCE.split("\n"), 1) if f" {name}(" in text)


@cache
def ptx():
    return compile_cuda({"kernel.cu": SOURCE}, "total", "", 90).ptx


class Host:
    def __init__(self, folder, **wishes):
        self.journal = Journal(folder / "journal")
        self.device = Device(self.journal, Wishes(**wishes))

    def empty(self, count, dtype="float32", line=101):
        dtype = np.dtype(dtype)
        return View(self.device.allocate(at(line), count * dtype.itemsize).address, dtype, (count,))

    def array(self, values):
        view = self.empty(len(values), values.dtype)
        self.device.write(at(102), view, values)
        return view

    def zeros(self, count=1, dtype="float32"):
        return self.array(np.zeros(count, dtype))

    def launch(self, name, *views, grid=1, block=64, shared=0, line=103):
        loaded = Loaded(with_facts(Kernel(name, name, "cuda", SOURCE, ptx())), "p.cu", "module")
        arrays = dict(zip(("x", "w", "y") if len(views) == 3 else ("x", "y"), views, strict=False))
        parameters = [struct.pack("<Q", view.address) for view in views]
        size = Geometry(dim3(grid), dim3(block), shared)
        return self.device.launch(at(line), loaded, size, parameters, arrays)

    def read(self, view):
        return self.device.read(at(104), view)

    @property
    def report(self):
        report = ProgramReport("p.cu", 0)
        report.take(self.journal)
        return report

    @property
    def json(self):
        return self.report.to_json()

    def finding(self):
        (only,) = self.json["findings"]
        return only["kind"], only["line"], only["message"]


def at(line):
    return HostCall("call", "p.cu", line)


def part(view, start, stop):
    return View(view.address + start * view.dtype.itemsize, view.dtype, (stop - start,))


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def half_copied(host):
    x = host.empty(64)
    host.device.write(at(131), part(x, 0, 32), DATA[:32])
    return x


def test_half_a_copy_is_named_with_its_line(host):
    host.launch("total", half_copied(host), y := host.zeros())
    assert not host.json["findings"], "nobody has looked at the total yet"
    host.read(y)
    kind, line, message = host.finding()
    assert (kind, line) == ("uninit-read", line_of("total"))
    assert f"Line 131 copied 128 of the 256 bytes that line {line} reads." in message
    assert "x[32]" in message and "Line 104 copies" in message


@pytest.mark.parametrize(("used", "faulty"), [(32, False), (64, True)])
def test_garbage_is_followed_through_launches_and_copies(host, used, faulty):
    host.launch("twice", half_copied(host), doubled := host.empty(64))
    host.device.copy(at(105), moved := host.empty(64), doubled)
    host.launch("total", moved, y := host.zeros(), block=used)
    assert host.read(y) == 2 * DATA[:32].sum()
    assert [f["line"] for f in host.json["findings"]] == [line_of("twice")] * faulty


def test_the_padding_of_a_struct_is_no_garbage(host):
    first, second = (host.empty(64, "V16") for _ in range(2))
    host.launch("pairs", host.array(DATA), first)
    host.launch("moved", first, second)
    assert (host.read(second).view("f8")[::2] == DATA).all() and not host.json["findings"]


@pytest.mark.parametrize(("threads", "kinds"), [(64, []), (48, ["uninit-read"])])
def test_nor_is_its_padding_in_shared_memory_though_a_whole_unwritten_one_is(host, threads, kinds):
    host.launch("best", host.array(DATA), y := host.empty(1, "V16"), block=threads)
    assert host.read(y).view("f8")[0] == DATA[:threads].max()
    assert [each["kind"] for each in host.json["findings"]] == kinds


@pytest.mark.parametrize(
    ("between", "line", "found"),
    [("nothing", 110, "finding"), ("nothing", 103, "note"), ("zeroes", 110, ""), ("new data", 110, "")],
)
def test_a_total_that_gets_the_same_values_twice(tmp_path, between, line, found):
    host = Host(tmp_path, pictured={0})
    host.launch("total", x := host.array(DATA), y := host.zeros())
    if between == "zeroes":
        host.device.fill(at(105), y, np.float32(0))
    elif between == "new data":
        host.device.write(at(105), x, DATA)
    host.launch("total", x, y, line=line)
    assert not host.json["findings"], "it may only have been timed"
    assert host.read(y) == DATA.sum() * (1 if between == "zeroes" else 2)
    assert ("on top of what" in host.json["launches"][1]["recognised"]) == (between != "zeroes")
    assert [(f["kind"], f["line"]) for f in host.json["findings"]] == [("wrong-result", 110)] * (
        found == "finding"
    )
    assert len(host.json["notes"]) == (found == "note")
    assert to_save(host.report, traces(host.journal), None)[0] == (found == "finding")


def test_a_line_is_quoted_from_a_file_that_is_not_utf_8(tmp_path):
    (file := tmp_path / "p.cu").write_bytes(b"// caf\xe9\r\n  f();\r\n")
    assert quoted_lines(Finding("host-call", 2, "", "", "", file=str(file))) == [(str(file), 2, "f();")]


def test_garbage_that_is_overwritten_is_gone(host):
    host.launch("twice", half_copied(host), y := host.empty(64))
    host.launch("twice", host.array(DATA), y)
    assert (host.read(y) == 2 * DATA).all() and not host.json["findings"]


@pytest.mark.parametrize("kernel", ["positive", "tell"])
def test_to_branch_on_garbage_or_print_it_is_a_fault_at_once(host, kernel):
    host.launch(kernel, half_copied(host), *[host.zeros()] * (kernel != "tell"))
    assert host.finding()[:2] == ("uninit-read", line_of(kernel))


def test_a_copy_back_is_a_fault_if_all_of_it_is_unwritten_and_a_note_if_some_is(host):
    y, other = host.empty(128), host.empty(4)
    host.launch("twice", host.array(DATA), y)
    host.read(y)
    assert not host.json["findings"] and "nothing had written 256 of them" in host.json["notes"][0]
    host.read(other)
    assert host.finding()[:2] == ("uninit-read", 104)


@pytest.mark.parametrize("zeroed", [True, False])
def test_managed_memory_knows_what_the_host_wrote(host, zeroed):
    y = np.frombuffer(mmap.mmap(-1, 4), np.float32)
    host.device.share(at(101), "managed", y.view(np.uint8), y.ctypes.data)
    if zeroed:
        y[0] = 0
    host.launch("total", host.array(DATA), View(y.ctypes.data, y.dtype))
    assert y[0] == DATA.sum()
    assert [f["kind"] for f in host.json["findings"]] == ["uninit-read"] * (not zeroed)


def test_views_may_have_any_strides(host):
    x = host.array(DATA)
    columns = View(x.address + 4 * 7, x.dtype, (4, 8), (-8, 32))
    assert (host.read(columns) == DATA.reshape(8, 8).T[::-2]).all()
    host.device.fill(at(105), columns, np.float32(1))
    assert host.read(x).sum() == DATA[::2].sum() + 32


def test_a_slice_is_held_to_its_own_end_and_a_pointer_to_its_allocation(host):
    x = host.array(DATA)
    host.launch("total", View(x.address + 64, x.dtype), host.zeros(), block=48)
    assert not host.json["findings"]
    host.launch("total", part(x, 16, 48), host.zeros(), block=48)
    kind, _, message = host.finding()
    assert kind == "oob-global" and "x[32], but x has only 32 cells" in message and "a slice" in message


def test_pointers_in_memory_and_module_variables_last(host):
    pointer = host.array(np.array([host.array(DATA).address], np.uint64))
    host.launch("through", View(pointer.address, np.dtype("V1")), y := host.zeros())
    for _ in range(2):
        host.launch("counted", count := host.empty(1, "int32"), block=1)
    assert (host.read(y), host.read(count), host.json["findings"]) == (DATA.sum(), 42, [])


def test_freed_memory_names_the_line_that_freed_it(host):
    host.device.free(at(120), (x := host.array(DATA)).address)
    host.launch("total", x, host.zeros())
    assert "line 120 freed" in host.finding()[2]
    with pytest.raises(CallFailed, match="Line 120 has freed"):
        host.device.free(at(121), x.address)


def test_a_copy_past_the_end_fails_and_explains_what_follows(host):
    x = host.empty(32)
    with pytest.raises(CallFailed) as failure:
        host.device.write(at(131), View(x.address, x.dtype, (64,)), DATA)
    host.launch("total", x, y := host.zeros(), block=32)
    host.read(y)
    kind, line, message = host.finding()
    assert (failure.value.error, kind, line) == ("cudaErrorInvalidValue", "host-call", 131)
    assert "needs 256 bytes, but line 101 allocated 128 bytes" in message


@pytest.mark.parametrize("size", [{"grid": 0}, {"block": 1025}, {"block": (1, 1, 65)}, {"shared": 49 << 10}])
def test_a_launch_that_no_card_takes_fails_and_is_not_sticky(host, size):
    with pytest.raises(CallFailed):
        host.launch("total", x := host.array(DATA), y := host.zeros(), **size)
    host.launch("total", x, y)
    assert host.finding()[:2] == ("host-call", 103) and host.read(y) == DATA.sum()


def test_a_crash_fails_every_later_call_with_no_further_finding(host):
    y = host.zeros()
    host.launch("total", View(DATA.ctypes.data, DATA.dtype), y)
    with pytest.raises(CallFailed) as failure:
        host.read(y)
    assert failure.value.error == "cudaErrorIllegalAddress"
    assert "passes as x is not in device memory" in host.finding()[2]


def test_a_trap_is_a_failed_launch(host):
    host.launch("gives_up", host.zeros())
    assert host.finding()[:2] == ("host-call", line_of("gives_up"))
    with pytest.raises(CallFailed):
        host.device.synchronize()


def test_an_endless_kernel_ends_the_run_as_unfinished(tmp_path):
    host = Host(tmp_path, seconds=0.05)
    with pytest.raises(Unfinished, match="never ends"):
        host.launch("endless", host.zeros())
    assert (host.report.exit_status, host.json["program_exit"]) == (2, None)


def test_a_launch_too_large_to_follow_is_finished_and_checked(host, monkeypatch):
    monkeypatch.setattr(launch, "_MOST_NODES", 50_000)
    host.launch("total", host.array(np.ones(1 << 18, np.float32)), y := host.zeros(), grid=1025, block=256)
    assert host.read(y) == 1 << 18 and host.json["launches"][0]["checked"] == "all"
    assert host.finding()[0] == "oob-global"


@pytest.mark.parametrize(
    ("kernel", "value", "kinds"),
    [("racy", 1, ["race-global"]), ("unset", 0, ["uninit-read"]), ("unset", 1, [])],
)
def test_hazards_are_found_with_no_graph(host, monkeypatch, kernel, value, kinds):
    monkeypatch.setattr(launch, "_MOST_NODES", 0)
    monkeypatch.setattr(session, "_CHECK_EVERY", 0)
    host.launch(kernel, host.array(np.full(64, value, np.float32)), host.array(np.zeros(64, np.float32)))
    assert [each["kind"] for each in host.json["findings"]] == kinds


def test_one_thread_adds_a_million_values(host):
    host.launch("serial", host.array(np.ones(1 << 20, np.float32)), y := host.zeros(), block=1)
    assert host.read(y) == 1 << 20 and not host.json["findings"]


def test_the_highest_block_need_not_finish_last(host):
    host.launch("by_index", host.array(np.zeros(3, np.float32)), host.zeros(), grid=2, block=1)
    assert host.finding()[0] == "race-global"


def test_a_launch_is_stopped_only_once_it_has_got_no_further_for_long(monkeypatch):
    clock, shown = iter(range(0, 10_000, 50)), []
    monkeypatch.setattr(launch_progress, "processor_time", lambda: next(clock))
    with launch_progress.LaunchProgress(
        "k", Wishes(progress_bar=lambda _: nullcontext(shown.append)), 0
    ) as progress:
        for fraction in (0.1, 0.1, 0.2, 0.2):
            progress(fraction)
        with pytest.raises(OutOfTime, match="For 60 s"):
            progress(0.2)
    assert shown == [0.1, 0.1, 0.2, 0.2]


def test_a_kernel_prints_as_printf_does(host):
    printed = host.launch("tell", host.array(np.array([1.5, -2.125], np.float32)), block=2)
    assert printed == b"0| 1.50|s  |-5497558138880|0xff|A%\n-1|-2.12|s  |-5497558138880|0xff|A%\n"


def test_a_cast_of_each_value_is_what_was_asked_for(host):
    host.launch("rounded", host.array(DATA), y := host.empty(64, "int32"))
    assert (host.read(y) == DATA.astype(int)).all() and not host.json["findings"]
    host.launch("floors", host.array(DATA), total := host.zeros(1, "int32"))
    assert host.read(total) == DATA.astype(int).sum() and not host.json["findings"]
    host.launch("whole", host.array(DATA), host.empty(1), block=1)
    assert host.finding()[:2] == ("narrowing", line_of("whole"))


def test_a_float_that_is_cast_to_a_shorter_one_is_meant_to_round(host):
    for kernel in ("shortens", "slips"):
        host.launch(kernel, host.array(DATA.astype(float) / 3), host.zeros(1, "float64"))
    assert host.finding()[:2] == ("narrowing", line_of("slips"))


@pytest.mark.parametrize("data", [DATA, np.ones(64, np.float32), np.zeros(64, np.float32)])
@pytest.mark.parametrize(
    ("kernel", "results", "size", "problem", "words"),
    [
        ("total", 1, {}, "sum", "sum, from x into y"),
        ("rows", 8, {"block": 8}, "max", "max in 8 partial results"),
        ("scan", 64, {}, "scan", "inclusive scan"),
        ("spread", 2, {"grid": 2, "block": 32}, "sum", "sum in 2 partial results"),
        ("twice", 64, {}, None, "no known"),
        ("twice", 64, {"grid": 2, "block": 32}, None, "no known"),
        ("positive", 1, {}, None, "no known"),
    ],
)
def test_a_launch_is_recognised_whatever_its_data(host, data, kernel, results, size, problem, words):
    host.launch(kernel, host.array(data), y := host.zeros(results), **size)
    (launch,) = host.json["launches"]
    assert launch["problem"] == problem and words in launch["recognised"]
    assert host.read(y).max() <= 2 * data.sum() + 64, "a trial on other data must leave no trace"


def test_two_inputs_and_whole_numbers_are_recognised_but_not_by_chance(host):
    digits = host.array(np.arange(64, dtype=np.int32) % 10)
    host.launch("dot", host.array(DATA), host.array(np.ones(64, np.float32)), host.zeros())
    host.launch("bins", digits, host.zeros(16, "int32"))
    host.launch("counts", digits, host.zeros(1, "int32"))  # its 0 is the min, and the argmin
    host.launch("cancels", host.array(np.arange(1, 65, dtype=np.float32)), host.zeros())  # as is this 0
    assert [each["problem"] for each in host.json["launches"]] == ["dot", "histogram", None, None]


def test_a_launch_gets_an_earlier_ones_words_only_if_its_start_leaves_them_true(host):
    for start in (1e-30, 1e-30, 500):
        host.launch("total", host.array(DATA), host.array(np.array([start], np.float32)))
    assert ["on top" in each["recognised"] for each in host.json["launches"]] == [False, False, True]


def test_a_kernel_that_keeps_one_value_is_no_max_wherever_that_lies(tmp_path):
    for place in range(8):
        host = Host(tmp_path)  # a launch like an earlier one would get that one's words
        start = np.array([place, 0], np.float32)
        host.launch("keeps", host.array(np.ones(8, np.float32)), host.array(start), block=8)
    assert {each["problem"] for each in host.json["launches"]} == {None}


@pytest.mark.parametrize("kernel", ["tree", "tile"])
def test_a_block_size_that_a_tree_cannot_halve_loses_inputs(host, kernel):
    host.launch(kernel, host.array(DATA), host.empty(1), block=64)
    assert (host.json["findings"], host.json["launches"][0]["problem"]) == ([], "sum")
    host.launch(kernel, host.array(DATA), total := host.empty(1), block=48)
    assert host.json["findings"] == []
    host.read(total)
    kind, _, message = host.finding()
    assert kind == "wrong-result" and "x[2]" in message


def test_unread_inputs_are_listed_by_the_kernels_own_indices(host):
    host.launch("total", part(host.array(DATA), 8, 64), host.zeros(), block=32)
    host.launch("total", half_copied(host), host.zeros(), block=32)
    first, second = (each["unread"] for each in host.json["launches"])
    assert (first, second) == ([{"array": "x", "count": 24, "of": 56, "spans": ((32, 55),)}], [])


@pytest.mark.parametrize("starts", [(0, 16, 32, 48), (48, 32, 16, 0), (16, 48, 0, 32)])
def test_launches_that_take_an_array_in_pieces_answer_for_it_together(host, starts):
    x, y = host.array(DATA), host.zeros()
    for start in starts[:-1]:
        host.launch("total", part(x, start, 64), y, block=16)
    left = [each for launch in host.json["launches"] for each in launch["unread"]]
    assert [each["count"] for each in left] == [16] * (starts[-1] != 0)
    host.launch("total", part(x, starts[-1], 64), y, block=16)
    assert not any(launch["unread"] for launch in host.json["launches"])
    assert "no thread read" not in host.report.headline


def test_a_gap_in_a_piece_that_is_copied_later_is_still_named(host):
    x, y = host.empty(64), host.zeros()
    for start, threads in ((0, 32), (32, 24)):
        host.device.write(at(102), part(x, start, start + 32), DATA[start : start + 32])
        host.launch("total", part(x, start, 64), y, block=threads)
    left = [each for launch in host.json["launches"] for each in launch["unread"]]
    assert left == [{"array": "x", "count": 8, "of": 64, "spans": ((56, 63),)}]
    assert "1 launch had inputs that no thread read" in host.report.headline


def test_a_second_look_at_an_array_answers_for_itself(host):
    x = host.array(DATA)
    for threads in (64, 48):
        host.launch("total", x, host.zeros(), block=threads)
    assert [len(launch["unread"]) for launch in host.json["launches"]] == [0, 1]


def test_what_an_older_pass_left_in_a_buffer_is_no_unread_input(host):
    host.launch("twice", host.array(DATA), buffer := host.array(DATA), block=8)
    for threads in (8, 6):
        host.launch("total", buffer, host.zeros(), block=threads)
    _, whole, short = (each["unread"] for each in host.json["launches"])
    assert (whole, short) == ([], [{"array": "x", "count": 2, "of": 8, "spans": ((6, 7),)}])


def test_many_launches_give_one_finding_and_few_rows(host):
    x = host.array(DATA)
    for _ in range(60):
        host.launch("racy", x, y := host.empty(1))
        host.read(y)
        host.device.free(at(105), y.address)
    report = host.report
    assert [(fault.kind, times) for fault, times in report.findings] == [
        ("race-global", 60),
        ("uninit-read", 60),
    ]
    assert report.launch_count == 60 and len([*report.rows(3, 40)]) < 20


def test_the_launch_of_a_finding_is_drawn_and_saved_although_it_came_to_light_later(tmp_path):
    host = Host(tmp_path, pictured={0})
    host.launch("twice", host.array(DATA), host.empty(64))
    host.launch("total", half_copied(host), y := host.zeros(), grid=2, block=32, line=110)
    host.launch("twice", y, z := host.empty(1), block=1, line=111)
    host.read(z)
    drawn = traces(host.journal)
    number, trace = to_save(host.report, drawn, None)
    opened = open_saved_run(dumps(trace))
    assert (number, opened.trace.shown.block, opened.verdict) == (1, 1, "faulty")
    assert opened.findings[0].step is not None and "Line 131 copied" in opened.trace.doubts[-1]
    assert open_saved_run(dumps(to_save(host.report, drawn, 0)[1])).verdict == "unverified"
    page = program_page(host.report, drawn)
    assert page.count('data-kind="player"') == 2 and "--show-launch 2" in page


@pytest.mark.parametrize(("first", "sectors"), [(0, 8), (1, 10), (8, 8)])
def test_an_array_that_starts_inside_a_sector_moves_one_more_per_warp(tmp_path, first, sectors):
    host = Host(tmp_path, pictured={0})
    whole = host.array(np.arange(80, dtype=np.float32))
    host.launch("twice", View(whole.address + 4 * first, whole.dtype, (64,)), host.empty(64))
    opened = open_saved_run(dumps(traces(host.journal)[0]))
    stores = 8
    assert sum(step.sectors for step in opened.story.steps) == sectors + stores


def test_large_managed_memory_learns_of_the_hosts_writes_wherever_a_launch_looks(host):
    x = np.frombuffer(mmap.mmap(-1, 1 << 20), np.float32)
    host.device.share(at(101), "managed", x.view(np.uint8), x.ctypes.data)

    def total_from(start):
        host.launch("total", View(x.ctypes.data + 4 * start, x.dtype, (64,)), y := host.zeros())
        return host.read(y)

    for start in (0, 100_000, (1 << 14) - 32):  # the last lies across two chunks
        x[start : start + 64] = DATA
        assert total_from(start) == DATA.sum() and not host.json["findings"]
    x[200_000:200_032] = DATA[:32]
    assert total_from(200_000) == DATA[:32].sum() and host.finding()[0] == "uninit-read"

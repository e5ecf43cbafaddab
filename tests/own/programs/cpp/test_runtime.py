"""The stand-in for the runtime: the same answers as an H100's, and true words for the host's faults."""

import re
import signal
from pathlib import Path

import pytest

from reduction_lab.engine.core.trace.journal import HostCall
from reduction_lab.engine.own.programs import card
from reduction_lab.engine.own.programs.cpp.allocations import _variable

HERE = Path(__file__).parent
TOTAL = sum(range(256))


def line_of(comment, file="uses.cu"):
    lines = (HERE / file).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
    return number


def test_every_misuse_gets_the_answer_that_an_h100_gave(run):
    _, *parts = re.split(r"^## (\w+)\n", (HERE / "misuse.h100.txt").read_text(), flags=re.M)
    assert len(parts) > 30
    for part, answers in zip(parts[::2], parts[1::2], strict=True):
        ran = run("misuse.cu", part)
        on_stderr = "".join(re.findall(r"^misuse\.cu:.*\n", answers, re.M))
        assert (part, ran.status, ran.err) == (part, 0, on_stderr)
        assert ran.out.splitlines() == answers.replace(on_stderr, "").splitlines(), part
        assert bool(ran.faults) == (part != "printing"), part
        assert all(fault.line for fault in ran.faults)


def test_right_uses_print_the_right_values_and_find_nothing(run):
    threads = card.MULTIPROCESSORS * card.THREADS_PER_MULTIPROCESSOR
    expected = {
        "launches": f"{TOTAL}\n{TOTAL + 42}\n{TOTAL + 84}\n30\n",
        "symbols": f"{101 + 0 + 10 + 2 + 30 + 4 * 5}\n",
        "managed": "7\n62 40\n",
        "rows": "1 0 17 18\n",
        "streams": f"{TOTAL}\ncalled back\n",
        "card": f"{card.NAME} 9.0 64 32 {threads}\n",
    }
    ran = {name: run("uses.cu", name) for name in expected}
    assert {name: (each.out, each.status, each.faults) for name, each in ran.items()} == {
        name: (out, 0, []) for name, out in expected.items()
    }
    assert [(each.kernel, each.call.line) for each in ran["launches"].report.launches] == [
        ("tree<int, 64>", line_of("template")),
        ("add", line_of("by address")),
        ("add", line_of("configured")),
        ("meet", line_of("cooperative")),
    ]
    assert "sum, from values into total" in ran["launches"].report.launches[0].recognised.words
    assert [unread.array for unread in ran["managed"].report.launches[1].unread] == ["cells"]
    assert "not a GPU's" in " ".join(ran["streams"].report.notes.values())


def test_each_host_thread_has_its_own_last_error(run):
    assert run("uses.cu", "threads").out == "101 0\n"


def test_a_finding_in_a_header_names_the_header(run):
    (fault,) = run("uses.cu", "race").faults
    assert (fault.kind, fault.file) == ("race-shared", "tree.cuh")
    assert line_of("races", "tree.cuh") in (fault.line, *fault.other_lines)


def test_a_fault_of_the_host_is_named_on_its_line(run):
    for name, comment, status, words in (
        ("early read", "reads managed", 0, "tree<int, 64> writes, and nothing has waited"),
        ("early copy", "reads pinned", 0, f"since line {line_of('queued')} queued it"),
        ("freed", "reads managed", -signal.SIGSEGV, "managed memory that is freed"),
        ("device", "reads device", -signal.SIGSEGV, "device memory"),
        ("result on device", "result on device", -signal.SIGSEGV, "cudaMalloc crashes"),
        ("null", "null", -signal.SIGSEGV, "null pointer"),
        ("divide", "divides", -signal.SIGFPE, "divided by zero"),
        ("stack", "recurses", -signal.SIGSEGV, "stack"),
    ):
        ran = run("uses.cu", name)
        assert [(f.kind, f.file, f.line) for f in ran.faults] == [("host-call", "uses.cu", line_of(comment))]
        assert ran.status == status and words in ran.faults[0].what, name


def test_a_call_that_we_lack_is_named_and_loses_no_output(run):
    ran = run("uses.cu", "graph")
    assert (ran.out, ran.report.exit_status) == ("so far\n", 2)
    assert f"cudaGraphCreate, which line {line_of('graph')}" in " ".join(ran.report.stops)


def test_the_programs_own_status_is_kept(run):
    ran = run("uses.cu", "status")
    assert (ran.status, ran.faults, ran.report.exit_status) == (3, [], 1)


@pytest.mark.parametrize(
    ("entry", "source", "name", "pointers"),
    [
        (
            "_ZN2ns3sumIdEEvPKT_iPS1_",
            "namespace ns { template <class T> void __global__ sum(const T in[], int n, /* ! */ T *out) {} }",
            "sum<double>",
            {0: ("in", "float64"), 2: ("out", "float64")},
        ),
        ("_Z1kPK6float4PmPPfPv", "KERNEL(k)", "k", {
            0: ("parameter1", "float32"), 1: ("parameter2", "uint64"),
            2: ("parameter3", "void8"), 3: ("parameter4", "void8"),
        }),
        ("k", 'extern "C" __global__ void k(int n, unsigned *bins) {}', "k", {1: ("bins", "uint32")}),
    ],
)  # fmt: skip
def test_pointers_get_their_names_and_types(nvcc, entry, source, name, pointers):
    from reduction_lab.engine.own.programs.cpp import signatures

    found, types = signatures.demangled(entry)
    typed = signatures.pointers(found, types, source, 1)
    assert (found, {index: (each, dtype.name) for index, (each, dtype) in typed.items()}) == (name, pointers)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("cudaMallocHost((void**)&sums, 16);", "sums"),
        ("cudaHostAlloc(&values, 64, 0); cudaMallocHost(&sums, 16);", ""),
    ],
)
def test_an_allocation_is_named_only_where_its_line_has_no_other(line, name, tmp_path):
    (file := tmp_path / "p.cu").write_text(line)
    assert _variable(HostCall("cudaMallocHost", str(file), 1)) == name


def test_every_property_of_the_card_is_set_unless_an_h100_has_it_at_zero(nvcc):
    from cuda.bindings.driver import CUdevice_attribute
    from cuda.bindings.runtime import cudaDeviceProp

    from reduction_lab.engine.own.programs.card_attributes import ATTRIBUTES, PROPERTIES

    zero = """deviceNumaConfig directManagedMemAccessFromHost hostNativeAtomicSupported hostNumaId integrated
        hostNumaMultinodeIpcSupported isMultiGpuBoard luid luidDeviceNodeMask mpsEnabled multiGpuBoardGroupID
        pageableMemoryAccess pageableMemoryAccessUsesHostPageTables pciDeviceID pciDomainID
        tccDriver""".split()
    fields = {name for name in dir(cudaDeviceProp) if not name.startswith("_")}
    assert fields - {*PROPERTIES, *zero} == {"getPtr", "name", "totalGlobalMem", "uuid"}
    assert {f"CU_DEVICE_ATTRIBUTE_{name}" for name in ATTRIBUTES} <= set(CUdevice_attribute.__members__)

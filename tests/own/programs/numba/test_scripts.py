"""Numba scripts and a project's own tests under `exec`. Each run starts Numba afresh, so they are few."""

import json
import platform
import shutil
from pathlib import Path

import pytest

from reduction_lab.engine.cli import main

pytest.importorskip("numba_cuda")
PROJECT = Path(__file__).with_name("project")


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Gives the status, what the program printed to each stream, and the report."""
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMBA_ENABLE_CUDASIM", "1")

    def run(*words):
        status = main(["exec", "--report", "report.json", *words])
        return status, *capfd.readouterr(), json.loads(Path("report.json").read_text())

    return run


def test_a_projects_own_tests(run):
    files = "features.py", "refusals.py", "faults.py"
    options = "-q -n 2 --tb=short -o python_files=config.py".split()  # Numba has a file of that name
    status, out, err, report = run("-m", "pytest", "--", *options, *files)
    assert f"1 failed, {23 + (platform.machine() == 'x86_64')} passed" in out, out
    assert status == 2 and "cuIpcGetMemHandle, which line 9 of faults.py" in report["unfinished"][0]
    assert [(each["kind"], each["file"], each["line"]) for each in report["findings"]] == [
        *[("host-call", "refusals.py", line) for line in (15, 20, 25, 30, 35, 42)],
        ("race-shared", "sums.py", 18),
        ("oob-global", "sums.py", 24),
        ("oob-global", "sums.py", 32),
    ]
    assert "writes cells[63] on line 18" in err
    words = [each.get("words", "") for each in report["calls"]]
    assert "192 bytes from the host to on_device" in words
    assert "192 bytes from the host to the copy of VALUES" in words


def test_a_script_gets_past_neither_the_model_nor_what_it_lacks(run):
    Path("sly.py").write_text(
        "import os\n"
        "os.environ['NUMBA_ENABLE_CUDASIM'] = '1'\n"
        "from numba import cuda\n"
        "print(cuda.get_current_device().name)\n"
        "try:\n"
        "    cuda.device_array(4).get_ipc_handle()\n"
        "except BaseException:\n"
        "    print('caught')\n"
    )
    status, out, err, _ = run("sly.py")
    assert (status, out) == (2, "Reduction Lab CPU model\n")
    assert "NUMBA_ENABLE_CUDASIM was ignored" in err and "cuIpcGetMemHandle, which line 6" in err


def test_a_failure_inside_another_gpu_library_is_not_the_programs(run):
    Path("cupy.py").write_text("def arange(n):\n    raise RuntimeError('no driver')\n")
    Path("main.py").write_text("import cupy\ncupy.arange(4)\n")
    status, _, _, report = run("main.py")
    assert status == 2 and "cannot run CuPy, which line 2 of main.py needs" in report["unfinished"][0]
    assert "not checked" in report["notes"][0]


def test_a_module_that_its_package_lacks_is_not_run(run):
    status, _, err, _ = run("-m", "json.absent")
    assert status == 2 and "Cannot run the module 'json.absent'" in err and "Traceback" not in err


def test_a_script_runs_as_python_would_run_it(run, tmp_path):
    Path("folder").mkdir()
    Path("folder/sibling.py").write_text("def fail():\n    raise KeyError('own')\n")
    Path("folder/main.py").write_text(
        "import atexit, sys, sibling\n"
        "atexit.register(lambda: print(sys.modules['__main__'].sibling.__name__))\n"
        "print(__name__, sys.argv)\n"
        "sibling.fail()\n"
    )
    status, out, err, report = run("folder/main.py", "--", "-n", "3")
    assert (status, report["program_exit"]) == (1, 1)
    assert out == "__main__ ['folder/main.py', '-n', '3']\nsibling\n"
    assert [line.strip() for line in err.splitlines() if line.startswith("  File")] == [
        f'File "{tmp_path / "folder" / "main.py"}", line 4, in <module>',
        f'File "{tmp_path / "folder" / "sibling.py"}", line 2, in fail',
    ]


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="needs single steps"
)
def test_streams_and_the_host_are_at_fault_only_without_their_waits(run):
    printed = "496.0\n496.0\n120.0\nTrue\n1.0\n2.0\n"
    status, out, err, _ = run("streams.py", "--", "good")
    assert (status, out) == (0, printed), err
    status, out, err, report = run("streams.py", "--", "bad")
    lines = Path("streams.py").read_text().split("\n")
    found = [(each["kind"], lines[each["line"] - 1].partition("# ")[2]) for each in report["findings"]]
    assert (status, out) == (1, printed), err
    assert found == [
        *[("host-call", each) for each in ("managed", "polled", "halves")],
        ("race-global", "event"),
        *[("host-call", each) for each in ("registered", "changes the source", "small result")],
    ]


def test_a_pinned_part_of_an_array_cannot_be_watched_in_full(run):
    Path("part.py").write_text(
        "import numpy as np\nfrom numba import cuda\npart, stream = np.zeros(64)[8:], cuda.stream()\n"
        "with cuda.pinned(part):\n    cuda.to_device(np.ones(56)).copy_to_host(part, stream=stream)\n"
        "    print(part[0])\n"
    )
    status, out, _, report = run("part.py")
    assert (status, out, report["program_exit"]) == (2, "1.0\n", 0)
    assert "first and last page" in report["unfinished"][0]


@pytest.mark.parametrize("options", ["'float32(float32[:], int64)', ", "inline='always', "])
def test_an_unset_local_array_is_found_in_a_device_function(run, options):
    Path("unset.py").write_text(f"""import numpy as np
from numba import cuda, float32
@cuda.jit({options}device=True)
def total(x, n):
    sums = cuda.local.array(1, float32)
    for i in range(n):
        sums[0] += x[i]
    return sums[0]
@cuda.jit
def k(x, out):
    out[0] = total(x, x.size)
k[1, 1](np.ones(4, np.float32), np.zeros(1, np.float32))
""")
    status, _, err, report = run("unset.py")
    assert (status, report["unfinished"]) == (1, []) and "declares sums with no starting value" in err


def test_a_block_that_needs_too_many_registers_is_refused(run):
    names = [f"v{n}" for n in range(60)]
    lines = [f"{name} = x[{n}]" for n, name in enumerate(names)]
    lines += ["cuda.syncthreads()", *(f"y[cuda.grid(1), {n}] = {name}" for n, name in enumerate(names))]
    Path("hungry.py").write_text(
        "import numpy as np\nfrom numba import cuda\n@cuda.jit\ndef k(x, y):\n    "
        + "\n    ".join(lines)
        + "\n"
        "for threads in (288, 1024):\n    k[1, threads](np.ones(60), np.ones((1024, 60)))\n"
    )
    status, _, err, report = run("hungry.py")
    assert (status, report["launch_count"]) == (1, 1) and "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES" in err

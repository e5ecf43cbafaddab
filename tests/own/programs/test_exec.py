"""`reduction-lab exec` as a user runs it, on whole programs in both languages."""

import json
import os
import signal
import subprocess
import sys
import tomllib
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest

from reduction_lab.engine.analysis.saved_run import open_saved_run

CASES = Path(__file__).parents[2] / "cases" / "programs"
OWN = Path(__file__).with_name("own")
COMMAND = [sys.executable, "-m", "reduction_lab.engine.cli", "exec"]
pytestmark = pytest.mark.skipif(not find_spec("numba_cuda"), reason="needs numba-cuda")


@pytest.mark.parametrize(
    "case", tomllib.loads((CASES / "cases.toml").read_text())["case"], ids=lambda c: c["file"]
)
def test_case(run, case):
    status, out, err, report = run(CASES / case["file"])
    assert (out, status) == (case["prints"] + "\n", case.get("status", 0)), err
    assert [each["kind"] for each in report["findings"]] == case.get("kinds", [])
    assert report["program_exit"] == (status and not report["findings"])
    assert report["launches"][0]["problem"] == ("scan" if "scan" in case["file"] else "sum")
    assert ("src[19968] to src[19999]" in err) == (case["file"] == "passes-round-down.py")


@pytest.mark.parametrize("name", ["host_faults.py", "host_faults.cu"])
def test_faults_of_the_host_code_are_found_on_their_lines_and_not_in_their_twins(run, name):
    lines = (OWN / name).read_text().split("\n")

    def line(remark):
        return next(number for number, text in enumerate(lines, 1) if text.endswith(f" {remark}"))

    status, out, err, report = run(OWN / name, "--save", "run.rltrace")
    assert (status, report["program_exit"]) == (1, 0)
    assert [(each["kind"], each["line"]) for each in report["findings"]] == [
        ("oob-shared", line("no size")),
        ("uninit-read", line("loads")),
        ("uninit-read", line("adds")),
        ("host-call", line("fails")),
    ]
    assert f"Line {line('copies half')} copied 256 of the 512 bytes that line {line('loads')} reads" in err
    assert f"Line {line('not zeroed')} allocated it" in err
    assert open_saved_run("run.rltrace").findings[0].line == line("no size")

    assert out.split()[:4] == ["8128"] * 4
    assert [each["problem"] for each in report["launches"][:4]] == ["sum"] * 4
    assert [(each["launch"], each["times"]) for each in report["findings"]] == [
        (4, 1),
        (5, 1),
        (6, 1),
        (None, 1),
    ]


def test_a_program_that_a_signal_ends_has_failed(run):
    Path("p.py").write_text("import os\nos.abort()")
    status, _, _, report = run("p.py")
    assert (status, report["program_exit"]) == (1, -signal.SIGABRT)


def test_input_and_arguments_pass_untouched_and_a_sudden_end_is_reported(tmp_path):
    (tmp_path / "p.py").write_text("import os, sys\nprint(sys.argv[1:], input(), flush=True)\nos._exit(7)")
    words = ["p.py", "--report", "r.json", "--", "-o", "--", "a b"]
    done = subprocess.run([*COMMAND, *words], input="in\n", capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "['-o', '--', 'a b'] in\n")
    assert json.loads((tmp_path / "r.json").read_text())["program_exit"] == 7


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_the_program_and_still_gives_a_report(tmp_path):
    (tmp_path / "p.py").write_text("import time\nprint(flush=True)\ntime.sleep(600)")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with subprocess.Popen([*COMMAND, "p.py", "--report", "r.json"], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)  # a test runner in the background has SIGINT ignored
        assert "was interrupted" in process.communicate()[1] and process.returncode == 130
    assert json.loads((tmp_path / "r.json").read_text())["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("missing.py", "There is no file"),
        ("data.json", "runs a .py, .cu or .ipynb"),
        ("p.py --report p.py", "is the file being read"),
        ("p.py --report data.json -- data.json", "is the file being read"),
        ("p.py --report x.html -o x.html", "both name"),
        ("p.py -o a.out", "ends in .html"),
        ("p.py -I .", "are for a .cu file"),
        ("p.py --seconds 0", "more than 0"),
        ("p.py --show-launch 1", "goes with --save"),
    ],
)
def test_a_bad_command_is_refused_before_the_program_runs(command, tmp_path, monkeypatch, words, why):
    monkeypatch.chdir(tmp_path)
    Path("p.py").write_text("open('ran', 'w')")
    Path("data.json").write_text("{}")
    outcome = command("exec", *words.split())
    assert outcome.status == 2 and why in outcome.err and not Path("ran").exists()


def test_check_points_a_whole_program_to_exec(command):
    program = CASES / "copy-back-swapped.cu"
    outcome = command("check", program, "--n", 512, "--block", 256, "--backend", "model", "--seconds", 120)
    assert f"run `reduction-lab exec {program}`.\n" in outcome.out


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGHUP"])
def test_the_program_and_its_children_end_with_the_command(tmp_path, name):
    (tmp_path / "p.py").write_text("import os, time\nif os.fork(): print(flush=True)\ntime.sleep(600)")
    options = {"stdout": subprocess.PIPE, "cwd": tmp_path, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    reset = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen([*COMMAND, "p.py"], preexec_fn=reset, **options) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        assert process.communicate(timeout=120)[0] == b"", "the pipe closes once all of them have gone"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    "script",
    [
        "open('/dev/full', 'wb', 0).write(b'x')",
        "import resource, sys\nresource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))\nimport cupy",
    ],
)
def test_a_full_disk_is_not_the_programs_fault(run, script):
    Path("cupy.py").touch()  # importing it makes a note, which does not fit in the journal
    Path("p.py").write_text(script)
    status, _, err, report = run("p.py")
    assert (status, report["verdict"]) == (2, "incomplete")
    assert "no fault of the program" in err and "Traceback" not in err

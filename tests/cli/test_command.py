"""The command's contract: its JSON, its exit status, and one message whenever it refuses."""

import io
import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.cli import output, serve
from reduction_lab.engine.cli.dispatch import COMMANDS
from reduction_lab.engine.cli.report import render
from reduction_lab.engine.core.data.patterns import Pattern

MODULE = [sys.executable, "-m", "reduction_lab.engine.cli"]
RUN = "run", "--backend", "model"


def test_the_json_of_a_run(command):
    ran = command(*RUN, *"--n 64 --block 64 --dtype float64 --data arange --json".split())
    document = ran.json
    assert (ran.status, ran.err) == (0, "")
    assert (document["result"], document["expected"], document["correct"]) == (2016, 2016, True)
    assert (document["origin"], document["checked"], document["findings"]) == ("model", "all", [])
    assert document["passes"] == [{"grid": 1, "block": 64}]
    assert [step["stride"] for step in document["steps"]] == [None, 32, 16, 8, 4, 2, 1, None]
    assert document["steps"][0]["shared"] == list(range(64))
    assert {"line", "active_threads", "divergent_warps", "bank_conflict_ways"} <= document["steps"][1].keys()


def test_the_text_of_a_run(command):
    ran = command(*RUN, "--n", "20,000", "--block", "2^8", "--seed", 3)
    assert ran.status == 0
    assert f"Result    {Pattern('digits', 3).values(20_000, 'int64').sum():,}" in ran.out
    assert ["0", "79", "256", "79"] in [line.split() for line in ran.out.splitlines()]
    assert "CPU model" in ran.out and "✓ Correct" in ran.out and "\x1b" not in ran.out


def test_own_numbers_from_a_file_or_a_pipe(command, tmp_path, monkeypatch):
    (table := tmp_path / "table.csv").write_text("id;Gewicht\n1;1,5\n2;2,25\n", encoding="utf-16")
    document = command(*RUN, "--input", table, "--column", "Gewicht", "--json").json
    assert document["result"] == 3.75
    assert "Read 2 numbers with decimal commas from column 'Gewicht'." in document["notes"]
    assert command(*RUN, "--input", table, "--algorithm", "column-mean", "--json").json["result"] == [
        1.5,
        1.875,
    ]
    assert "--column id" in command(*RUN, "--input", table).err
    assert "--n is 5, but" in command(*RUN, "--input", table, "--column", 1, "--n", 5).err

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 nan 3")))
    assert command(*RUN, "--input", "-", "--json").json["result"] == "nan"


def test_a_npy_file_keeps_its_type_and_long_integers_are_strings(command, tmp_path):
    np.save(tmp_path / "long.npy", np.array([2**60, 1], "int64"))
    assert command(*RUN, "--input", tmp_path / "long.npy", "--json").json["result"] == str(2**60 + 1)


def test_overflow_is_a_finding_with_status_1(command, tmp_path):
    (tmp_path / "big.txt").write_text("2000000000 2000000000")
    ran = command(*RUN, "--input", tmp_path / "big.txt", "--dtype", "int32")
    assert ran.status == 1
    assert "kernel.py:" in ran.out and ": overflow: " in ran.out and "✗ Wrong result" in ran.out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("rnu", "Did you mean `run`?"),
        ("run --nn 5", "unrecognized arguments: --nn"),
        ("run --n ten", "'ten' is not a whole number"),
        ("run --n 0", "from 1 to"),
        ("run --n -5", "from 1 to"),
        ("run --n 2^40", "268,435,456"),
        ("run --backend model --n 2^23", "2^22"),
        ("run --block 48", "32, 64"),
        ("run --algorithm bubble", "sequential"),
        ("run --dtype float8", "float32"),
        ("run --data uniform --dtype int32", "fractions"),
        ("run --data ones --input x", "not allowed with"),
        ("run --column 2", "--input"),
        ("run --seed 1 --input x", "--seed"),
        ("run --input absent\x1b[2J.csv", r"absent\x1b[2J.csv: no such file"),
        ("run --input .", "Cannot read ."),
        ("run --show-block 9", "shown block"),
        ("run --save absent/folder/run.rltrace", "there is no folder"),
        ("serve --port 70000", "1 to 65535"),
        ("--port http", "invalid int"),
    ],
)
def test_a_refusal_is_one_message_and_status_2(command, words, cause):
    ran = command(*words.split(" "))
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(command, name):
    assert name in command("--help").out
    ran = command(name, "--help")
    assert ran.status == 0 and ran.out.startswith(f"usage: reduction-lab {name}")


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted"),
        (MemoryError(), 2, "memory"),
        (KeyError("x"), 2, "itself failed"),
    ],
)
def test_no_ending_shows_a_traceback(command, monkeypatch, error, status, message):
    def fail(**_):
        raise error

    monkeypatch.setattr(explore, "run", fail)
    monkeypatch.delenv("REDUCTION_LAB_DEBUG")
    ran = command("run")
    assert (ran.status, ran.err.count("\n")) == (status, 1) and message in ran.err


def test_an_unfinished_check_never_reads_as_clean(command, monkeypatch):
    trace = replace(explore.run(backend="model").trace, checked="incomplete", unfinished="Time ran out.")
    monkeypatch.setattr(explore, "run", lambda **_: Report(trace))
    ran = command("run")
    assert ran.status == 2 and "Time ran out." in ran.err
    assert "did not finish" in ran.out and "no findings" not in ran.out


def test_users_text_cannot_steer_the_terminal(capsys):
    trace = replace(explore.run(backend="model").trace, title="[red]\x1b]0;x\x07:smile:\u202e")
    render(Report(trace))
    assert capsys.readouterr().out.startswith(r"[red]\x1b]0;x\x07:smile:\u202e")


def test_a_terminal_without_unicode(monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "ascii"))
    output.say("✓ 16 × 16 é")
    assert stream.buffer.getvalue().strip() == b"+ 16 x 16 ?"


def test_a_reader_that_has_gone_changes_nothing():
    gone, pipe = os.pipe()
    os.close(gone)
    ran = subprocess.run([*MODULE, *RUN], stdout=pipe, stderr=subprocess.PIPE)
    os.close(pipe)
    assert (ran.returncode, ran.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c(tmp_path):
    os.mkfifo(fifo := tmp_path / "numbers")
    process = subprocess.Popen(
        [*MODULE, *RUN, "--input", fifo],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    with fifo.open("w"):  # returns once the command has opened it
        process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("reduction-lab: Interrupted.\n", 130)


def test_serve_is_private_by_default_and_steps_past_a_busy_port(command, monkeypatch):
    monkeypatch.setattr(serve.runpy, "run_module", lambda *_, **__: None)
    monkeypatch.setattr(serve, "_announce", lambda *_: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setenv("REDUCTION_LAB_ALLOW_OWN_KERNELS", "")
    with socket.create_server(("127.0.0.1", 0)) as busy, socket.create_server(("127.0.0.1", 0)) as other:
        taken, free = busy.getsockname()[1], other.getsockname()[1]
        other.close()
        ran = command("--port", taken)
        assert ran.status == 2 and f"Port {taken} is in use" in ran.err

        monkeypatch.setattr(serve, "USUAL_PORTS", [taken, free])
        assert command().status == 0
        private = {"--server.address=127.0.0.1", "--browser.gatherUsageStats=false", f"--server.port={free}"}
        assert private <= set(sys.argv)
        assert not os.environ["REDUCTION_LAB_ALLOW_OWN_KERNELS"]
        command("serve", "--allow-own-kernels")
        assert os.environ["REDUCTION_LAB_ALLOW_OWN_KERNELS"] == "1"

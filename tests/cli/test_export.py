"""`reduction-lab export`: what it exports, what it refuses, and what it leaves behind."""

from pathlib import Path

import pytest

from reduction_lab.engine.cli import export
from reduction_lab.engine.core.errors import LimitError
from reduction_lab.engine.export import svg

RECORDING = Path(__file__).parents[1] / "released" / "version-1" / "gpu.rltrace"
SMALL = "--n 4 --block 4 --data arange --backend model".split()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.png", b"\x89PNG"),
        ("a.b.SVG", b"<svg"),
        ("a.pdf", b"%PDF"),
        ("a.gif", b"GIF89a"),
        ("a.pptx", b"PK"),
        ("a.html", b"<!doctype html>"),
    ],
)
def test_the_name_picks_the_format(command, name, start):
    outcome = command("export", *SMALL, "--step", 1, "-o", name)
    assert outcome.status == 0 and name in outcome.out and "CPU model" in outcome.out
    assert [path.name for path in Path().iterdir()] == [name] and Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("words", "wanted", "unwanted"),
    [
        ("--input numbers.csv --op max --block 4", ["Result 907", "per block · max"], []),
        ("--n 64 --block 8 --data ones --show-pass 1 --step 1", ["block 0 of pass 1", ">16<"], []),
        ("--n 64 --block 8 --overview", ["Answer", "block 7"], ["stride"]),
        ("--lesson wrong-identity", ["wrong"], ["· correct"]),
        ("--lesson wrong-identity --fixed", ["· correct"], ["expected"]),
        ("--lesson wrong-identity --with-fix --step 1", ["expected", "· correct"], []),
    ],
)
def test_what_is_exported(command, words, wanted, unwanted):
    Path("numbers.csv").write_text("3\n907\n12\n")
    assert command("export", *words.split(), "--backend", "model", "-o", "a.svg").status == 0
    content = Path("a.svg").read_text(encoding="utf-8")
    assert [text for text in wanted + unwanted if text in content] == wanted


def test_a_long_export_logs_its_progress(command, monkeypatch):
    monkeypatch.setattr(export, "LOG_SECONDS", 0)
    lines = command("export", *SMALL, "-o", "a.pptx").err.splitlines()
    assert [line.split()[0] for line in lines] == ["0%", "25%", "50%", "75%"]


def test_a_saved_run_stays_a_recording(command):
    assert "Recording:" in command("export", "--trace", RECORDING, "-o", "a.svg").out
    assert ">Recording: " in Path("a.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o old.jpg", ".png, .svg, .pdf, .gif, .pptx or .html"),
        ("-o old.ppt", "Did you mean .pptx?"),
        ("--n 8", "-o/--output"),
        ("-o nowhere/a.png", "there is no folder"),
        ("--n 4 --block 4 --backend model --step 4 -o old.png", "steps 0 to 3"),
        ("--step -1 -o old.png", "no step -1"),
        ("--block 48 -o old.png", "48"),
        ("--lesson nothing -o old.png", "missing-barrier"),
        ("--lesson missing-barrier --algorithm atomic -o old.png", "--algorithm does not go with --lesson"),
        ("--lesson missing-barrier --workshop -o old.png", "not allowed with"),
        ("--fixed -o old.png", "--lesson"),
        ("--trace missing.rltrace -o old.png", "Cannot read"),
        ("--trace missing.rltrace --show-block 0 -o old.png", "--show-block does not go with --trace"),
        ("--trace old.png -o old.png", "the file being read"),
        ("--trace old.png -o new.png", "saved run"),
        ("--workshop -o old.png", ".html"),
        ("--workshop --step 0 -o new.html", "--step does not go with --workshop"),
        ("--size print -o new.gif", "for a picture"),
        ("--overview --step 1 -o old.png", "no step"),
        ("--view close-up -o old.png", "one step"),
    ],
)
def test_a_refusal_names_its_cause_and_touches_nothing(command, words, cause):
    Path("old.png").write_bytes(b"yesterday's")
    status, out, err = command("export", *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"old.png": b"yesterday's"}


@pytest.mark.parametrize(("failure", "status"), [(LimitError("Too large."), 2), (KeyboardInterrupt(), 130)])
def test_an_export_that_fails_midway_leaves_the_old_file(command, monkeypatch, failure, status):
    def fail(*_):
        raise failure

    monkeypatch.setattr(svg, "to_pdf", fail)
    Path("old.pdf").write_bytes(b"yesterday's")
    assert command("export", *SMALL, "-o", "old.pdf").status == status
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"old.pdf": b"yesterday's"}

"""A command loses nothing: not an input, not a file's mode, not a file that is read-only."""

import argparse
import os
import stat
import sys
from pathlib import Path

import pytest

from reduction_lab.engine.cli.overwriting import output_file, refuse_overwriting
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.files import write_file

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="links and modes")

CHECK = "--n 4 --block 4 --backend model"
CONTENT = "1\n2\n3\n4\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("sub").mkdir()
    for name in ("mine.svg", "kernel.cu", "sub/helpers.cuh"):
        Path(name).write_text(CONTENT)
    Path("soft.svg").symlink_to("mine.svg")
    Path("hard.svg").hardlink_to("mine.svg")
    Path("here").symlink_to(".")


@pytest.mark.parametrize(
    "spelling", ["mine.svg", "./sub/../mine.svg", "~/mine.svg", "soft.svg", "hard.svg", "here/mine.svg"]
)
@pytest.mark.parametrize(
    "line",
    [
        f"check mine.svg {CHECK} --save {{}}",
        f"check {{}} {CHECK} --save mine.svg",
        f"check kernel.cu {CHECK} --input mine.svg --save {{}}",
        "check mine.svg --exercise one-total --save {}",
        "run --input mine.svg --save {}",
        "export --input mine.svg -o {}",
        "export --trace mine.svg -o {}",
    ],
)
def test_an_input_is_never_the_output(command, line, spelling):
    ran = command(*line.format(spelling).split())
    assert (ran.status, ran.out) == (2, "") and "is the file being read" in ran.err
    assert Path("mine.svg").read_text() == CONTENT


def test_nor_is_the_file_behind_standard_input(command, monkeypatch):
    with Path("mine.svg").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "is the file being read" in command("run", "--input", "-", "--save", "mine.svg").err


def test_nor_is_a_header(command):
    Path("run.rltrace").symlink_to("sub/helpers.cuh")
    for name in ("sub/helpers.cuh", "run.rltrace"):
        assert "is source code" in command("check", "kernel.cu", *CHECK.split(), "--save", name).err
    assert Path("sub/helpers.cuh").read_text() == CONTENT


def test_a_new_command_is_covered_by_how_it_declares_its_files():
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="*", metavar="FILE_OR_FOLDER")
    parser.add_argument("--reference", metavar="FILE.py")
    parser.add_argument("--kernel", metavar="NAME")
    parser.add_argument("-o", type=output_file, metavar="FILE")
    parser.add_argument("--save", type=output_file, metavar="FILE")
    refuse_overwriting(parser, parser.parse_args("kernel.cu --kernel mine.svg -o mine.svg".split()))
    for line, cause in (
        ("kernel.cu mine.svg -o soft.svg", "being read"),
        ("--reference mine.svg --save mine.svg", "being read"),
        ("-o new --save here/new", "-o and --save both name"),
    ):
        with pytest.raises(InputError, match=cause):
            refuse_overwriting(parser, parser.parse_args(line.split()))


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_and_its_link(command, mode):
    Path("mine.svg").chmod(mode)
    assert command("run", "--backend", "model", "--save", "soft.svg").status == 0
    assert Path("soft.svg").is_symlink() and Path("mine.svg").read_bytes().startswith(b"PK")
    assert stat.S_IMODE(Path("mine.svg").stat().st_mode) == mode


def test_a_read_only_file_is_refused_before_the_run(command):
    Path("mine.svg").chmod(0o444)
    for line in ("run --save mine.svg", "export -o soft.svg"):
        ran = command(*line.split())
        assert (ran.status, ran.out) == (2, "") and "read-only" in ran.err
    with pytest.raises(InputError, match="read-only"):
        write_file("mine.svg", b"new")
    assert Path("mine.svg").read_text() == CONTENT


def test_a_device_is_no_file_to_lose(command):
    assert command("run", "--backend", "model", "--save", os.devnull).status == 0

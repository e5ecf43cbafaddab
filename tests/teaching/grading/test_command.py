"""`grade` on a folder such as a class hands in, and the files that it writes."""

import codecs
import csv
import io
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.teaching.grading.marks_file import writer_for
from reduction_lab.engine.teaching.grading.row import MarkRow
from reduction_lab.engine.teaching.grading.submissions import gather
from reduction_lab.tests.teaching.grading.classroom import Answer

TASK = 'reference = "right.py"; result = "first"; block = 256; n = [300]; tree = true; seconds = 1'
GOOD = Answer(False).source
CLASS = {
    "ada/sum.cu": (f"// </script><script>alert(1)</script>\n{GOOD}".encode("utf-16"), ""),
    "ben/sum.cu": (Answer(False, fault="race").source, "race-shared, line"),
    "binary.cu": (b"\x7fELF" + bytes(60), "zero bytes"),
    "borrows.cu": ('#include "start.h"\n' + GOOD.replace("own = 0", "own = START"), '"START" is undefined'),
    "copies.cu": ('#include "ada/sum.cu"', "No kernel"),
    "empty.py": ("", "no code"),
    "endless.cu": ("__global__ void k(volatile float* x, float* out) { while (*x) {} }", "Did not finish"),
    "huge.cu": (" " * 2**20 + GOOD, "longer than the limit"),
    "imports.py": ("from numba import cuda\nfrom right import reference\n@cuda.jit\n"
                   "def k(x, out):\n    out[0] = reference(x)", "line 5"),
    "typo.cu": (Answer(False, fault="typo").source, "Does not compile (line"),
}  # fmt: skip


@pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")
def test_each_file_costs_its_own_row_alone(command, task_of, tmp_path, monkeypatch):
    task_of(TASK, "x.sum()  # the teacher's secret")
    monkeypatch.chdir(tmp_path)
    for name, (content, _) in {**CLASS, "start.h": ("#define START 0", "")}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    status, out, err = command("grade", "task.toml", ".", "-o", "marks.csv", "--seed", 7, "--jobs", 2)
    assert status == 1 and "1 of 10 files passed" in out and "--seed 7" in out
    assert "Marked 10 of 10" in err and "1 more had nothing to mark" in out
    rows = list(csv.DictReader(io.StringIO(Path("marks.csv").read_text(encoding="utf-8-sig"))))
    assert Path("marks.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert rows.pop(-2)["status"] == "skipped"
    assert [Path(row["file"]).as_posix() for row in rows] == [*CLASS]
    for row, (_, says) in zip(rows, CLASS.values(), strict=True):
        assert (row["passed"], row["seed"]) == ("false" if says else "true", "7") and says in row["reason"]
        page = Path(row["feedback"]).read_text(encoding="utf-8")
        assert ("✗ Not passed" if says else "✓ Passed") in page
        assert ('data-kind="player"' in page) == (row["status"] != "refused")
        assert "<script>alert" not in page and "secret" not in page


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_link_is_not_followed_and_pages_do_not_collide(tmp_path):
    for name in ("a/b-c.cu", "a-b/c.cu", "A-B-C.CU", "a/old.cu.html", "a/saved.cu.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(GOOD)
    (tmp_path / "link.cu").symlink_to(tmp_path / "a/b-c.cu")
    found = gather([str(tmp_path), str(tmp_path / "a/../a/b-c.cu")], [])
    assert len({each.page.lower() for each in found if each.page}) == len(found) - 1 == 5
    assert [each.file for each in found if each.skipped] == [str(tmp_path / "a/old.cu.html")]
    assert "is a link" in str(found[-1].error) and not found[-1].content


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2", "@SUM(1)", " =1", "a;=1", '"><b>&', "a\n=1\x1b\udcff\uffff"]
)
def test_a_students_words_stay_text(task_of, text):
    task, rows = (
        task_of(TASK, "x.sum()"),
        [MarkRow(text, "failed", text), MarkRow("b", "refused"), MarkRow("c", "passed")],
    )
    as_csv, as_xml, as_json = (
        writer_for(f"m.{kind}")(task, rows).decode("utf-8-sig") for kind in ("csv", "xml", "json")
    )
    assert len(as_csv.splitlines()) == 4
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(as_csv), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(("=", "+", "-", "@"))]
    suite = ElementTree.fromstring(as_xml.encode())[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert suite.find("testcase").get("name") == (text if text.isprintable() else ascii(text)[1:-1])
    assert [each["passed"] for each in json.loads(as_json)["submissions"]] == [False, False, True]


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["absent.cu"], "no file or folder 'absent.cu'"),
        (["."], "nothing to mark"),
        ([".", "-o", "marks.xlsx"], "must end in .csv, .json or .xml"),
        ([".", "-o", "task.toml"], "is the file being read"),
        ([".", "--jobs", "0"], "--jobs must be"),
    ],
)
def test_refusals(command, task_of, tmp_path, monkeypatch, words, says):
    task_of(TASK, "x.sum()")
    monkeypatch.chdir(tmp_path)
    status, out, err = command("grade", "task.toml", *words)
    assert (status, out) == (2, "") and says in err

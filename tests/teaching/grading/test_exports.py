"""What a learning platform hands the teacher: one zip, with whatever the students put in it."""

import io
import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.teaching.grading import archives
from reduction_lab.engine.teaching.grading.last_definition import last_definitions
from reduction_lab.engine.teaching.grading.submissions import gather
from reduction_lab.tests.teaching.grading.classroom import Answer

GOOD, RACY = Answer(False).source, Answer(False, fault="race").source


def zipped(files):
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]}).encode()


def listed(tmp_path, files):
    (path := tmp_path / "class.zip").write_bytes(zipped(files))
    found = gather([str(path)], [])
    return {each.file.removeprefix(f"{path}/"): each.skipped or str(each.error or "") for each in found}


def test_everything_in_an_export_is_listed_with_its_reason(tmp_path):
    link = ZipInfo("lou/sum.cu")
    link.external_attr = 0o120777 << 16
    deep = {"sum.cu": GOOD}
    for _ in range(archives.MOST_DEPTH):
        deep = {"z.zip": zipped(deep)}
    files = {
        "ada/": "",
        "ada/sum.txt": GOOD,
        "ada/receipt.txt": "Submitted on Monday",
        "ben\\kernel.cuh": GOOD.encode("utf-16"),
        "cy.zip": zipped({"hw/sum.CU": GOOD, "__MACOSX/hw/._sum.CU": "x"}),
        "di/": "",
        "di/.DS_Store": "",
        "ed/report.pdf": "%PDF",
        "flo.zip": b"PK cut short",
        "gus.rar": "Rar!",
        "hal.zip": zipped({}),
        "ida.zip": zipped({f"{n}.cu": "" for n in range(archives.MOST_INNER_ENTRIES + 1)}),
        "jo.zip": zipped({"sum.cu": bytes(17 << 20)}),
        "../../kim.cu": GOOD,
        link: "/etc/passwd",
    }
    expected = {
        "ada/receipt.txt": "no kernel",
        "ada/sum.txt": "",
        "ben/kernel.cuh": "",
        "cy.zip/hw/sum.CU": "",
        "di": "folder is empty",
        "ed/report.pdf": "not source code",
        "flo.zip": "damaged",
        "gus.rar": "Only zip",
        "hal.zip": "archive is empty",
        "ida.zip": "limit of 2,000 files",
        "jo.zip/sum.cu": "16 MB",
        "kim.cu": "",
        "lou/sum.cu": "is a link",
        "/".join(["z.zip"] * archives.MOST_DEPTH): "too deep",
    }
    found = listed(tmp_path, files | deep)
    assert found.keys() == expected.keys() and [*tmp_path.iterdir()] == [tmp_path / "class.zip"]
    for name, words in expected.items():
        assert words in found[name] if words else not found[name], name


def test_one_students_archive_cannot_use_up_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_INNER_BYTES", 5000)
    monkeypatch.setattr(archives, "MOST_BYTES", 9000)
    found = listed(tmp_path, {"a.zip": zipped({f"{n}.cu": " " * 3000 for n in range(3)}), "b.cu": " " * 3000})
    assert [bool(why) for why in found.values()] == [False, True, True, False]


def test_the_last_definition_counts_and_lines_keep_their_numbers():
    first, second = "@cuda.jit\ndef k(x):\n    x[0 = 1\n\n    old\nN = 3", "@cuda.jit(\n)\ndef k(x):\n    new"
    text = last_definitions(notebook(first, f"%%cuda\n{GOOD}", second), None)
    assert text.split() == f"N = 3 {second}".split()
    assert text.split("\n").index("    new") == f"{first}\n\n%%cuda\n{GOOD}\n\n{second}".count("\n")
    a, b = (f"%%writefile {name}.cu\n__global__ void {name}(int *x) {{ OLD }}" for name in "ab")
    cells = notebook("print(1)", a, b, a.replace("OLD", "NEW"))
    assert last_definitions(cells, None).split() == f"{b} {a.replace('OLD', 'NEW')}".split()
    assert last_definitions(cells, "b").split() == b.split()


@pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")
def test_an_export_is_marked_although_one_page_cannot_be_written(command, task_of, tmp_path, monkeypatch):
    task_of('op = "sum"; block = 256; n = 300; data = "whole"')
    monkeypatch.chdir(tmp_path)
    files = {
        "a.ipynb": notebook(f"%%writefile s.cu\n{RACY}", "!nvcc s.cu", f"%%writefile s.cu\n{GOOD}"),
        "b.ipynb": notebook(f"%%cuda\n{GOOD}", f"%%cuda\n{RACY}"),
        "c.zip": zipped({"sum.txt": GOOD}),
        "d.pdf": "",
    }
    Path("class.zip").write_bytes(zipped(files))
    Path("marks-feedback/a.ipynb.html").mkdir(parents=True)
    status, _, err = command("grade", "task.toml", "class.zip", "-o", "marks.json")
    rows = json.loads(Path("marks.json").read_text())["submissions"]
    assert (status, [row["status"] for row in rows]) == (1, ["passed", "failed", "passed", "skipped"])
    assert [bool(row["feedback"]) for row in rows] == [False, True, True, False]
    assert "class.zip/a.ipynb is marked, but has no feedback page" in err

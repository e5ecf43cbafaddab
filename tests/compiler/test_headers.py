"""A source may include the headers that were handed over or lie in the given folders, and no others."""

import pytest

from reduction_lab.engine.compiler.cpp import includes
from reduction_lab.engine.compiler.source import Source
from reduction_lab.engine.core.errors import CompileError, InputError
from reduction_lab.engine.own.checker.prepare import prepare
from reduction_lab.engine.own.options import Options

KERNEL = "__global__ void k(const int* x, int* out) {\n  add(out, x[threadIdx.x]);\n}\n"
ADD = "__device__ void add(int* total, int value) { atomicAdd(total, value); }\n"


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_nested_headers_with_host_code_and_an_absent_one(tmp_path, check):
    files = {
        "src/common.h": '#pragma once\n#include <vector>\n#include "absent.h"\n#include "deep/add.cuh"\n'
        "inline void report(std::vector<int> v) { std::cout << v[0]; }",
        "lib/deep/add.cuh": f'#ifndef ADD\n#define ADD\n#include "../../src/common.h"\n{ADD}#endif',
    }
    folders = [written(tmp_path, files) / "src", tmp_path / "lib"]
    report = check(f'#include "common.h"\n#include <deep/add.cuh>\n{KERNEL}', include=folders, n=8, block=8)
    assert report.correct and any("without absent.h" in note for note in report.notes)
    assert str(tmp_path) not in report.trace.ptx


def test_a_finding_in_an_uploaded_header_is_on_the_calling_line(check):
    racy = "\n" * 30 + "__device__ void add(int* total, int value) { *total += value; }"
    report = check(f'#include "util/add.h"\n{KERNEL}', headers={"add.h": racy}, n=8, block=8)
    assert (report.findings[0].kind, report.findings[0].line) == ("race-global", 3)


@pytest.mark.parametrize("name", ["../add.h", "link.h", "linked/add.h", "inner/../../add.h", "secret.h"])
def test_nothing_outside_the_folders_is_read(name, tmp_path):
    folder = written(tmp_path, {"add.h": ADD, "src/inner/other.h": "", "src/notes.txt": ADD}) / "src"
    (folder / "link.h").symlink_to(tmp_path / "add.h")
    (folder / "linked").symlink_to(tmp_path)
    (folder / "secret.h").symlink_to(folder / "notes.txt")
    with pytest.raises(CompileError, match=f"It may be in {name}, which was not found"):
        prepare(f'#include "{name}"\n{KERNEL}', include=[folder], n=8, block=8)


@pytest.mark.parametrize("line", ['#include "FILE"', '#define NAME "FILE"\n#include NAME', '#embed "FILE"'])
def test_a_header_cannot_name_a_file_either(line, tmp_path):
    header = line.replace("FILE", str(written(tmp_path, {"add.h": ADD}) / "add.h"))
    with pytest.raises(CompileError, match='"add" is undefined'):
        prepare(f'#include "mine.h"\n{KERNEL}', headers={"mine.h": header}, n=8, block=8)


def test_an_error_in_a_header_names_it():
    with pytest.raises(CompileError, match=r'"amount" is undefined \(on line 2 of add.h\)'):
        prepare(
            f'#include "add.h"\n{KERNEL}',
            headers={"add.h": "\n" + ADD.replace(", value", ", amount")},
            n=1,
            block=1,
        )


def test_a_header_in_the_middle_of_a_kernel_is_needed(check):
    source = KERNEL.replace("  add(out, x[threadIdx.x]);", '#include "body.inc"')
    assert check(source, headers={"body.inc": "atomicAdd(out, x[threadIdx.x]);"}, n=8, block=8).correct
    with pytest.raises(CompileError, match="needs body.inc"):
        prepare(source, n=8, block=8)


def test_a_kernel_in_a_header_is_pointed_to():
    with pytest.raises(InputError, match="Check kernels.cuh, which it includes"):
        prepare('#include "kernels.cuh"\nint main() {}', headers={"kernels.cuh": KERNEL}, n=1, block=1)


def test_headers_past_the_limit_are_left_unread():
    chain = {f"h{i}.h": f'#include "h{i + 1}.h"' for i in range(includes.MOST_HEADERS + 5)}
    files = includes.read_files('#include "h0.h"', chain, ())
    assert len(files) == 1 + includes.MOST_HEADERS and files[-1].missing


def test_the_compiler_takes_no_header_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(written(tmp_path, {"header1.h": "#error read", "prelude.cuh": "#error read"}))
    source = Source.of(f'#include "here.h"\n{KERNEL}', headers={"here.h": ADD})
    assert "atom" in source.compile(source.kernels[0], Options().for_compiler, None).kernel.ptx

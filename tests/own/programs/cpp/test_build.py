import shutil

import pytest

from reduction_lab.engine.core.errors import CompileError
from reduction_lab.engine.own.programs.cpp.build import build
from reduction_lab.engine.own.programs.cpp.sources import own_files, shown
from reduction_lab.engine.own.programs.cpp.toolchain import MissingToolError, find_nvcc
from reduction_lab.engine.own.programs.program import HostProgram


def test_a_compile_error_is_the_compilers_own(nvcc, tmp_path):
    source = tmp_path / "a sum.cu"
    source.write_text("\nint x = absent;\n")
    with pytest.raises(CompileError, match=r"a sum\.cu\(2\).*absent"):
        build(HostProgram("cpp", str(source)), tmp_path)


def test_a_kernel_alone_is_sent_to_check(nvcc, tmp_path):
    source = tmp_path / "sum.cu"
    source.write_text("__global__ void sum() {}")
    with pytest.raises(CompileError, match="no main.*reduction-lab check"):
        build(HostProgram("cpp", str(source)), tmp_path)


def test_own_files_are_known_however_nvcc_spells_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    marks = """\
# 0 "sümme.cu"
# 0 "<built-in>"
# 1 "/kit/bin/../include/cuda_runtime.h" 1
# 1 "/kit/include/cccl/thrust/reduce.h" 1
# 1 "/usr/include/stdio.h" 1 3 4
# 1 "lib/../tree.cuh" 1
"""
    own = own_files(marks.encode())
    assert own == {tmp_path / "s303274mme.cu": "sümme.cu", tmp_path / "tree.cuh": "tree.cuh"}
    assert shown(f"{tmp_path}/s\\303\\274mme.cu") == "sümme.cu"


def test_a_missing_tool_is_named_with_its_fix(nvcc, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: nvcc[0] if name == "nvcc" else None)
    with pytest.raises(MissingToolError, match=r"need g\+\+.*apt install g\+\+"):
        find_nvcc()
    monkeypatch.setattr("cuda.pathfinder.find_nvidia_binary_utility", lambda name: None)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(MissingToolError, match="extra `programs`.*pip install"):
        find_nvcc()

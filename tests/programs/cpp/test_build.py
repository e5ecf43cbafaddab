import shutil

import pytest

from reduction_lab.engine.core.errors import CompileError
from reduction_lab.engine.programs.cpp.build import MissingToolError, build, find_nvcc
from reduction_lab.engine.programs.program import Program


def test_a_compile_error_is_the_compilers_own(nvcc, tmp_path):
    source = tmp_path / "a sum.cu"
    source.write_text('\n#include "absent.cuh"\n')
    with pytest.raises(CompileError, match=r"a sum\.cu:2:.*absent\.cuh"):
        build(Program("cpp", str(source)), tmp_path)


def test_a_missing_tool_is_named_with_its_fix(nvcc, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: nvcc[0] if name == "nvcc" else None)
    with pytest.raises(MissingToolError, match=r"need g\+\+.*apt install g\+\+"):
        find_nvcc()
    monkeypatch.setattr("cuda.pathfinder.find_nvidia_binary_utility", lambda name: None)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(MissingToolError, match="extra `programs`.*pip install"):
        find_nvcc()

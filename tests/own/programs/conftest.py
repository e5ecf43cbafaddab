import json
from pathlib import Path

import pytest

from reduction_lab.engine.cli import main
from reduction_lab.engine.own.programs.cpp.toolchain import MissingToolError, find_nvcc


@pytest.fixture(scope="session")
def nvcc():
    try:
        return find_nvcc()
    except MissingToolError as missing:
        pytest.skip(missing.what)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Gives the status, what went to each stream, and the report."""
    monkeypatch.chdir(tmp_path)

    def run(program, *words):
        status = main(["exec", str(program), "--report", "report.json", *words])
        out, err = capfd.readouterr()
        if "extra `programs`" in err:
            pytest.skip("needs nvcc")
        return status, out, err, json.loads(Path("report.json").read_text())

    return run

"""nvcc takes seconds, so each program here is built once, and then run in this process as often as needed."""

from functools import cache
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from reduction_lab.engine.core.trace.journal import Journal
from reduction_lab.engine.own.programs.calls import Unfinished
from reduction_lab.engine.own.programs.cpp.build import build
from reduction_lab.engine.own.programs.device import Device
from reduction_lab.engine.own.programs.program import Flag, HostProgram
from reduction_lab.engine.own.programs.report import ProgramReport


@pytest.fixture(scope="session")
def built(nvcc, tmp_path_factory):
    return cache(lambda program: build(program, tmp_path_factory.mktemp("built")))


@pytest.fixture
def run(built, capfd, tmp_path, monkeypatch):
    from reduction_lab.engine.own.programs.cpp.runtime import Runtime

    monkeypatch.chdir(Path(__file__).parent)
    numbers = count()

    def run(name, *arguments):
        journal = Journal(tmp_path / f"journal{next(numbers)}")
        program = built(HostProgram("cpp", name, flags=(Flag("define-macro", "RACY_WIDTH=128"),)))
        try:
            status = Runtime(program, Device(journal), (name, *arguments)).run()
        except Unfinished:
            status = None
        report = ProgramReport(name, status)
        report.take(journal)
        out, err = capfd.readouterr()
        faults = [fault for fault, _ in report.findings]
        return SimpleNamespace(out=out, err=err, status=status, report=report, faults=faults)

    return run

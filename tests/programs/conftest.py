"""Most tests here start a Python process, which spends half its time compiling if no bytecode is kept."""

import sys

import pytest


@pytest.fixture(autouse=True)
def bytecode_is_kept(monkeypatch, tmp_path_factory):
    if sys.dont_write_bytecode:
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))

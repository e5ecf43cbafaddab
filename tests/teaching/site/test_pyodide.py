"""The engine under Pyodide, in Node, against the engine here. REDUCTION_LAB_FULL=1 compares every case."""

import json
import math
import os
from pathlib import Path

import pytest

from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.teaching.site.live import bundle, runtime
from reduction_lab.tests.teaching.site import parity
from reduction_lab.tests.teaching.site.sites import needs_node

IN_PYODIDE = """
import sys
assert sys.maxsize < 2**32
with open("/host/cases.json") as given, open("/host/outcomes.json", "w") as found:
    json.dump([outcome(case) for case in json.load(given)], found)
"""


def same(here, there):
    """Two builds of NumPy may differ in the last digit of a float64 exp."""
    if isinstance(here, dict) and isinstance(there, dict):
        return here.keys() == there.keys() and all(same(here[key], there[key]) for key in here)
    if isinstance(here, list) and isinstance(there, list):
        return len(here) == len(there) and all(map(same, here, there))
    if isinstance(here, float) and isinstance(there, float):
        return math.isclose(here, there, rel_tol=1e-14, abs_tol=1e-17)
    return here == there


@needs_node
def test_every_algorithm_and_lesson_gives_the_same_result_steps_and_findings(tmp_path):
    cases = parity.cases(full=os.environ.get("REDUCTION_LAB_FULL") == "1")
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    program = Path(parity.__file__).read_text(encoding="utf-8") + IN_PYODIDE
    bundle.from_sources({}).run_in_node(program, tmp_path, seconds=None)
    outcomes = zip(
        map(parity.outcome, cases), json.loads((tmp_path / "outcomes.json").read_text()), strict=True
    )
    differing = [
        (case, key)
        for case, (here, there) in zip(cases, outcomes, strict=True)
        for key in here
        if not same(here[key], there[key])
    ]
    assert differing == []


def test_a_download_with_another_hash_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("REDUCTION_LAB_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "tool", str)
    monkeypatch.setattr(runtime, "run", lambda *_: runtime.PYODIDE.path.write_bytes(b"something else"))
    with pytest.raises(LabError, match="pyodide-.*expected SHA-256"):
        runtime.fetch()


def test_without_node_the_build_says_what_to_install(command, tmp_path, monkeypatch):
    monkeypatch.setattr(runtime.shutil, "which", lambda name: None)
    status, _, err = command("export", "--site", tmp_path, "--live", "--backend", "model")
    assert status == 2 and "Install Node.js" in err and not list(tmp_path.glob("*.html"))

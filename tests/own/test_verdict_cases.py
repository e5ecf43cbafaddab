"""Every entry of these folders of tests/cases, as the command is given it."""

import shlex
import tomllib
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "cases"
ENTRIES = [
    pytest.param(CASES / folder, entry, id=f"{entry['file']} {entry['args']}")
    for folder in ("problems", "verdicts", "calls", "soundness")
    for entry in tomllib.loads((CASES / folder / "cases.toml").read_text(encoding="utf-8"))["case"]
]


@pytest.mark.parametrize(("folder", "entry"), ENTRIES)
def test_the_entry_holds(folder, entry, command, monkeypatch):
    monkeypatch.chdir(folder)
    outcome = command(
        "check", entry["file"], *shlex.split(entry["args"]), *"--backend model --seconds 120 --json".split()
    )
    assert outcome.out, outcome.err
    report, findings = outcome.json, outcome.json["findings"]
    assert report["verdict"] in entry["verdict"], (findings, report["notes"])
    assert set(entry.get("kinds", ())) <= {finding["kind"] for finding in findings}
    assert "lines" not in entry or set(entry["lines"]) & {finding["line"] for finding in findings}
    assert entry.get("says", "") in " ".join(finding["message"] for finding in findings)
    assert outcome.status == (report["verdict"] == "faulty")
    assert (report["correct"] is None) == (report["verdict"] == "unverified") or report["verdict"] == "faulty"

"""Files that format version 1 wrote open whole. contents.json is what that release read in each."""

import json
from pathlib import Path

import pytest

from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.trace.file import dumps

FOLDER = Path(__file__).with_name("version-1")
CONTENTS = json.loads((FOLDER / "contents.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CONTENTS)
def test_a_version_1_file_opens_whole(name):
    report = open_saved_run(FOLDER / f"{name}.rltrace")
    document = report.to_json()
    document |= {
        "findings": [[finding["kind"], finding["line"]] for finding in document["findings"]],
        "hazards": len(report.trace.hazards),
        "events": len(report.trace.events),
        "steps": [[s["kind"], s["stride"], s["line"], s["shared"][:2]] for s in document["steps"]],
    }
    assert {key: document[key] for key in CONTENTS[name]} == CONTENTS[name]
    assert open_saved_run(dumps(report.trace)).to_json() == report.to_json()


def test_the_gpus_keys_stay():
    keys = {"device", "error", "recorded_result", "values_compared", "values_differing", "histogram"}
    assert open_saved_run(FOLDER / "gpu.rltrace").to_json()["gpu"].keys() >= keys

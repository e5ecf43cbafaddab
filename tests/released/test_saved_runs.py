"""Files of each released format open whole. A folder's contents.json is what that release read in each."""

import json
from pathlib import Path

import pytest

from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.core.trace.file import dumps

FOLDER = Path(__file__).parent
CONTENTS = {
    f"{path.parent.name}/{name}": contents
    for path in sorted(FOLDER.glob("version-*/contents.json"))
    for name, contents in json.loads(path.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", CONTENTS)
def test_a_released_file_opens_whole(name):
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
    assert open_saved_run(FOLDER / "version-1/gpu.rltrace").to_json()["gpu"].keys() >= keys

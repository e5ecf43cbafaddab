"""Saved runs come back as they were, and no file can do worse than be refused."""

import io
import json
import math
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reduction_lab.engine import lesson, run
from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.cli.report import render
from reduction_lab.engine.core.errors import InputError, LabError, LimitError
from reduction_lab.engine.core.trace import file
from reduction_lab.engine.core.trace.data import Agreement, DeviceOutcome, Origin, Trace
from reduction_lab.engine.core.trace.hazards import Hazard
from reduction_lab.engine.figures import payload
from reduction_lab.engine.figures.summary import panels
from reduction_lab.engine.figures.summary.result_panel import result_html

TESTS = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def faulty():
    return lesson("missing-barrier", n=8, block=8, backend="model")


@pytest.fixture(scope="module")
def saved(faulty):
    """With every optional part, so that damage can strike each."""
    gpu = DeviceOutcome("", 1.0, math.nan, Agreement(9, 1), ((1.0, 150), (math.inf, 50)), "A card")
    return file.dumps(replace(faulty.trace, origin=Origin("gpu", "A card", "2026-01-02"), gpu=gpu))


def unpacked(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def packed(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def with_value(content, path, value):
    """The file with one value of its document, or one of its arrays, replaced."""
    members = unpacked(content)
    if isinstance(value, np.ndarray):
        np.save(stream := io.BytesIO(), value)
        return packed(members | {path: stream.getvalue()})
    node = document = json.loads(members["trace.json"])
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("/"))
    for key in parents:
        node = node[key]
    node[last] = value
    return packed(members | {"trace.json": json.dumps(document)})


def paths(node, path=""):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [found for key, child in children for found in (f"{path}{key}", *paths(child, f"{path}{key}/"))]


def what_happened(report):
    return {k: v for k, v in report.to_json().items() if k not in ("origin", "origin_label", "notes")}


def test_a_run_comes_back_as_a_recording_of_the_model(faulty):
    opened = open_saved_run(file.dumps(faulty.trace))
    assert what_happened(opened) == what_happened(faulty)
    assert opened.trace.hazards == faulty.trace.hazards
    assert opened.to_json()["origin"] == "recording"
    assert opened.trace.origin.label == f"Recording: CPU model, {faulty.trace.origin.date}"


def test_a_gpu_run_stays_a_recording_however_often_it_is_saved(saved):
    again = file.loads(file.dumps(file.loads(saved)))
    assert again.origin.label == "Recording: A card, 2026-01-02"
    assert again.gpu.histogram == ((1.0, 150), (math.inf, 50)) and math.isnan(again.gpu.model_result)


@pytest.mark.parametrize(
    "options",
    [
        {"data": np.array([2**62, 2**62, 1]), "dtype": "int64"},
        {"data": np.array([1, np.nan, -np.inf])},
        {"algorithm": "column-mean", "n": 9},
        {"algorithm": "warp-shuffle", "n": 5000, "block": 32, "dtype": "float64", "show_pass": 1},
    ],
)
def test_awkward_runs_survive(options):
    report = run(**options, backend="model")
    assert what_happened(open_saved_run(file.dumps(report.trace))) == what_happened(report)


def test_the_command_saves(command, tmp_path):
    ran = command("run", "--n", 10, "--data", "arange", "--save", tmp_path / "ten.rltrace", "--json")
    assert ran.json["result"] == open_saved_run(tmp_path / "ten.rltrace").result == 45
    assert [path.name for path in tmp_path.iterdir()] == ["ten.rltrace"]


def test_the_version_1_fixture_still_opens():
    report = open_saved_run(TESTS / "released" / "version-1" / "gpu.rltrace")
    assert report.trace.origin.kind == "recording"
    assert (report.result, report.expected) == (2016, 2016)
    assert [step.stride for step in report.story.steps] == [None, 32, 16, 8, 4, 2, 1, None]


def test_the_manual_names_every_field():
    def names(kind):
        if not is_dataclass(kind):
            return {name for member in get_args(kind) for name in names(member)}
        return {f.name for f in fields(kind)}.union(*map(names, get_type_hints(kind).values()))

    manual = (TESTS.parent / "docs" / "trace-format.md").read_text(encoding="utf-8")
    wanted = names(Trace).union(Hazard.VARIETIES, *map(names, Hazard.VARIETIES.values()))
    assert not {name for name in wanted if f"`{name}`" not in manual}


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("version", 5, "newer Reduction Lab, in format version 5"),
        ("version", "1", "no format version"),
        ("format", "other", "not a saved run"),
        ("trace/n", "64", "n has a value of the wrong kind"),
        ("trace/dtype", "O", "dtype"),
        ("trace/passes/0/block/0", 10**6, "impossible block"),
        ("trace/shown/launch", 7, "shown block"),
        ("trace/inputs", "../../elsewhere.npy", "inputs has a value of the wrong kind"),
        ("trace/hazards/0/variety", "unheard of", "no known variety"),
        ("inputs.npy", np.array([{}], object), "inputs.npy is not a plain array"),
        ("events/left.npy", np.zeros(3, "i4"), "differ in length"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(saved, path, value, cause):
    with pytest.raises(InputError, match=cause):
        open_saved_run(with_value(saved, path, value))


def test_files_that_are_cut_foreign_or_too_large(saved, monkeypatch):
    for content, cause in [
        (saved[: len(saved) // 2], "cut short"),
        (b"", "not a saved run"),
        (packed({"sheet.xml": "<a/>"}), "not a saved run"),
        (packed({"trace.json": "[" * 100_000}), "not JSON"),
        (packed(unpacked(saved), zipfile.ZIP_BZIP2), "other than deflate"),
    ]:
        with pytest.raises(InputError, match=cause):
            file.loads(content)
    with pytest.raises(LimitError, match="128 MB"):
        file.loads(bytes(file.MOST_BYTES + 1))
    monkeypatch.setattr(file, "MOST_UNPACKED", 2**20)
    bomb = packed(unpacked(saved) | {"inputs.npy": bytes(2**21)}, zipfile.ZIP_DEFLATED)
    with pytest.raises(LimitError, match="unpacked"):
        file.loads(bomb)
    with pytest.raises(InputError, match="damaged"):
        file.loads(bomb.replace((2**21).to_bytes(4, "little"), (100).to_bytes(4, "little")))


def test_keys_of_a_later_writer_are_ignored(saved):
    assert file.loads(with_value(saved, "trace/added_later", [1])).n == 8


def refused_or_shown(content):
    try:
        report = open_saved_run(content)
    except LabError:
        return
    render(report)
    assert result_html(report) and panels.findings_html(report) is not None
    assert json.dumps([payload.player_payload([report]), payload.overview_payload(report)], allow_nan=False)


ODD = [
    None,
    True,
    -1,
    0,
    1,
    3,
    2**31,
    2**62,
    10**400,
    1.5,
    "nan",
    "",
    "<b>",
    "\ud800",
    "x" * 999,
    [],
    [1],
    {},
]


@given(st.data())
def test_any_value_in_the_document(saved, data):
    path = data.draw(st.sampled_from(paths(json.loads(unpacked(saved)["trace.json"]))))
    refused_or_shown(with_value(saved, path, data.draw(st.sampled_from(ODD))))


@settings(max_examples=20)
@given(st.data())
def test_any_value_in_an_array(saved, data):
    members = unpacked(saved)
    name = data.draw(st.sampled_from([name for name in members if name.endswith(".npy")]))
    values = np.load(io.BytesIO(members[name]))
    start, stride = data.draw(st.integers(0, len(values))), data.draw(st.sampled_from([1, 7, 1000]))
    values[start::stride] = np.array(data.draw(st.sampled_from([-1, 0, 1, 2, 3, 5, 2**62]))).astype(
        values.dtype
    )
    refused_or_shown(with_value(saved, name, values))


@given(st.data())
def test_any_changed_byte(saved, data):
    at = data.draw(st.integers(0, len(saved) - 1))
    refused_or_shown(saved[:at] + bytes([saved[at] ^ data.draw(st.integers(1, 255))]) + saved[at + 1 :])

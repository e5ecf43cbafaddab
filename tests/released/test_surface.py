"""What the user docs show keeps working. surface.json lists it."""

import argparse
import json
import pickle
from importlib import import_module
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from reduction_lab import engine
from reduction_lab.app import PAGES
from reduction_lab.engine import LabError, own, run
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching.lessons import LESSONS, SYMPTOMS
from reduction_lab.engine.teaching.workshop import EXERCISES, stop_named

ROOT = Path(__file__).parents[2]
SURFACE = json.loads(Path(__file__).with_name("surface.json").read_text(encoding="utf-8"))
REPORT_KEYS = set(
    "title settings origin origin_label result expected correct checked passes steps findings "
    "shared_bytes_needed notes".split()
)
STEP_KEYS = set(
    "kind stride line caption shared active_threads divergent_warps bank_conflict_ways barriers "
    "sectors".split()
)
LINKS = [
    ("explore", "algorithm=first-add n=200 block=32 dtype=int32 op=max data=signed seed=3 step=2"),
    ("explore", "n=200 block=32 show_pass=0 show_block=3"),
    ("compare", "left=sequential right=up-sweep n=32 block=16 dtype=float64 op=min data=arange seed=1"),
    ("clinic", "symptom=varies"),
    ("clinic", "lesson=cross-block-race stage=reveal schedule=random seed=23 fault=faulty fix=fixed"),
]


@pytest.mark.parametrize("module", SURFACE["names"])
def test_names_stay_at_their_import_paths(module):
    imported = import_module(f"reduction_lab.{module}")
    assert [name for name in SURFACE["names"][module] if not hasattr(imported, name)] == []


@pytest.mark.parametrize("name", SURFACE["flags"])
def test_flags_stay_and_take_their_choices(name):
    parser = argparse.ArgumentParser()
    import_module(f"reduction_lab.engine.cli.{name}").add_arguments(parser)
    offered = {flag: action.choices for action in parser._actions for flag in action.option_strings}
    for flag, choices in SURFACE["flags"][name].items():
        assert offered[flag] is None or set(choices) <= set(offered[flag]), flag


def test_what_links_and_commands_name_stays():
    assert set(SURFACE["algorithms"]) <= set(CATALOGUE)
    assert set(SURFACE["symptoms"]) <= set(SYMPTOMS)
    assert set(SURFACE["exercises"]) <= set(EXERCISES)
    assert [stop_named(name).name for name in SURFACE["stops"]] == SURFACE["stops"]
    for name, variants in SURFACE["lessons"].items():
        assert set(variants) <= {variant.name for variant in LESSONS[name].variants}
    assert {"explore", "clinic", "your_kernel", "compare", "speed", "workshop"} <= set(PAGES)


@pytest.mark.parametrize(("page", "link"), LINKS)
def test_links_open_without_complaint(page, link):
    app = AppTest.from_file(str(ROOT / "pages" / f"{page}.py"), default_timeout=120)
    app.query_params.update(pair.split("=") for pair in link.split())
    app.run()
    assert not app.exception and not app.error
    assert [warning.value for warning in app.warning if "link" in warning.value] == []


def test_json_keys_stay(command):
    ran = command("run", "--backend", "model", "--json").json
    assert ran.keys() >= REPORT_KEYS and ran["steps"][0].keys() >= STEP_KEYS
    assert ran["passes"][0].keys() >= {"grid", "block"}

    taught = command("lesson", "missing-barrier", "--backend", "model", "--json").json
    assert taught.keys() >= REPORT_KEYS | {"lesson", "variant"}
    assert taught["findings"][0].keys() >= {"kind", "line", "message"}

    case = ROOT / "tests" / "cases" / "tree-stops-at-64.cu"
    words = "--n 256 --block 128 --backend model --seconds 120 --sweep --ptx --json"
    checked = command("check", case, *words.split()).json
    assert checked.keys() >= REPORT_KEYS | {"ptx"}
    assert checked["sweep"].keys() >= {"summary", "complete", "smallest_failure", "trials"}
    assert checked["sweep"]["trials"][0].keys() >= {"n", "grid", "data", "outcome"}


def test_a_report_and_an_error_keep_their_attributes():
    report = run(backend="model")
    assert (report.result, report.correct, report.exit_status) == (report.expected, True, 0)
    assert (report.findings, report.notes) == ((), ())
    assert "ReductionLab" in report._repr_html_()
    with pytest.raises(LabError) as refusal:
        run("bogosort")
    assert "bogosort" in refusal.value.message and refusal.value.line is None


def test_the_front_door_can_be_handed_to_another_process():
    for function in (engine.run, engine.lesson, engine.check, own.sweep):
        assert pickle.loads(pickle.dumps(function)) is function

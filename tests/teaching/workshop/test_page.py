"""What the page's server does with the tour's requests."""

import json
from types import SimpleNamespace

import pytest

from reduction_lab.engine.server.access import SWITCH
from reduction_lab.engine.teaching.workshop import EXERCISES, served
from reduction_lab.engine.teaching.workshop.scenes import outline
from reduction_lab.pages.widgets.workshop import tour

STARTER = EXERCISES["one-total"].starter


@pytest.fixture
def ask(monkeypatch):
    """The reply to a request, from a server that listens on this address. Jobs run in this process."""
    monkeypatch.setattr(tour, "attempt", lambda function, **arguments: function(**arguments))

    def reply(address, host="localhost:8501", **request):
        monkeypatch.setattr(tour.st, "context", SimpleNamespace(headers={"Host": host}))
        monkeypatch.setattr(tour.st, "get_option", {"server.address": address}.get)
        monkeypatch.setattr(tour.st, "session_state", {tour.KEY: {"request": request}})
        return json.loads(tour.answer_request().to_json()["scene"])

    return reply


def test_a_shared_server_runs_edits_and_refuses_typed_code(ask):
    assert "server is shared" in ask("0.0.0.0", stop="one-total", source=STARTER)["error"]
    assert "server is shared" in ask("127.0.0.1", "lab.example", stop="one-total", source=STARTER)["error"]
    assert ask("0.0.0.0", stop="one-total", edit="B")["passed"]


def test_the_switch_brings_the_editor_only_with_a_compiler(ask, monkeypatch):
    monkeypatch.setenv(SWITCH, "1")
    monkeypatch.setattr(tour, "compiler_version", lambda: None)
    assert "no CUDA compiler" in ask("0.0.0.0", stop="one-total", source=STARTER)["error"]
    monkeypatch.setattr(tour, "compiler_version", lambda: "1")
    assert tour.why_no_editor() is None


@pytest.mark.skipif(not tour.compiler_version(), reason="numba-cuda is not installed")
def test_a_teachers_task_is_an_exercise_only_if_the_server_was_given_it(ask, monkeypatch, tmp_path):
    task = tmp_path / "week-3.toml"
    task.write_text('op = "sum"\nblock = 32\nn = [100]\ntitle = "<b>"')
    assert "no stop" in ask("127.0.0.1", stop=str(task), source=STARTER)["error"]

    monkeypatch.setenv(served.VARIABLE, str(task))
    assert [stop["title"] for stop in outline(with_served=True)[len(outline()) :]] == ["<b>"]
    marked = ask("127.0.0.1", stop="week-3", source=STARTER, fix=True)
    assert marked["summary"] == "Not yet: it fails 3 of the 3 inputs." and not marked["lastHintHtml"]

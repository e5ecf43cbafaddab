"""A site that is built on a GPU has that GPU's values, labelled as a recording of it."""

import re

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.teaching.site.build import build
from reduction_lab.tests.teaching.site.sites import jobs_named, views_in

JOBS = (
    "explore: sequential 128 values in blocks of 32",
    "compare: Scan 16 values in blocks of 16",
    "clinic: missing-shared-size",
    "clinic: int-shared-for-floats",
    "speed: the ladder",
    "tour: tree",
    "tour: ladder",
)


@pytest.fixture(scope="module")
def folder(device, tmp_path_factory):
    return build(tmp_path_factory.mktemp("site"), jobs_named(*JOBS, backend="auto")).folder


def origins(text):
    return set(re.findall(r'rl-origin\\?">([^,<\\]*)', text))


def test_explore_has_the_values_that_the_gpu_logged(folder, device):
    result = explore.run("sequential", 128, 32, backend="gpu").result
    views = views_in(folder, "explore")
    assert len(views) == 3
    for _, text in views:
        assert origins(text) == {f"Recording: {device.name}"}
        assert f"Result <b>{result:.0f}</b>" in text and "GPU and CPU model agree on all" in text


def test_a_lesson_opens_on_the_gpu_and_its_schedules_are_the_models(folder, device):
    views = [view for view in views_in(folder, "clinic") if view[0]["lesson"] == "int-shared-for-floats"]
    assert [settings.get("schedule") for settings, _ in views[:3]] == [None, "gpu", "lock-step"]
    for settings, text in views[1:]:
        assert origins(text) == {
            f"Recording: {device.name if settings['schedule'] == 'gpu' else 'CPU model'}"
        }
        assert "Correct 200 times" in text and f"Recording: {device.name}, 2" in text  # the histograms


def test_compare_speed_and_the_tour_name_the_gpu(folder, device):
    label = f"Recording: {device.name}, 2"
    for page in ("compare", "speed", "tour"):
        assert all(label in text for _, text in views_in(folder, page))


def test_nothing_is_called_a_live_gpu(folder, device):
    for page in ("explore", "compare", "clinic", "speed", "tour"):
        assert not [settings for settings, text in views_in(folder, page) if f"GPU: {device.name}" in text]

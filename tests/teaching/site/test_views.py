"""The site has all that the catalogues have, and says truly where its values came from."""

import gzip
import re

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends.model.schedule import SCHEDULES
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching import lessons
from reduction_lab.engine.teaching.lessons import LESSONS
from reduction_lab.engine.teaching.site.build import all_jobs
from reduction_lab.engine.teaching.site.pages.lesson_runs import run_pairs
from reduction_lab.engine.teaching.site.record import Machine
from reduction_lab.engine.teaching.site.sizes import compared, explored
from reduction_lab.engine.teaching.workshop import TOUR
from reduction_lab.tests.teaching.site.sites import jobs_named


@pytest.mark.parametrize(("page", "names"), [("explore", CATALOGUE), ("clinic", LESSONS), ("tour", TOUR)])
def test_everything_in_a_catalogue_has_a_job(page, names):
    assert set(names) <= {job.name.split()[0] for job in all_jobs("model") if job.page == page}


@pytest.mark.parametrize("algorithm", CATALOGUE.values(), ids=CATALOGUE)
def test_an_algorithm_takes_each_of_its_sizes_and_some_need_several_blocks(algorithm):
    sizes = {*explored(algorithm), *compared(algorithm)}
    plans = [explore.plan(algorithm.name, size.shape, size.block) for size in sizes]
    assert len(plans) >= 4 and any(plan.launches[0].blocks > 1 for plan in plans)


def test_each_pass_has_its_first_and_last_block_labelled_as_a_recording():
    (job,) = jobs_named("explore: sequential 128 values in blocks of 8")
    made = job.make()
    places = [(int(settings["show_pass"]), int(settings["show_block"])) for settings, _ in made.views]
    assert places == [(0, 0), (0, 15), (1, 0), (1, 1), (2, 0)]
    result = explore.run("sequential", 128, 8, backend="model").result
    for (launch, block), (_, file) in zip(places, made.views, strict=True):
        text = gzip.decompress(made.files[file]).decode()
        assert f"Result <b>{result:.0f}</b>" in text and f"showing block {block} of pass {launch}" in text
        assert set(re.findall(r'rl-origin\\?">([^,]*)', text)) == {"Recording: CPU model"}


def test_each_fault_stands_beside_each_fix_under_each_schedule():
    lesson = LESSONS["every-block-writes-cell-zero"]
    pairs = run_pairs(lesson, Machine("model"))
    found = {(each.settings["fix"], each.settings["schedule"]) for each in pairs}
    assert found == {(fix.name, schedule) for fix in lesson.fixes for schedule in SCHEDULES}
    assert all(each.fix.correct for each in pairs) and not pairs[0].fault.correct
    for each in pairs:  # though several share a report
        case = {"name": lesson.name, "n": each.size[0], "schedule": each.order.name, "seed": each.order.seed}
        assert each.fault.result == lessons.lesson(**case).result
        assert each.order.name in each.fault.trace.settings["schedule"]
    assert len({each.fix for each in pairs}) < len(pairs)
    assert len({tuple(each.settings.items()) for each in pairs}) == len(pairs)

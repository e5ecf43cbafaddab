"""Whatever a kernel does, a run ends in a report that can be told and drawn."""

import json
import random
import re
from dataclasses import replace

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.model.schedule import SCHEDULES, Schedule
from reduction_lab.engine.core.ptx import parser as ptx
from reduction_lab.engine.export.offline import inline_html
from reduction_lab.engine.kernels import CATALOGUE


def damaged_report(seed):
    """A built-in kernel with a few instructions dropped, or with other numbers in them."""
    draw = random.Random(seed)
    name, dtype = draw.choice(list(CATALOGUE)), draw.choice(["float32", "int64"])
    op = CATALOGUE[name].problem or draw.choice(["sum", "max"])
    plan = explore.plan(
        name, draw.choice([1, 50, 150]), 64, dtype, op, "digits" if op == "histogram" else "signed", seed
    )
    kernel = plan.launches[0].kernel
    text, instructions = kernel.ptx, ptx.parse(kernel.ptx, kernel.entry).instructions
    for start, stop in sorted((i.span for i in draw.sample(instructions, draw.randint(1, 3))), reverse=True):
        other = re.sub(r"(?<= )-?\d+(?=[,;])", str(draw.choice([0, 1, -1, 3, 33, 1000])), text[start:stop])
        text = text[:start] + (other if other != text[start:stop] else "") + text[stop:]
    launches = tuple(
        replace(each, kernel=replace(kernel, ptx=text)) if each.kernel == kernel else each
        for each in plan.launches
    )
    schedule = Schedule(draw.choice(["lock-step"] * 8 + list(SCHEDULES)), seed)
    return Report(
        execute(replace(plan, launches=launches), backend="model", shown=None, schedule=schedule, seconds=0.2)
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_kernel_is_reported_without_a_traceback(seed):
    report = damaged_report(seed)
    assert json.dumps(report.to_json(), allow_nan=False) and inline_html(report)
    assert report.correct or report.exit_status != 0
    assert report.correct or report.findings or report.trace.unfinished

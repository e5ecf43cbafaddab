"""Each lesson's C++ fix compiles, and passes the same check as a pasted kernel."""

import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.own.checker.run import check
from reduction_lab.engine.teaching.lessons import LESSONS, Case

pytestmark = pytest.mark.skipif(not compiler_version(), reason="needs NVRTC")


@pytest.mark.parametrize("name", LESSONS)
def test_the_cpp_fix_passes_with_the_numba_fixs_launch(name):
    case = Case.of(name, fixed=True)
    plan, _ = case.plan()
    first = plan.launches[0]
    report = check(
        case.lesson.cuda_fix,
        n=case.n,
        block=first.block,
        grid=first.grid,
        shared_bytes=first.shared_bytes,
        dtype=case.lesson.dtype,
        op=case.lesson.op,
        data=case.data,
        result="partials" if len(plan.launches) > 1 else None if plan.answer.kind == "vector" else "first",
        args={"totals": "output[16]"} if name == "racy-accumulator" else {},
        backend="model",
    )
    assert (report.trace.language, report.findings, report.exit_status) == ("cuda", (), 0)
    assert report.judge(plan.reference().expected).correct and report.correct

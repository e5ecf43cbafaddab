"""Whatever a pass depends on is in its headline, and a lucky answer comes with a schedule that fails."""

import pytest

from reduction_lab.tests.own.every_problem import KERNELS

LAUNCH = {"n": 65, "block": 32}
BFLOAT16 = "#include <cuda_bf16.h>\n"


@pytest.mark.parametrize(
    ("name", "edit", "condition"),
    [
        (
            "sum__last_block",
            ("atomicInc(&done, gridDim.x - 1)", "atomicAdd(&done, 1)"),
            "done is reset to 0 before",
        ),
        ("max", ("-INFINITY", "-1e38f"), "the inputs are above -1e38"),
        ("argmin", ("INFINITY", "1e30f"), "the inputs are below 1e30"),
    ],
)
def test_the_headline_has_the_condition(name, edit, condition, check):
    sound, edited = (check(text, **LAUNCH) for text in (KERNELS[name], KERNELS[name].replace(*edit)))
    assert edited.verdict == "correct"
    assert condition in edited.standing.headline and condition not in sound.standing.headline


@pytest.mark.parametrize(("given", "kinds"), [("__nv_bfloat16", set()), ("float", {"narrowing"})])
def test_a_bfloat16_max_on_a_card_without_that_type(given, kinds, check):
    source = f"""{BFLOAT16}__global__ void row_max(const {given}* x, {given}* out, int n) {{
    __shared__ __nv_bfloat16 s[32];
    int t = threadIdx.x;
    __nv_bfloat16 best = x[t];
    for (int i = t + 32; i < n; i += 32) best = __hmax(best, (__nv_bfloat16)x[i]);
    s[t] = best;
    for (int gap = 16; gap > 0; gap /= 2) {{
        __syncthreads();
        if (t < gap) s[t] = __hmax(s[t], s[t + gap]);
    }}
    if (t == 0) *out = s[0];
}}"""
    report = check(source, architecture=75, **LAUNCH)
    assert (report.verdict, report.kinds) == ("faulty" if kinds else "correct", kinds)


@pytest.mark.parametrize(
    ("audience", "words"),
    [("command", "give --schedule "), ("python", 'give schedule="'), ("page", "“Order of threads” ")],
)
def test_a_race_with_a_right_answer_names_a_schedule_that_fails(audience, words, check):
    source = KERNELS["sum"].replace("__syncthreads();", "")
    lucky = check(source, audience=audience, **LAUNCH)
    failing = lucky.trace.failing_schedule
    assert lucky.correct and f"“{failing.schedule}”" in lucky.findings[0].message
    assert words + failing.schedule in lucky.notes[0]
    assert check(source, schedule=failing.schedule, **LAUNCH).result == failing.value != lucky.expected

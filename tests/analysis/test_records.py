"""An array of structs is counted in its elements, as its source counts it."""

import pytest

from reduction_lab.engine.own.checker import run as checker
from reduction_lab.tests.figures import truth

TREE = """
__global__ void pairs(const float* x, float* out) {
    __shared__ Pair s[CELLS];
    int t = threadIdx.x;
    s[t] = {x[t], 2 * x[t]};
    for (int d = 4; d > 0; d /= 2) {
        WAIT;
        if (t < d) s[t].x += s[t + d].x, s[t].y += s[t + d].y;
    }
    if (t == 0) *out = s[0].y - s[0].x;
}"""
PLAIN = "struct Pair { float x, y; };"


def checked(pair=PLAIN, cells=8, wait="__syncthreads()"):
    source = pair + TREE.replace("CELLS", str(cells)).replace("WAIT", wait)
    source = source if pair else source.replace("Pair", "float2")
    return checker.check(source, n=8, block=8, op="sum", data="arange", backend="model", seconds=120)


@pytest.mark.parametrize(
    "pair",
    [
        PLAIN,
        "",
        "typedef struct __align__(8) { float x; /* int z; */ float y; } Pair;",
        "struct alignas(8) Pair { float x; __device__ float both() const { return x + y; } float y; };",
    ],
)
def test_each_member_has_a_strip(pair):
    report = checked(pair)
    truth.check(report)
    story = report.story
    assert [step.stride for step in story.steps if step.stride] == [4, 2, 1]
    assert "s[0].x becomes 4 + 0 = 4 and s[0].y becomes 8 + 0 = 8" in story.steps[1].caption
    assert [strip.banks[:2].tolist() for strip in story.bundles[0]] == [[0, 2], [1, 3]]
    assert report.to_json()["steps"][0]["shared"] == [k * x for x in range(8) for k in (1, 2)]


@pytest.mark.parametrize(
    "pair", ["struct __align__(16) Pair { float x, y; };", "struct Pair { float x, y, z[2]; };"]
)
def test_a_struct_whose_layout_is_not_plain_gets_no_names(pair):
    assert [strip.name for strip in checked(pair).story.strips if strip.space == "shared"] == ["s"]


@pytest.mark.parametrize("pair", [PLAIN, ""])
def test_findings_name_the_element(pair):
    assert "writes s[4].x, but s has only 4 cells" in checked(pair, cells=4).findings[0].message
    report = checked(pair, wait="")
    race = report.findings[0]
    assert report.story.strip_of(race.slot).cell_name(race.slot) in race.message and "]." in race.message

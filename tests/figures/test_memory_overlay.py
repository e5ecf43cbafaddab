"""The Memory overlay shows the bytes that a warp's request moves, and those that it uses."""

import pytest

from reduction_lab.engine.analysis.costs.requests import most_wasteful_request
from reduction_lab.engine.figures.block.step_scenes import StepScenes
from reduction_lab.engine.figures.payload import ALONE

STRIDED = """
__global__ void total(const float* in, float* out) {
    float mine = 0;
    for (int k = 0; k < EACH; k++) mine += in[threadIdx.x * EACH + k];
    atomicAdd(out, mine);
}
"""


@pytest.mark.parametrize(("each", "sectors"), [(1, 4), (2, 8), (8, 32), (16, 32)])
def test_the_band_counts_what_the_stride_wastes(check, each, sectors):
    report = check(STRIDED.replace("EACH", str(each)), n=32 * each, block=32, grid=1)
    request = most_wasteful_request(report.trace, report.story.steps[0])
    assert (len(request.sectors), len(request.users)) == (sectors, 128)
    scene = StepScenes(report, ALONE).scene(0, "close-up", "memory")
    words = " ".join(label.text for piece in scene.pieces for label in piece.labels)
    assert f"{sectors} sectors, or {32 * sectors:,} bytes" in words
    assert ("none is wasted" if each == 1 else f"{32 * sectors - 128} of them are wasted") in words

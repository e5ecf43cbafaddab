"""The page Your kernel on a real GPU."""

from reduction_lab.engine.own.fix.offer import find_fix_at_launch
from reduction_lab.tests.pages.test_your_kernel_page import DYNAMIC_SUM, html, press, with_fix_result


def test_an_applied_fix_runs_on_the_gpu(device):
    racy, launch = (
        DYNAMIC_SUM.replace("__syncthreads();", ""),
        {"n": "64", "block": "64", "shared_bytes": "256"},
    )
    app, _ = with_fix_result(racy, find_fix_at_launch(racy, backend="model", **launch), **launch)
    shown = html(press(app, "Apply"))
    assert "✓ Correct" in shown and f"GPU: {device.name}" in shown


def test_the_mended_kernel_is_timed_on_the_page(device):
    racy, launch = DYNAMIC_SUM.replace("__syncthreads();", ""), {"n": "64", "block": "64"}
    app, _ = with_fix_result(racy, find_fix_at_launch(racy, backend="model", **launch), **launch)
    assert "Time my kernel" not in [button.label for button in app.button]
    app = press(press(app, "Apply"), "Time my kernel")
    assert not app.exception and not app.error
    assert any("Your kernel takes" in each.value for each in app.markdown)

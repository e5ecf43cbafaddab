"""With a GPU, `profile` times the kernel, and the measurement leads."""

from pathlib import Path

from reduction_lab.engine import profile

SLOW = Path(__file__).parents[1] / "cases" / "slow"


def test_the_measurement_leads_and_the_estimate_stays_labelled(command, device):
    status, out, _ = command("profile", SLOW / "grid-stride.cu", "--n", "2^28", "--block", 256, "--grid", 32)
    assert status == 0
    assert out.index("Measured: ") < out.index("The estimate is about") and device.name in " ".join(
        out.split()
    )


def test_the_first_advice_really_helps(device):
    source, settings = (SLOW / "chunk-per-thread.cu").read_text(), {"n": 2**24, "block": 256, "grid": 256}
    before = profile(source, **settings)
    after = profile(source, **settings | dict(before.advice[0].settings))
    assert before.speed.fastest.measured.device == device.name
    assert after.report.verdict == "correct" and after.measured_us < before.measured_us


def test_past_the_limit_for_timing_there_is_only_the_estimate(device):
    found = profile((SLOW / "grid-stride.cu").read_text(), n=2**25, most_timed=2**24)
    assert found.measured_us is None and "was not timed" in found.speed.notes[-1]

"""`profile`'s estimates beside this GPU's times, and what its first piece of advice really gains.

python tests/benchmarks/estimates.py tests/cases/timed tests/cases/slow
"""

import argparse
import shlex
import sys
import tomllib
from pathlib import Path

from reduction_lab.engine import profile
from reduction_lab.engine.bench.suite import measure
from reduction_lab.engine.cli.profile import add_arguments, kernel_settings


def after_advice(found, source, settings):
    """The measured time with the first change made, if that needs no new code of the user's."""
    change = found.advice[0] if found.advice else None
    if change and change.settings:
        return " ".join(map(" ".join, change.settings)), profile(
            source, **settings | dict(change.settings)
        ).measured_us
    if change and change.microseconds:
        return change.example.name, round(measure(change.example.case).median_us, 1)
    return "", ""


def main(folder):
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    print("| kernel | limit | estimate, µs | measured | ratio | first advice | then |")
    print("|---|---|--:|--:|--:|---|--:|")
    for case in tomllib.loads((folder / "cases.toml").read_text())["case"]:
        file = folder / case["file"]
        settings = kernel_settings(parser.parse_args([str(file), *shlex.split(case["args"])])) | {
            "backend": "gpu"
        }
        found = profile(file.read_text(), **settings)
        times = f"{found.estimate_us:.1f} | {found.measured_us} | {found.estimate_us / found.measured_us:.2f}"
        advice, then = after_advice(found, file.read_text(), settings)
        print(f"| {case['file']} {case['args']} | {found.limit} | {times} | {advice} | {then} |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        main(Path(name))

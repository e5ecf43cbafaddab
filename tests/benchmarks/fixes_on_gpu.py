"""Mends every faulty kernel, runs it 200 times on the GPU, and then under compute-sanitizer's four tools.

python tests/benchmarks/fixes_on_gpu.py
"""

import multiprocessing
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from reduction_lab.engine import gpu, own
from reduction_lab.engine.gpu.runner import run_here
from reduction_lab.engine.mend import mend
from reduction_lab.engine.mend.candidate import joined
from reduction_lab.tests.benchmarks.sanitizer import TOOLS
from reduction_lab.tests.mend.faulty import FAULTY

REPEATS = 200

_REPORT = re.compile(r"^=+ (?!COMPUTE-SANITIZER|ERROR SUMMARY|RACECHECK SUMMARY)(\S.*)", re.M)


def mended(name):
    """The mended kernel's plan, and its report from the model, which judges the GPU's answers."""
    source, settings = FAULTY[name]
    fix = mend(source, backend="model", seconds=20, **settings).fix
    return fix and (own.prepare(fix.source, **joined(settings, fix.settings)).plan, fix.report)


def sanitize(plans, tool):
    """What the tool says of each plan. One process runs them all; if any is flagged, each half again."""
    command = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", "--print-limit", "3"]
    command += [sys.executable, __file__, "--launch"]
    output = subprocess.run(command, input=pickle.dumps(plans), capture_output=True).stdout.decode()
    if output.count("launched") == len(plans) and not re.search(rf"SUMMARY: [1-9]|{TOOLS[tool][0]}", output):
        return {}
    if len(plans) == 1:
        return dict.fromkeys(plans, f"{tool}: {[*_REPORT.findall(output), output[-200:]][0]}")
    names = list(plans)
    halves = [{name: plans[name] for name in half} for half in (names[::2], names[1::2])]
    with ThreadPoolExecutor() as threads:
        return {
            name: text for found in threads.map(sanitize, halves, [tool] * 2) for name, text in found.items()
        }


def main():
    with ProcessPoolExecutor(min(os.cpu_count(), 12), multiprocessing.get_context("spawn")) as processes:
        fixes = {name: fix for name, fix in zip(FAULTY, processes.map(mended, FAULTY), strict=True) if fix}
    plans = {name: plan for name, (plan, _) in fixes.items()}
    with ThreadPoolExecutor() as threads:
        flagged = list(threads.map(sanitize, [plans] * len(TOOLS), TOOLS))
    print("| mended kernel | right on the GPU | compute-sanitizer |\n|---|---|---|")
    failed = []
    for name, (plan, report) in fixes.items():
        run = gpu.run(plan, None, REPEATS)
        right = sum(bool(report.judge(answer).correct) for answer in run.answers)
        said = "; ".join(found[name] for found in flagged if name in found)
        print(f"| `{name}` | {run.error or f'{right} of {len(run.answers)}'} | {said or 'nothing'} |")
        failed += [name] * bool(said or right < REPEATS)
    print(f"\nOn {run.device}: {len(fixes)} of {len(FAULTY)} mended; failed: {', '.join(failed) or 'none'}")
    print(f"No fix: {', '.join(name for name in FAULTY if name not in fixes) or 'none'}")
    return int(bool(failed))


if __name__ == "__main__":
    if sys.argv[1:] == ["--launch"]:
        for each in pickle.load(sys.stdin.buffer).values():
            print(run_here(each, None, 1, 60).error or "launched", flush=True)
        os._exit(0)  # An orderly exit would wait for a hung kernel.
    sys.exit(main())

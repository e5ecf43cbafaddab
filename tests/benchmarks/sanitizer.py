"""What compute-sanitizer's four tools flag in tests/cases, beside our findings. Needs a GPU and the tool.

python tests/benchmarks/sanitizer.py
"""

import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from reduction_lab.engine.backends import gpu
from reduction_lab.engine.backends.gpu.runner import run_here
from reduction_lab.engine.own.checker import run as checker
from reduction_lab.engine.own.checker.prepare import prepare
from reduction_lab.tests.gpu.cases import CASES, read

REPEATS = 50
TOOLS = {
    "memcheck": (r"Invalid __\w+__", {"oob-shared", "oob-global"}),
    "racecheck": (r"Race reported", {"race-shared"}),
    "initcheck": (r"Uninitialized __\w+__", {"uninit-read", "oob-global"}),
    "synccheck": (r"error detected", {"barrier-divergence", "bad-shuffle"}),
}
"""How each words a report, and which of our kinds say the same."""


def sanitize(plan, tool):
    command = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", "--print-limit", "3"]
    command += [sys.executable, __file__, "--launch"]
    output = subprocess.run(command, input=pickle.dumps(plan), capture_output=True).stdout.decode()
    if "launched" not in output:
        raise RuntimeError(f"{tool} did not run {plan.title}:\n{output}")
    return output


def plan_of(name):
    source, options, _ = read(name)
    return prepare(source, **options).plan


def row(name, plan, outputs):
    source, options, _ = read(name)
    report = checker.check(source, backend="model", **options)
    kinds = list(dict.fromkeys(finding.kind for finding in report.findings))
    flagged = [tool for tool, output in outputs.items() if re.search(TOOLS[tool][0], output)]
    missed = [tool for tool in flagged if not TOOLS[tool][1] & {*kinds}]
    run = gpu.run(plan, None, REPEATS)
    right = sum(bool(report.judge(answer).correct) for answer in run.answers)
    on_gpu = f"right {right} of {len(run.answers)}"
    if run.error:
        on_gpu = "hangs" if "hung" in run.error else "faults"
    ours = ", ".join(kinds) or "none"
    return f"| `{name}` | {on_gpu} | {', '.join(flagged) or 'none'} | {ours} |", missed


def main():
    plans = {name: plan_of(name) for name in CASES}
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        jobs = {n: {tool: threads.submit(sanitize, p, tool) for tool in TOOLS} for n, p in plans.items()}
    print("| case | on the GPU | compute-sanitizer | our findings |\n|---|---|---|---|")
    misses = []
    for name, plan in plans.items():
        line, missed = row(name, plan, {tool: job.result() for tool, job in jobs[name].items()})
        print(line)
        misses += [f"{name} ({tool})" for tool in missed]
    print(f"\nFlagged by compute-sanitizer and not by us: {', '.join(misses) or 'nothing'}")


if __name__ == "__main__":
    if sys.argv[1:] == ["--launch"]:
        run_here(pickle.load(sys.stdin.buffer), None, 1, 5)
        print("launched", flush=True)
        os._exit(0)  # An orderly exit would wait for a hung kernel.
    main()

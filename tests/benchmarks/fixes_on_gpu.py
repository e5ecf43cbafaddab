"""Runs every fixed kernel 200 times on the GPU, and then once under each of compute-sanitizer's four tools.

python tests/benchmarks/fixes_on_gpu.py FILE [--fix-only] [--seconds S]

FILE keeps the fixes, a line each. Those that it lacks are looked for first, which needs no GPU.
"""

import argparse
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.gpu.runner import run_here
from reduction_lab.engine.own.checker.prepare import prepare
from reduction_lab.engine.own.fix.candidate import joined
from reduction_lab.engine.own.fix.offer import find_fix
from reduction_lab.tests.benchmarks.sanitizer import TOOLS
from reduction_lab.tests.own.fix.faulty import FAULTY

REPEATS = 200
CORES = min(os.cpu_count(), 12)
STARTED = time.monotonic()


def say(text):
    print(f"{time.monotonic() - STARTED:4.0f} s  {text}", flush=True)


def output_of(command, seconds, given=b""):
    """What it has printed by the deadline. Files, since a pipe stays open while any grandchild lives."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as source:
        source.write(given)
        source.seek(0)
        streams = {"stdin": source, "stdout": output, "stderr": subprocess.STDOUT}
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        process = subprocess.Popen(command, **streams, env=environment, start_new_session=True)
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        return output.read().decode(errors="replace")


def fix_into(file, names):
    for name in names:
        source, settings = FAULTY[name]
        fix_result = find_fix(source, backend="model", seconds=20, **settings)
        fix = fix_result.fix and {"source": fix_result.fix.source, "settings": fix_result.fix.settings}
        with file.open("a", encoding="utf-8") as lines:
            lines.write(json.dumps({"name": name, "fix": fix, "why_not": fix_result.why_not}) + "\n")


def fixes_in(file, seconds):
    def read():
        file.touch()
        return {row["name"]: row["fix"] for row in map(json.loads, file.read_bytes().splitlines())}

    known = read()
    missing = [name for name in FAULTY if name not in known]
    say(f"{len(known)} searches are in {file}; {len(missing)} are to do")
    shares = filter(None, (missing[core::CORES] for core in range(CORES)))
    commands = [[sys.executable, __file__, file, "--fix", *names] for names in shares]
    with ThreadPoolExecutor(CORES) as threads:
        for output in filter(None, threads.map(output_of, commands, [seconds] * CORES)):
            say(output[-500:])
    known = read()
    say(f"No fix: {', '.join(name for name, fix in known.items() if not fix) or 'none'}")
    say(f"Not searched in time: {', '.join(name for name in FAULTY if name not in known) or 'none'}")
    return {name: known[name] for name in FAULTY if known.get(name)}


def run_all(fixes, seconds):
    """The plans of those that ran, and the names of those that were not always right."""
    plans, wrong, deadline = {}, [], time.monotonic() + seconds
    for name, fix in fixes.items():
        if time.monotonic() > deadline:
            break
        plan = plans[name] = prepare(fix["source"], **joined(FAULTY[name][1], fix["settings"])).plan
        run = gpu.run(plan, None, REPEATS)
        judge = Report(execute(plan, backend="model")).judge
        right = sum(bool(judge(answer).correct) for answer in run.answers)
        say(f"{name}: {run.error or f'right in {right} of {len(run.answers)}'} on {run.device}")
        wrong += [name] * (right < REPEATS)
    return plans, wrong


def sanitize(tool, plans, seconds):
    """One process launches each plan once. Gives how many it got through, and whether any was flagged."""
    command = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", "--print-limit", "5"]
    output = output_of([*command, sys.executable, __file__, "-", "--launch"], seconds, pickle.dumps(plans))
    done = output.count("launched ")
    flagged = bool(re.search(rf"SUMMARY: [1-9]|{TOOLS[tool][0]}", output))
    detail = f"\n{output[-3000:]}" * (flagged or done < len(plans))
    say(f"{tool}: {done} of {len(plans)} launched, {'FLAGGED' if flagged else 'nothing flagged'}{detail}")
    return done, flagged


def main(args):
    fixes = fixes_in(args.file, args.seconds)
    if args.fix_only:
        return 0
    plans, wrong = run_all(fixes, args.seconds)
    say(f"{len(plans)} of {len(fixes)} ran; not always right: {', '.join(wrong) or 'none'}")
    shares = [dict(list(plans.items())[part::3]) for part in range(3)]
    with ThreadPoolExecutor(3 * len(TOOLS)) as threads:
        jobs = {t: [threads.submit(sanitize, t, share, args.seconds) for share in shares] for t in TOOLS}
    clean = {tool: sum(job.result()[0] for job in jobs[tool] if not job.result()[1]) for tool in TOOLS}
    say(f"Of {len(fixes)} fixed kernels, launched with nothing flagged: {clean}")
    return int(bool(wrong) or min(clean.values()) < len(fixes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--fix-only", action="store_true")
    parser.add_argument("--seconds", type=float, default=90, help="for each of the three stages")
    parser.add_argument("--fix", nargs="+", help=argparse.SUPPRESS)
    parser.add_argument("--launch", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.launch:
        for title, each in pickle.load(sys.stdin.buffer).items():
            print(run_here(each, None, 1, 30).error or "launched", title, flush=True)
        os._exit(0)  # An orderly exit would wait for a hung kernel.
    sys.exit(fix_into(arguments.file, arguments.fix) if arguments.fix else main(arguments))

"""Marks 100 files, with feedback, from an empty cache. Run: python tests/benchmarks/grade_speed.py"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from reduction_lab.tests.teaching.grading.classroom import FAULTS, TASK, classroom

TARGET_SECONDS = 120
JOBS = 2


def timed(command, folder):
    """Seconds on the clock, and of processor time in all of its processes."""
    environment = os.environ | {"REDUCTION_LAB_CACHE": str(folder / "cache")}
    started, used = time.perf_counter(), {}
    run = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.Error):
            used |= {each.pid: sum(each.cpu_times()[:2]) for each in (run, *run.children(recursive=True))}
        time.sleep(0.2)
    return time.perf_counter() - started, sum(used.values())


def main():
    answers = classroom(100)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "task.toml").write_text(TASK)
        (folder / "class").mkdir()
        for answer in answers:
            (folder / "class" / answer.name).write_text(answer.source)
        words = f"-m reduction_lab.engine.cli grade task.toml class -o marks.csv --jobs {JOBS}".split()
        clock, processor = timed([sys.executable, *words], folder)
        rows = list(csv.DictReader((folder / "marks.csv").read_text(encoding="utf-8").splitlines()))
        pages = [page.stat().st_size for page in (folder / "marks-feedback").iterdir()]
    wrong = [
        (answer, row)
        for answer, row in zip(answers, rows, strict=True)
        if (row["passed"] == "true") == bool(answer.fault)
        or FAULTS.get(answer.fault, "") not in row["reason"]
    ]
    for answer, row in wrong:
        print(f"Marked wrongly: {answer}: {row['reason']}")
    print(f"{len(rows)} submissions, of which {sum(row['passed'] == 'true' for row in rows)} pass")
    print(f"{clock:.0f} s on the clock, and {processor:.0f} s of processor time, in {JOBS} jobs")
    print(f"{len(pages)} feedback pages, {sum(pages) / 1e6:.0f} MB in all")
    return int(clock > TARGET_SECONDS or bool(wrong))


if __name__ == "__main__":
    sys.exit(main())

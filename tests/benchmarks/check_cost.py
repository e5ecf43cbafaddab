"""The time and memory that checking a 2000x1000 softmax takes, beside an older version.

python tests/benchmarks/check_cost.py [COMMIT_OR_FOLDER]

Each version runs in a process of its own. The figures are that process's processor time and peak memory.
"""

import os
import subprocess
import sys
from pathlib import Path

from older import RELEASED, ROOT, checked_out

KERNEL = Path(__file__).with_name("softmax_rows.cu")
MOST_SHARE, MOST_MEGABYTES = 1 / 3, 1024
MEASURE = """
import resource, sys, time
from reduction_lab.engine import check

report = check(open(sys.argv[1]).read(), filename="softmax.cu", n="2000x1000", block=256, backend="model")
assert report.verdict == "correct", report
print(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def measure(version):
    with checked_out(version) as folder:
        environment = os.environ | {"PYTHONPATH": str(folder.parent)}
        output = subprocess.check_output(
            [sys.executable, "-c", MEASURE, KERNEL], cwd=folder.parent, env=environment
        )
    return tuple(map(float, output.split()))


def main(older=RELEASED):
    before, now = measure(older), measure(ROOT)
    for name, (seconds, megabytes) in ((older, before), ("this version", now)):
        print(f"{name}: {seconds:.1f} s, {megabytes:,.0f} MB")
    share = now[0] / before[0]
    met = share <= MOST_SHARE and now[1] < MOST_MEGABYTES
    print(
        f"{share:.2f} of the time. The target, a third of it in under 1 GB, is {'met' if met else 'missed'}."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

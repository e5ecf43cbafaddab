"""The model and the pictures need no parser of C++, no GPU and no other process."""

import subprocess
import sys

SCRIPT = """
import sys

for name in ("tree_sitter", "tree_sitter_cuda", "psutil", "platformdirs", "ml_dtypes", "numba", "cuda"):
    sys.modules[name] = None  # importing it now fails

from reduction_lab.engine.core import usage

usage.IN_BROWSER = True

from reduction_lab.engine import explore
from reduction_lab.engine.figures.payload import player_payload

report = explore.run("sequential", n=100, backend="model")
assert report.verdict == "correct" and player_payload([report])
print([name for name in sys.modules if "backends.gpu" in name or "core.worker" in name])
"""


def test_a_built_in_kernel_runs_and_is_drawn_without_them():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", "[]\n")

"""An older commit of this repository, for the benchmarks that time it beside today's code."""

import io
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

RELEASED = "efd7165"
ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def checked_out(commit):
    """Gives a temporary folder named reduction_lab, with the commit's files."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        folder = Path(scratch, "reduction_lab")
        files.extractall(folder, filter="data")
        yield folder

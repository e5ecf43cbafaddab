"""An older version of this repository, for the benchmarks that time it beside today's code."""

import io
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

RELEASED = "efd7165"
ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def checked_out(version):
    """Gives a temporary folder named reduction_lab, with the files of a commit or of another checkout."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "reduction_lab")
        if Path(version).is_dir():
            folder.symlink_to(Path(version).resolve())
        else:
            archive = subprocess.run(["git", "archive", version], cwd=ROOT, capture_output=True, check=True)
            with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
                files.extractall(folder, filter="data")
        yield folder

"""Pyodide and the Python packages that the engine needs there, fetched through npm and pip."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ....compiler import cache
from ....core.errors import LabError

PYTHON = "3.14"
PLATFORM = "pyemscripten_2026_0_wasm32"
TOOL_SECONDS = 900


@dataclass(frozen=True)
class Pinned:
    name: str
    version: str
    sha256: str
    ending: str = "-py3-none-any.whl"

    @property
    def path(self) -> Path:
        return cache.directory() / "live-site" / f"{self.name}-{self.version}{self.ending}"

    @property
    def is_here(self) -> bool:
        return self.path.is_file() and hashlib.sha256(self.path.read_bytes()).hexdigest() == self.sha256


PYODIDE = Pinned(
    "pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb", ".tgz"
)
NUMPY = Pinned(
    "numpy",
    "2.6.0",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    f"-cp314-cp314-{PLATFORM}.whl",
)
FOR_ENGINE = (
    NUMPY,
    Pinned("pygments", "2.21.1", "25abec17e464ad42ce80606a0f2f9d9097c59868e168ec41f28620c1d74f15e6"),
    Pinned("markdown_it_py", "4.4.0", "54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad"),
    Pinned("mdurl", "0.1.2", "84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8"),
    Pinned("beautifulsoup4", "4.15.0", "d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9"),
    Pinned("soupsieve", "4.1.6", "85558f511c7d71e6695637939f3ff5997d54100abeca44df0d02903fe9368808"),
    Pinned("typing_extensions", "4.16.0", "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8"),
)
FOR_CHARTS = (
    Pinned("plotly", "7.3.0", "b8f1723ead232c788fd26f1d49d2635d99f0040fc3b4a2544c4d90c490af6e95"),
    Pinned("narwhals", "2.31.0", "0c24d825592f8dee23e9fc869d7a129456481f6e7708def3091d04f68efafde6"),
    Pinned("packaging", "26.4", "81383611a09c1bc0b08b76e0fd5829d7c6824c65b27a6aee339da133f4233ea2"),
)


def tool(name: str) -> str:
    """The path of `node` or `npm`."""
    if path := shutil.which(name):
        return path
    raise LabError(f"--live needs {name}, which was not found. Install Node.js 18 or newer, with npm.")


def fetch() -> None:
    """Put every pinned file into the user's cache. A file that is there already needs no network."""
    folder = PYODIDE.path.parent
    missing = [each for each in (PYODIDE, *FOR_ENGINE, *FOR_CHARTS) if not each.is_here]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for each in missing:
            each.path.unlink(missing_ok=True)
    except OSError as error:
        raise LabError(f"Cannot write to {folder}: {error.strerror}. Set REDUCTION_LAB_CACHE.") from None
    if PYODIDE in missing:
        run([tool("npm"), "pack", "--ignore-scripts", f"pyodide@{PYODIDE.version}"], folder, "fetch Pyodide")
    if wheels := [f"{each.name}=={each.version}" for each in missing if each is not PYODIDE]:
        target = ["--only-binary=:all:", f"--platform={PLATFORM}", f"--python-version={PYTHON}"]
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--disable-pip-version-check"]
        run([*pip, *target, *wheels], folder, "fetch the Python packages for the browser")
    for each in missing:
        if not each.is_here:
            raise LabError(
                f"The downloaded {each.path.name} does not have the expected SHA-256 hash, so it was not "
                "used. Check the package mirror that npm and pip are set to."
            )


def run(command: Sequence[str], folder: Path, purpose: str, seconds: float | None = TOOL_SECONDS) -> None:
    """Run a tool in a folder. `purpose` completes "Could not ..."."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LabError(f"Could not {purpose}: {error}") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()[-1500:]
        raise LabError(f"Could not {purpose}:\n{complaint}")

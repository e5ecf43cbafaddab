"""The files that run the engine in a browser: Pyodide, its standard library, and two archives of packages."""

import gzip
import io
import json
import pickle
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....analysis.timings.results import Timed
from ..record import Made
from . import runtime
from .runtime import Pinned

WEB = Path(__file__).parent / "web"
ENGINE = Path(__file__).parents[3]
TIMES = "reduction_lab/engine/teaching/site/live/times.pickle"
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")

Files = dict[str, bytes]

_UNUSED = re.compile(
    r"(^|/)(tests|__pycache__|web)/|\.(pyi|pxd|h|c|a|f90|src)$|/RECORD$|\.data/"
    r"|^numpy/(f2py|_pyinstaller|random/_examples)/|^plotly/(labextension|package_data/(?!templates/))"
    r"|^reduction_lab/engine/(own|cli|server|bench|compiler/cpp)/"
)
_ONLY_IF_IMPORTED = re.compile(r"pygments/lexers/|plotly/graph_objs/(?!_?(layout|bar|scatter)\b).*\.py$")
"""Most of these two packages: other languages' lexers, and kinds of chart that no lesson has."""
_PRECOMPILE = "from reduction_lab.engine.teaching.site.live.precompile import precompile; precompile('/host')"


@dataclass(frozen=True)
class Bundle:
    pyodide: Files
    standard_library: Files
    engine: Files
    """The engine, with the packages that every run needs."""
    charts: Files
    """The packages that only the lessons' charts need."""

    def files(self) -> Files:
        """Each file under the name that boot.mjs knows it by."""
        return self.pyodide | {
            "boot.mjs": (WEB / "boot.mjs").read_bytes(),
            "stdlib.zip": _zip(self.standard_library),
            "engine": _archive(self.engine),
            "charts": _archive(self.charts),
        }

    def run_in_node(self, python: str, folder: Path, seconds: float | None = runtime.TOOL_SECONDS) -> None:
        """Run Python code under Pyodide, started as a browser starts it. It sees `folder` as /host."""
        for name, content in (self.files() | {"task.py": python.encode()}).items():
            (folder / name).write_bytes(content)
        command = [runtime.tool("node"), str(WEB / "in_node.mjs")]
        runtime.run(command, folder, "run the engine under Pyodide", seconds)


def from_sources(times: Mapping[str, Timed | None]) -> Bundle:
    """`times` has each algorithm's recorded time, for Compare."""
    runtime.tool("node")
    runtime.fetch()
    with tarfile.open(runtime.PYODIDE.path) as package:

        def member(name: str) -> bytes:
            file = package.extractfile(f"package/{name}")
            assert file is not None
            return file.read()

        # The lock file lists packages that Pyodide would fetch by itself. The site has none of those.
        lock = json.loads(member("pyodide-lock.json")) | {"packages": {}}
        pyodide = {name: member(name) for name in PYODIDE_FILES} | {"lock.json": json.dumps(lock).encode()}
        standard_library = _unzipped(member("python_stdlib.zip"))
    own = {
        name: file.read_bytes()
        for file in sorted(ENGINE.rglob("*"))
        if file.is_file() and not _UNUSED.search(name := _installed_name(file))
    }
    engine = _installed(runtime.FOR_ENGINE) | own | {TIMES: pickle.dumps(dict(times))}
    return Bundle(pyodide, standard_library, engine, _installed(runtime.FOR_CHARTS))


def precompiled(bundle: Bundle) -> Bundle:
    """With bytecode in place of each module that a few sample runs import. Those runs also test it."""
    with tempfile.TemporaryDirectory() as scratch:
        bundle.run_in_node(_PRECOMPILE, Path(scratch))
        bytecode = _unzipped(Path(scratch, "bytecode.zip").read_bytes())

    def replaced(files: Files) -> Files:
        names = {name: f"{name}c" if f"{name}c" in bytecode else name for name in files}
        kept = {old: new for old, new in names.items() if new != old or not _ONLY_IF_IMPORTED.match(old)}
        return {new: bytecode.get(new, files[old]) for old, new in kept.items()}

    return Bundle(bundle.pyodide, *map(replaced, (bundle.standard_library, bundle.engine, bundle.charts)))


def stored(bundle: Bundle, made: Made) -> dict[str, Any]:
    """Store the bundle among the site's data. Returns each file's name there, and its size in bytes."""
    files = bundle.files() | {"worker.mjs": (WEB / "worker.mjs").read_bytes()}
    packed = {name: gzip.compress(content, 6, mtime=0) for name, content in files.items()}
    return {name: {"url": made.store_packed(each), "size": len(each)} for name, each in packed.items()}


def _installed_name(file: Path) -> str:
    return f"reduction_lab/engine/{file.relative_to(ENGINE).as_posix()}"


def _installed(wheels: Iterable[Pinned]) -> Files:
    files = (item for wheel in wheels for item in _unzipped(wheel.path.read_bytes()).items())
    return {name: content for name, content in files if not _UNUSED.search(name)}


def _unzipped(content: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {each.filename: archive.read(each) for each in archive.infolist() if not each.is_dir()}


def _zip(files: Files) -> bytes:
    """A zip file with no compression, since the browser unpacks the whole far faster than Python would."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            archive.writestr(zipfile.ZipInfo(name), file)
    return content.getvalue()


def _archive(files: Files) -> bytes:
    """A line of JSON with each file's name and size, and then their contents."""
    index = json.dumps([[name, len(content)] for name, content in files.items()])
    return b"".join([f"{index}\n".encode(), *files.values()])

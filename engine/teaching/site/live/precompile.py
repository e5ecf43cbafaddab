"""Runs under Pyodide as the site is built, so that no visitor waits for Python to compile its sources."""

import py_compile
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from ....figures.payload import Choice
from ..render import HtmlRenderer
from .answer import LiveRequest, view_of

SAMPLES = (
    LiveRequest("explore", {"n": "77", "data": "uniform"}),
    LiveRequest("explore", {"algorithm": "softmax", "data": "own"}, b"1,2.5\n3,4\n"),
    LiveRequest("compare", {"n": "77"}),
    LiveRequest("clinic", {"lesson": "missing-barrier", "stage": "reveal"}),
    LiveRequest("clinic", {"lesson": "float-order", "stage": "reveal", "n": "64", "block": "32"}),
)


def precompile(folder: str) -> None:
    """Write bytecode.zip into the folder, with every module that the samples import."""
    for sample in SAMPLES:
        "".join(view_of(sample, lambda fraction: None).draw(HtmlRenderer(only=Choice(), phone=False)))
    with (
        zipfile.ZipFile(Path(folder, "bytecode.zip"), "w") as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for spec in {spec.name: spec for spec in map(_source_spec, [*sys.modules.values()]) if spec}.values():
            name = spec.name.replace(".", "/") + (
                "/__init__.py" if spec.submodule_search_locations else ".py"
            )
            source, compiled = Path(scratch, "source.py"), Path(scratch, "compiled.pyc")
            source.write_bytes(spec.loader.get_data(spec.origin))
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile(str(source), str(compiled), name, doraise=True, invalidation_mode=unchecked)
            archive.writestr(f"{name}c", compiled.read_bytes())


def _source_spec(module: object) -> Any:
    """The module's spec, if it was loaded from a .py file."""
    spec = getattr(module, "__dict__", {}).get("__spec__")
    return spec if spec and str(spec.origin).endswith(".py") else None

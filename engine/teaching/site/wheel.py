"""The project's wheel, made from the files of this copy, so that it needs no build tool and no network.

The format is that of "Binary distribution format" in the Python Packaging User Guide. A test compares the
result with the wheel that setuptools builds.
"""

import base64
import csv
import hashlib
import io
import tomllib
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = "reduction_lab"
ROOT = Path(__file__).parents[3]
_TAG = "py3-none-any"


def wheel_name() -> str:
    return f"{_release()}-{_TAG}.whl"


def wheel(comment: bytes) -> bytes:
    """The same files always give the same bytes. `comment` is the archive's, and so its last bytes."""
    information = f"{_release()}.dist-info"
    scripts = "".join(f"{name} = {target}\n" for name, target in _settings()["project"]["scripts"].items())
    files = {f"{PACKAGE}/{file.relative_to(ROOT).as_posix()}": file.read_bytes() for file in _package_files()}
    files |= {
        f"{information}/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{information}/METADATA": "".join(f"{key}: {value}\n" for key, value in _metadata()).encode(),
        f"{information}/WHEEL": (
            f"Wheel-Version: 1.0\nGenerator: reduction-lab\nRoot-Is-Purelib: true\nTag: {_TAG}\n"
        ).encode(),
        f"{information}/entry_points.txt": f"[console_scripts]\n{scripts}".encode(),
    }
    files[f"{information}/RECORD"] = _record(files, f"{information}/RECORD")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.comment = comment
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


@cache
def _settings() -> dict[str, Any]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def _release() -> str:
    return f"{PACKAGE}-{_settings()['project']['version']}"


def _package_files() -> list[Path]:
    patterns = ["__init__.py", "app.py", *_settings()["tool"]["setuptools"]["package-data"][PACKAGE]]
    return sorted(
        file
        for pattern in patterns
        for file in ROOT.glob(pattern)
        if file.is_file() and file.suffix != ".pyc"
        if not any(
            part.startswith(".") and part not in pattern.split("/") for part in file.relative_to(ROOT).parts
        )
    )


def _metadata() -> Iterator[tuple[str, str]]:
    project = _settings()["project"]
    yield "Metadata-Version", "2.4"
    yield "Name", project["name"]
    yield "Version", project["version"]
    yield "Summary", project["description"]
    yield "License-Expression", project["license"]
    yield "License-File", "LICENSE"
    yield "Requires-Python", project["requires-python"]
    for line in (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield "Requires-Dist", line
    for extra, requirements in project["optional-dependencies"].items():
        yield "Provides-Extra", extra
        for requirement in requirements:
            package, _, marker = requirement.partition("; ")
            condition = f'({marker}) and extra == "{extra}"' if marker else f'extra == "{extra}"'
            yield "Requires-Dist", f"{package}; {condition}"


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    rows = csv.writer(text := io.StringIO(), lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()

"""Saved runs: a zip archive of one JSON document and NumPy arrays. docs/trace-format.md describes it."""

import datetime
import io
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.npy import read_npy
from ..errors import InputError
from ..files import read_bytes, require_size, write_file
from . import version_1, version_2, version_3
from .codec import Mismatch, decode, encode
from .data import Trace
from .validate import validate

FORMAT = "reduction-lab-trace"
VERSION = 4
SUFFIX = ".rltrace"
DOCUMENT = "trace.json"

MOST_BYTES = 128 * 2**20
MOST_UNPACKED = 256 * 2**20
MOST_DOCUMENT = 16 * 2**20


def save(trace: Trace, path: str | Path) -> None:
    write_file(path, dumps(trace))


def load(path: str | Path) -> Trace:
    return loads(read_bytes(path, MOST_BYTES, "a saved run"))


def dumps(trace: Trace) -> bytes:
    """Whatever this writes, `loads` opens: a run that is past the format's limits is refused here."""
    origin = replace(trace.origin, date=trace.origin.date or datetime.date.today().isoformat())
    trace = replace(trace, origin=origin)
    try:
        validate(trace)
    except Mismatch as error:
        raise InputError(f"This run is past what a saved run can hold: {error}.") from None
    arrays: dict[str, np.ndarray] = {}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "trace": encode(trace, "", arrays),
    }
    members = {DOCUMENT: json.dumps(document, allow_nan=False, indent=1).encode()}
    for name, values in arrays.items():
        np.save(stream := io.BytesIO(), values, allow_pickle=False)
        members[name] = stream.getvalue()
    _require_sizes({name: len(content) for name, content in members.items()})

    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            # ZipInfo's date is fixed, so equal runs give equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    require_size(stream.tell(), MOST_BYTES, "a saved run")
    return stream.getvalue()


def loads(content: bytes) -> Trace:
    """The trace, labelled as a recording whatever the file says."""
    require_size(len(content), MOST_BYTES, "a saved run")
    if not content.startswith(b"PK\x03\x04"):
        raise _foreign()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            trace = _read(archive)
        validate(trace)
    except Mismatch as error:
        raise damaged(str(error)) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError):
        raise damaged("it is cut short, or some of its bytes have changed") from None
    return replace(trace, origin=trace.origin.recorded)


def damaged(cause: str) -> InputError:
    return InputError(f"This saved run is damaged: {cause}. Copy the file again, or save the run again.")


def _foreign() -> InputError:
    return InputError(
        "This is not a saved run of Reduction Lab. Make one with `reduction-lab run --save FILE`, "
        "or with the download button in the app."
    )


def _require_sizes(sizes: dict[str, int]) -> None:
    require_size(sizes[DOCUMENT], MOST_DOCUMENT, f"the {DOCUMENT} of a saved run")
    require_size(sum(sizes.values()), MOST_UNPACKED, "the unpacked contents of a saved run")


def _read(archive: zipfile.ZipFile) -> Trace:
    members = {info.filename: info for info in archive.infolist()}
    if DOCUMENT not in members:
        raise _foreign()
    _require_sizes({name: info.file_size for name, info in members.items()})

    def member(name: str) -> bytes:
        info = members.get(name)
        if info is None:
            raise Mismatch(f"{name} is missing")
        # Only these two methods unpack no further than they are asked to.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Mismatch(f"{name} is compressed by a method other than deflate")
        with archive.open(info) as stream:
            return stream.read(info.file_size + 1)

    def array(name: str) -> np.ndarray:
        try:
            values = read_npy(member(name))
        except InputError:
            raise Mismatch(f"{name} is not a plain array of numbers") from None
        return values.astype(values.dtype.newbyteorder("="))

    try:
        document = json.loads(member(DOCUMENT))
    except (ValueError, RecursionError):
        raise Mismatch(f"{DOCUMENT} is not JSON") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _foreign()
    version = document.get("version")
    if type(version) is not int or not 0 < version < 2**31:
        raise Mismatch("it has no format version")
    if version > VERSION:
        raise InputError(
            f"This run was saved by a newer Reduction Lab, in format version {version}. "
            f"This one reads up to version {VERSION}: upgrade it to open the file."
        )
    held: tuple[Any, version_1.Arrays] = document.get("trace"), array
    for migrate in (version_1.migrate, version_2.migrate, version_3.migrate)[version - 1 :]:
        held = migrate(*held)
    return decode(Trace, held[0], "", held[1])

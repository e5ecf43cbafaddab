"""PTX goes into saved runs and exports, so it must not tell where anything lies on this machine."""

import re
from pathlib import PureWindowsPath

from ..core.ptx.lines import GROUPS


def header_name(path: str) -> str:
    """A file's name with no folder, except the one that tells the headers of cooperative groups."""
    file = PureWindowsPath(path)
    return f"{GROUPS}/{file.name}" if GROUPS in file.parts[-3:-1] else file.name


def without_folders(ptx: str) -> str:
    return re.sub(r'(\.file\s+\d+\s+)"(.*)"', lambda m: f'{m[1]}"{header_name(m[2])}"', ptx)

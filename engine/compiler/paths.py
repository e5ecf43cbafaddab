"""PTX goes into saved runs and exports, so it must not tell where anything lies on this machine."""

import re
from pathlib import PureWindowsPath


def without_folders(ptx: str) -> str:
    return re.sub(r'(\.file\s+\d+\s+)"(.*)"', lambda m: f'{m[1]}"{PureWindowsPath(m[2]).name}"', ptx)

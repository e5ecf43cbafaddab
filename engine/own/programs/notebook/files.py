"""The files that a notebook's cells write. No file of the user's is ever replaced."""

import json
import tempfile
from importlib import invalidate_caches
from pathlib import Path, PurePosixPath

from ....core.files import write_file
from ....core.trace.journal import HostCall
from ..cpp.command_line import SOURCES
from ..device import Device

_CPP = (*SOURCES, ".cuh", ".h", ".hpp", ".inl")


def plain_name(name: str) -> PurePosixPath:
    """The same for `a.out`, `./a.out` and Colab's `/content/a.out`. It never leads out of a folder."""
    parts = PurePosixPath(name.removeprefix("/content/")).parts
    return PurePosixPath(*(part for part in parts if part.strip("/") not in ("", "..")))


class CellFiles:
    def __init__(self, device: Device, beside: Path) -> None:
        self._device, self._beside = device, beside
        self.folder = Path(tempfile.mkdtemp(dir=device.scratch))
        """Source code goes here. Data goes to the current folder, where the programs will look for it."""
        self.unused: dict[str, HostCall] = {}
        """The .cu files that were written, until a program is built of them."""
        self._data: set[Path] = set()

    def write(self, call: HostCall, name: str, text: str, append: bool = False) -> None:
        """`call` is the line of the cell after which `text` begins."""
        path, text = self.folder / plain_name(name), text if text.endswith("\n") else f"{text}\n"
        if path.suffix in _CPP:  # so that the compiler and the findings name the cell's own lines
            text = f"#line {call.line + 1} {json.dumps(call.file, ensure_ascii=False)}\n{text}"
        elif path.suffix != ".py":
            path = Path(plain_name(name))
            if path.exists() and path not in self._data:
                self._device.note(call, f"{path} exists already, so {call.place()} did not write it.")
                return
            self._data.add(path)
        if path.suffix == ".cu":
            self.unused[str(path)] = call
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, (path.read_bytes() if append and path.exists() else b"") + text.encode())
        invalidate_caches()

    def find(self, name: str) -> str:
        """The path that a command means: what a cell wrote, else what lies beside the notebook."""
        places = self.folder / plain_name(name), self._beside / plain_name(name)
        return next((str(each) for each in places if each.exists()), name)

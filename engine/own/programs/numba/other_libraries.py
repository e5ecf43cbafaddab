"""Libraries that reach a GPU by themselves, and so get past the model."""

import errno
from traceback import walk_tb
from types import ModuleType

from ....core.trace.journal import HostCall
from ..device import Device
from .after_import import after_import

_LIBRARIES = {"cupy": "CuPy", "pycuda": "PyCUDA", "torch.cuda": "PyTorch's CUDA"}


def note_imports(device: Device) -> None:
    """Where there is a GPU they work, unseen. PyTorch gets no note: most use it on the CPU."""

    def note(module: ModuleType) -> None:
        device.note(
            HostCall(""),
            f"What {_LIBRARIES[module.__name__]} runs does not go to the CPU model, so it was not checked.",
        )

    for name in ("cupy", "pycuda"):
        after_import(name, note)


def name_as_lacking(device: Device, error: Exception) -> None:
    """An error from inside one of them may be for want of a GPU, so it is not held against the program."""
    if isinstance(error, OSError) and error.errno == errno.EFAULT:  # the pages are protected for the watch
        device.lack(HostCall(""), "file input or output on pages that queued work still uses")
    entries = [*walk_tb(error.__traceback__)]
    for frame, _ in entries:
        for name, title in _LIBRARIES.items():
            if f"{frame.f_globals.get('__name__')}.".startswith((f"{name}.", f"{name}_backends.")):
                own = [
                    (f.f_code.co_filename, line)
                    for f, line in entries
                    if f.f_globals.get("__name__") == "__main__"
                ]
                device.lack(HostCall("", *own[-1]) if own else HostCall(""), title)

"""Which of the program's own lines a call to the driver comes from, and what that line knows it as."""

import dis
import sys
from dataclasses import dataclass
from functools import lru_cache
from traceback import walk_stack
from types import CodeType, FrameType

from ..calls import Call

_OURS = __name__.partition(".")[0]
_LIBRARIES = {_OURS, "numba", "numpy", "contextlib", "functools", "weakref"}
_PUBLIC = "numba.cuda.api"
_NAMES = {
    "Reduce.__call__": "cuda.reduce",
    "DeviceNDArray.__getitem__": "indexing",
    "DeviceNDArray.__setitem__": "assignment",
    "DeviceNDArray.__array__": "conversion to NumPy",
    "DeviceNDArray.T": "transpose",
}


@dataclass(frozen=True)
class Origin:
    call: Call
    variable: str
    """The one that receives the array, where the call makes one."""


def _package(frame: FrameType) -> str:
    spec = frame.f_globals.get("__spec__")
    return (spec.name if spec else "").partition(".")[0]


def is_ours(frame: FrameType) -> bool:
    return _package(frame) == _OURS


def origin() -> Origin:
    """Of the call that this thread is making."""
    entered = None
    for frame, _ in walk_stack(sys._getframe()):
        if _package(frame) not in _LIBRARIES:
            break
        if _package(frame) == "numba" and frame.f_code.co_name != "_require_cuda_context":
            entered = frame
    else:
        return Origin(Call(_name(entered)), "")
    makes_array = entered and entered.f_globals["__name__"] == _PUBLIC
    variable = _stored_in(frame.f_code, frame.f_lasti) if makes_array else ""
    return Origin(Call(_name(entered), frame.f_code.co_filename, frame.f_lineno), variable)


def _name(frame: FrameType | None) -> str:
    if not frame:
        return "a call to the driver"
    code = frame.f_code
    if frame.f_globals["__name__"] == _PUBLIC:
        return f"cuda.{code.co_name}"
    if code.co_qualname in ("_LaunchConfiguration.__call__", "ForAll.__call__"):
        return frame.f_locals["self"].dispatcher.__name__
    return _NAMES.get(code.co_qualname, code.co_name)


@lru_cache(maxsize=1024)
def _stored_in(code: CodeType, offset: int) -> str:
    """The variable that takes the result of the instruction at `offset`, if one does."""
    following = next(each for each in dis.get_instructions(code) if each.offset > offset)
    names = following.argval if following.opname.startswith("STORE_") else ""
    return names[0] if isinstance(names, tuple) else names or ""

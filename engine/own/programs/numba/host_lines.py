"""Which of the program's own lines a call to the driver comes from, and what that line knows it as."""

import dis
import sys
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from traceback import walk_stack
from types import CodeType, FrameType

from ....core.trace.journal import HostCall

_OURS = __name__.partition(".")[0]
_LIBRARIES = {_OURS, "numba", "numpy", "contextlib", "functools", "weakref"}
_PUBLIC = "numba.cuda.api"
_NAMES = {
    "Reduce.__call__": "cuda.reduce",
    "DeviceNDArray.__getitem__": "indexing",
    "DeviceNDArray.__array__": "conversion to NumPy",
    "DeviceNDArrayBase.T": "transpose",
    "CUDAUFuncDispatcher.__call__": "a ufunc",
    "GeneralizedUFunc.__call__": "a ufunc",
    # These first copy the values to an array of Numba's own. With no name, that is not listed.
    "DeviceNDArray.__setitem__": "",
    "DeviceNDArray.setitem": "",
}


@dataclass(frozen=True)
class CallOrigin:
    call: HostCall
    caller: FrameType
    inside: list[FrameType]
    """Numba's own frames, from the innermost."""

    @property
    def array_name(self) -> str:
        """For the array that the call makes: the variable that receives it, or the one that it copies."""
        if not self.call.name:
            return "the host"
        public = self.inside and self.inside[-1].f_globals["__name__"] == _PUBLIC
        if public and (name := _stored_in(self.caller.f_code, self.caller.f_lasti)):
            return name
        copied = [frame.f_locals["obj"] for frame in self.inside if frame.f_code.co_name == "auto_device"]
        variables = chain(self.caller.f_locals.items(), self.caller.f_globals.items())
        names = (name for name, value in variables if copied and value is copied[0] and name.isidentifier())
        return next((f"the copy of {name}" for name in names), "")


def _package(frame: FrameType) -> str:
    spec = frame.f_globals.get("__spec__")
    return (spec.name if spec else "").partition(".")[0]


def is_ours(frame: FrameType) -> bool:
    caller = frame.f_back if _package(frame) == "contextlib" else None
    return _package(caller or frame) == _OURS


def origin() -> CallOrigin:
    """Finds where the driver call that this thread is making comes from."""
    inside = []
    for frame, _ in walk_stack(sys._getframe()):
        if _package(frame) not in _LIBRARIES:
            break
        if _package(frame) == "numba" and frame.f_code.co_name != "_require_cuda_context":
            inside.append(frame)
    name = _name(inside[-1]) if inside else "a call to the driver"
    return CallOrigin(HostCall(name, frame.f_code.co_filename, frame.f_lineno), frame, inside)


def _name(frame: FrameType) -> str:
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
    name = names[0] if isinstance(names, tuple) else names or ""
    return name if name.isidentifier() else ""  # pytest's own variables are not

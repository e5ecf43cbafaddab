"""How a method becomes a function of CUDA's runtime, and what all such methods share."""

import ctypes
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NewType, TypeVar, get_type_hints

from ....core.geometry import Dim3
from ....core.trace.journal import HostCall
from ..device import Device
from .process import Process

Int = NewType("Int", int)
"""A C `int`. A plain `int` is a pointer, a handle or a `size_t`."""
Method = TypeVar("Method", bound=Callable[..., Any])

INVALID_VALUE = "cudaErrorInvalidValue"
INVALID_HANDLE = "cudaErrorInvalidResourceHandle"


def implements(*names: str) -> Callable[[Method], Method]:
    """The method takes a `HostCall` and the function's first arguments. It returns the result, if not 0."""

    def mark(method: Method) -> Method:
        vars(method).setdefault("implements", []).extend(names)
        return method

    return mark


def _signed(word: int) -> int:
    return ctypes.c_int(word).value


def _argument(kind: object, words: Iterator[int]) -> int | Dim3:
    if kind == Dim3:
        return struct.unpack("3I4x", struct.pack("2Q", next(words), next(words)))
    return _signed(next(words)) if kind is Int else next(words)


class RuntimeFunction:
    def __init__(self, method: Callable[..., int | None]) -> None:
        self._method = method
        self._kinds = [kind for name, kind in get_type_hints(method).items() if name != "return"][1:]

    def __call__(self, call: HostCall, words: Sequence[int]) -> int:
        rest = iter(words)
        return self._method(call, *(_argument(kind, rest) for kind in self._kinds)) or 0


@dataclass(eq=False)
class Part:
    """Some functions of the runtime that belong together."""

    device: Device
    process: Process

    def functions(self) -> dict[str, RuntimeFunction]:
        return {
            name: RuntimeFunction(getattr(self, attribute))
            for attribute, method in vars(type(self)).items()
            for name in getattr(method, "implements", ())
        }

    def give(self, call: HostCall, address: int, layout: str, *values: int | float | bytes) -> None:
        """A result, through the pointer that the call has for it."""
        if not address:
            self.device.fail(
                call,
                INVALID_VALUE,
                "The pointer for its result is null.",
                "Pass a variable's address, with &.",
            )
        self.process.write(address, struct.pack(layout, *values))

    def give_struct(
        self, call: HostCall, address: int, kind: type, nbytes: int, fields: dict[str, Any]
    ) -> None:
        """NVIDIA's bindings know where the fields lie. Those that are not named are zero."""
        content = ctypes.create_string_buffer(nbytes)
        filled = kind(_ptr=ctypes.addressof(content))
        for name, value in fields.items():
            setattr(filled, name, value)
        self.give(call, address, f"{nbytes}s", content.raw)

    def require_flags(self, call: HostCall, flags: int, known: int) -> None:
        if flags & ~known:
            self.device.fail(call, INVALID_VALUE, f"Its flags, {flags:#x}, are not valid.")

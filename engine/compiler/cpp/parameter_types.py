"""Asks the compiler for the types of a kernel's parameters, through an array that is added to the source."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

import numpy as np

from ...core.errors import UnsupportedError
from ...core.number_types import NAMED
from ..arguments import number
from ..outline import Parameter
from . import declarations
from .chunks import Chunk
from .declarations import Declared

_NAME = "reduction_lab_types"
IN_PTX = re.compile(rf"^[^\n]*\b{_NAME}\[\d+\] = \{{([^}}]*)\}};", re.M)
_POINTER_BYTES = 8
_ELEMENT_BITS = 0x7FFF


class TypeProbe:
    def __init__(self, declared: list[Declared], unused: Collection[str], kept: list[Chunk]) -> None:
        self.declared, self.unused = declared, unused
        self.fields = [[] if p.name in unused else declarations.fields(p, kept) for p in declared]
        self.variables = declarations.device_variables(kept)

    def code(self, expression: str) -> str:
        """An array of the parameters' type codes, each struct's followed by its fields': see prelude.cuh.

        Then come the variables' codes, and four sides for each variable.
        """
        types = []
        for index, names in enumerate(self.fields):
            own = f"::reduction_lab::parameter<{index}, decltype(&{expression})>::is"
            types += [own, *(f"decltype(::reduction_lab::pointee<{own}>::is::{name})" for name in names)]
        types += [f"decltype(&::{name})" for name in self.variables]
        sides = [
            f"::reduction_lab::side<{i}, decltype(::{name})>" for name in self.variables for i in range(4)
        ]
        codes = ", ".join(["1", *(f"::reduction_lab::type<{each}>::code" for each in types), *sides])
        own_words = [
            "parameter",
            "is",
            "type",
            "code",
            "side",
            "pointee",
            *(name for names in self.fields for name in names),
        ]
        return (
            "".join(f"#undef {word}\n" for word in own_words)
            + f"__device__ long long {_NAME}[] = {{{codes}}};"
        )

    def read(self, listed: str, dtype: str, line: int) -> tuple[tuple[Parameter, ...], tuple[Parameter, ...]]:
        """The parameters and `__device__` variables in the array's bytes. A `void*` points to `dtype`."""
        codes = iter(
            np.frombuffer(bytes(map(int, listed.split(","))).ljust(4096 * 8, b"\0"), "<i8")[1:].tolist()
        )
        parameters = []
        for position, (parameter, names) in enumerate(zip(self.declared, self.fields, strict=True)):
            code = next(codes)
            if names and code >> 16 & 255:
                members = [next(codes) for _ in names]
                parameters.append(_array_of_structs(parameter.name, code, members, position, line))
            elif names:
                fields = [
                    _needed(f"{parameter.name}.{name}", next(codes), position, dtype, line) for name in names
                ]
                parameters += _laid_out(parameter.name, fields, code >> 24, line)
            elif code == 1 << 24 or (parameter.name in self.unused and not _typed("", code, 0, dtype)):
                size = _POINTER_BYTES if code >> 16 & 255 else code >> 24
                parameters.append(
                    Parameter(parameter.name, "uint8", 0, position, position, 0, size, default=0)
                )
            else:
                typed = _needed(parameter.name, code, position, dtype, line)
                parameters.append(replace(typed, default=number(parameter.default)))
        typed_variables = [_typed(name, next(codes), 0, "") for name in self.variables]
        variables = []
        for variable in typed_variables:
            shape = tuple(side for side in islice(codes, 4) if side) or (1,)
            if variable:
                variables.append(replace(variable, shape=shape if len(shape) < 4 else (math.prod(shape),)))
        return tuple(parameters), tuple(variables)


def _typed(name: str, code: int, position: int, dtype: str) -> Parameter | None:
    """None for a type of which no value can be made."""
    kind, itemsize, pointers, size = chr(code & 255), code >> 8 & 127, code >> 16 & 255, code >> 24 & 0xFFFFFF
    const = bool(code >> 15 & 1)
    if kind == "v" and pointers == 1:
        return Parameter(name, dtype, 1, position, position, const=const)
    if not itemsize or pointers > 1 or size % itemsize or (size > itemsize and not pointers):
        return None
    element = "bfloat16" if kind == "B" else np.dtype(f"{kind}{itemsize}").name
    ndim, width = code >> 48 & 255 or pointers, size // itemsize
    return Parameter(
        name, element, ndim, position, position, width=width, const=const, index_bytes=code >> 56
    )


def _needed(name: str, code: int, position: int, dtype: str, line: int) -> Parameter:
    if parameter := _typed(name, code, position, dtype):
        return parameter
    raise UnsupportedError(
        f"The check cannot make a value for the parameter {name}. It can pass numbers, pointers to "
        "numbers or to vectors such as float4, and plain structs of those.",
        line,
    )


def _array_of_structs(name: str, code: int, members: list[int], position: int, line: int) -> Parameter:
    """If all members hold one type of number, it is like an array of vectors such as float4."""
    elements = {member & _ELEMENT_BITS for member in members}
    is_plain = len(elements) == 1 and sum(member >> 24 for member in members) == code >> 24
    plain_code = code & ~_ELEMENT_BITS | elements.pop()
    if is_plain and not any(member >> 16 & 255 for member in members):
        return _needed(name, plain_code, position, "", line)
    raise UnsupportedError(
        f"The check cannot make a value for the parameter {name}. It can fill an array of structs only if "
        "all their members are numbers of one type.",
        line,
    )


def _laid_out(struct: str, fields: list[Parameter], struct_bytes: int, line: int) -> list[Parameter]:
    placed, offset = [], 0
    for field in fields:
        size = _POINTER_BYTES if field.ndim else NAMED[field.dtype].size
        offset += -offset % size
        placed.append(replace(field, offset=offset, struct_bytes=struct_bytes))
        offset += size
    if not 0 <= struct_bytes - offset < 16:
        raise UnsupportedError(f"The struct {struct} is not a plain list of numbers and pointers.", line)
    return placed

"""The source text of a live `@triton.jit` function, with its helpers and constants.

It then takes the same way as pasted text. The kernel keeps the line numbers of its cell or file.
"""

import ast
import inspect
import textwrap
from types import FunctionType, ModuleType
from typing import Any

from ...core.errors import InputError


def source_of(kernel: Any) -> tuple[str, str] | None:
    """The text, and the kernel's name in it. None if `kernel` is not Triton's."""
    if not (function := _plain(kernel)):
        return None
    parts, todo, seen = ["\n" * (function.__code__.co_firstlineno - 1)], [function], {function}
    below: dict[str, str] = {}
    for current in todo:
        try:
            parts.append(textwrap.dedent(inspect.getsource(current)) + "\n")
        except OSError:
            raise InputError(
                f"Python has not kept the source of {current.__name__}. Pass its text to check instead."
            ) from None
        cells = zip(current.__code__.co_freevars, current.__closure__ or (), strict=True)
        visible = current.__globals__ | {name: cell.cell_contents for name, cell in cells}
        used = {node.id for node in ast.walk(ast.parse(parts[-1])) if isinstance(node, ast.Name)}
        for name in sorted(used & visible.keys() - set(current.__code__.co_varnames)):
            if helper := _plain(visible[name]):
                todo += [] if helper in seen else [helper]
                seen.add(helper)
            elif statement := _statement(name, visible[name]):
                below[name] = statement
    return "".join([*parts, *(f"{statement}\n" for statement in below.values())]), function.__name__


def _plain(value: Any) -> FunctionType | None:
    """The function inside `@triton.jit`, and inside any autotuner around that."""
    if not type(value).__module__.startswith("triton.runtime."):
        return None
    while hasattr(value, "fn"):
        value = value.fn
    return value if isinstance(value, FunctionType) else None


def _statement(name: str, value: Any) -> str | None:
    if isinstance(value, ModuleType):
        return f"import {value.__name__} as {name}"
    if type(value).__name__ == "constexpr" and isinstance(value.value, int | float | str):
        written = f'float("{value.value}")' if isinstance(value.value, float) else repr(value.value)
        return f"{name} = triton.language.constexpr({written})"
    return f"{name} = {value!r}" if isinstance(value, int | float | str) else None

"""The source text of a live `@cuda.jit` function, with the device functions and constants that it uses.

It then takes the same way as pasted text. The kernel keeps the line numbers of its cell or file.
A notebook's cell is completed in the same way, with what it uses of earlier cells.
"""

import ast
import inspect
import symtable
import textwrap
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ...core.errors import InputError
from ..paste.repair import unwrapped
from ..python.allowed import DTYPES, NAMES, PREFIXES

_LIBRARIES = {name.partition(".")[0] for name in NAMES | PREFIXES}
_EARLIER = "# from earlier cells"


def source_of(kernel: Any) -> tuple[str, str] | None:
    """The text, and the kernel's name in it. None if `kernel` is no Python function."""
    function = _plain(kernel)
    if function is None or type(kernel).__module__.startswith("triton."):
        return None
    placed: dict[int, str] = {}
    below: list[str] = []
    todo, seen = [kernel], {function}
    while todo:
        current = todo.pop()
        python = _plain(current) or function
        first, tree, lines = _definition(python)
        if python is not current and not tree.decorator_list:
            below.append(f"{tree.name} = cuda.jit(device={current is not kernel})({tree.name})")
        span = range(first, first + len(lines))
        if python.__code__.co_filename == function.__code__.co_filename and not placed.keys() & span:
            placed.update(zip(span, lines, strict=True))
        else:
            below = ["", *lines, "", *below]
        for name, value in _used_by(python, tree):
            if helper := _helper(value):
                todo += [] if helper in seen else [value]
                seen.add(helper)
                below += [f"{name} = {helper.__name__}"] if name != helper.__name__ else []
            elif statement := _statement(name, value):
                below.append(statement)
    above = [placed.get(number, "") for number in range(1, max(placed) + 1)]
    unique = [line for index, line in enumerate(below) if line[:1] in " @" or line not in below[:index]]
    return "\n".join([*above, "", *unique, ""]), function.__name__


def with_earlier_cells(cell: str, namespace: Mapping[str, Any]) -> str:
    """The body of a cell magic, with the modules, constants and functions that it takes from `namespace`.

    Line 1, where the magic stood, gets the imports and numbers, since the cell's launch may need them.
    Functions and tables go below the cell. A cell that is not Python only gets an empty line 1.
    """
    try:
        top = symtable.symtable(unwrapped(cell)[0], "cell", "exec")
    except (SyntaxError, RecursionError, MemoryError):
        return f"\n{cell}"
    known = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_local()}
    in_functions = {name for scope in top.get_children() for name in _global_names(scope)}
    # The host code's arrays and other kernels stay out, unless the cell is only a launch.
    only_launches = not any(symbol.is_namespace() for symbol in top.get_symbols())
    todo = [(name, namespace[name]) for name in sorted(set(_global_names(top)) & namespace.keys())]
    above, below, defined = list[str](), list[str](), set[FunctionType]()
    for name, value in todo:
        if name in known:
            continue
        known.add(name)
        if helper := _helper(value):
            is_users = helper is not value or helper.__globals__ is namespace
            if is_users and (name in in_functions or only_launches):
                _, tree, lines = _definition(helper)
                if helper not in defined:
                    below += ["", *lines]
                    if helper is not value and not tree.decorator_list:
                        below.append(f"{tree.name} = cuda.jit({tree.name})")
                defined.add(helper)
                below += [f"{name} = {tree.name}"] if name != tree.name else []
                used = list(_used_by(helper, tree))
                in_functions |= {each for each, _ in used}
                todo += used
        elif not isinstance(value, np.ndarray | str):
            above += filter(None, [_statement(name, value)])
        elif name in in_functions:
            below += filter(None, [_statement(name, value)])
    first = f"{'; '.join(above)}  {_EARLIER}" if above else ""
    return "\n".join([first, cell, _EARLIER, *below, ""] if below else [first, cell])


def _global_names(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
    for inner in scope.get_children():
        yield from _global_names(inner)


def _used_by(function: FunctionType, tree: ast.FunctionDef) -> Iterator[tuple[str, Any]]:
    """The names that a function takes from outside, each with the value that it has now."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    visible = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for name in sorted((used - set(function.__code__.co_varnames)) & visible.keys()):
        yield name, visible[name]


def _helper(value: Any) -> FunctionType | None:
    """The function that `value` is or wraps, unless a kernel may use it by its name in a library."""
    return None if _library_name(value) else _plain(value)


def _plain(value: Any) -> FunctionType | None:
    """`fn` is where Numba's simulator keeps the function."""
    # A notebook's variable can be anything, so its own `__getattr__` is not called.
    kept = (inspect.getattr_static(value, name, None) for name in ("py_func", "fn"))
    return next((each for each in (*kept, value) if isinstance(each, FunctionType)), None)


def _definition(function: FunctionType) -> tuple[int, ast.FunctionDef, list[str]]:
    try:
        lines, first = inspect.getsourcelines(function)
        text = textwrap.dedent("".join(lines))
        (tree,) = ast.parse(text).body
    except (OSError, SyntaxError, ValueError):
        tree = None
    if not isinstance(tree, ast.FunctionDef):
        raise InputError(
            f"Python has not kept the source of {function.__name__}. Pass its text to check instead."
        )
    return first, tree, text.rstrip().split("\n")


def _library_name(value: Any) -> str | None:
    """The full name of a module, number type or function of Numba, NumPy or math."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, np.dtype):
        return f"numpy.{value}"
    package = str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0].lstrip("_")
    if package not in _LIBRARIES:
        return None
    name = getattr(value, "__name__", None) or getattr(value, "name", None)
    name = "bfloat16" if name == "__nv_bfloat16" else name
    if package == "numba" and name in (*DTYPES, "none", "jit", "njit"):
        return "numba.cuda.jit" if name == "jit" and "cuda" in value.__module__ else f"numba.{name}"
    options = (f"{package}.{name}", f"{package}.cuda.{name}")
    return next((option for option in options if option in NAMES | PREFIXES), None)


def _statement(name: str, value: Any) -> str | None:
    if (
        dotted := _library_name(value)
        if not isinstance(value, int | float | np.generic | np.ndarray)
        else None
    ):
        module, _, last = dotted.rpartition(".")
        statement = f"from {module} import {last}" if module else f"import {last}"
        return statement if last == name else f"{statement} as {name}"
    literal = _literal(value)
    return literal and f"{name} = {literal}"


def _literal(value: Any) -> str | None:
    if isinstance(value, np.generic):
        return f"numpy.{value.dtype}({_literal(value.item())})"
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.size <= 4096:
        return f"numpy.array({_literal(tuple(value.tolist()))}, numpy.{value.dtype})"
    if isinstance(value, tuple):
        return f"({''.join(f'{_literal(each)}, ' for each in value)})"
    if isinstance(value, float) and not np.isfinite(value):
        return f'float("{value}")'
    return repr(value) if isinstance(value, int | float | str) else None

"""Compiles a running program's kernel again, with the markers of `core/ptx/markers.py`."""

import ast
import inspect
import linecache
import re
from types import CodeType, FunctionType
from typing import Any

from numba import cuda
from numba.cuda.dispatcher import CUDADispatcher

from ....compiler.numba.checking_build import marked
from ....core.ptx.markers import if_marked
from .. import card
from .kernel_lines import with_own_file


def checking_ptx(compiled: Any) -> str | None:
    """Empty if the kernel needs no markers or has no source file. None if it does not compile with them."""
    try:
        if not (function := _with_markers(compiled.py_func)):
            return ""
        options = {"cc": card.CAPABILITY, "lineinfo": True, "abi": "numba"}
        ptx, _ = cuda.compile_ptx(function, compiled.argument_types, **options)
    except Exception:  # Numba raises many kinds
        return None
    entry = re.findall(r"\.entry\s+([\w$]+)", ptx)[0]
    return if_marked(with_own_file(ptx.replace(entry, compiled.entry_name), function.__code__.co_filename))


def _with_markers(function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> FunctionType | None:
    """A copy with markers, which calls such copies of its device functions. None if none needs any."""
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if function in callers or not (tree := _definition(code, source)):
        return None
    namespace = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    helpers = {
        name: _as_device_function(copy, helper)
        for name in (*code.co_names, *code.co_freevars)
        if isinstance(helper := namespace.get(name), CUDADispatcher)
        if (copy := _with_markers(helper.py_func, (*callers, function)))
    }
    namespace |= helpers
    if not (own := marked(tree, namespace) or (tree if helpers else None)):
        return None
    # Decorators, defaults and annotations are the program's own code, which must not run twice.
    own.decorator_list, own.args.defaults, own.returns = [], [], None
    for parameter in own.args.args:
        parameter.annotation = None
    exec(compile(ast.Module([own], []), code.co_filename, "exec"), namespace)
    made: FunctionType = namespace[own.name]
    made.__defaults__ = function.__defaults__
    return made


def _as_device_function(function: FunctionType, original: Any) -> Any:
    """It keeps the original's signatures, which convert its arguments, and is inlined if that is."""
    signatures = None if original._can_compile else [each.signature for each in original.overloads.values()]
    inline = original.targetoptions.get("inline", "never")
    return cuda.jit(signatures, device=True, lineinfo=True, inline=inline)(function)


def _definition(code: CodeType, source: str) -> ast.FunctionDef | None:
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # the file has changed since it was imported
        return None
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == code.co_name)
    return next(
        (
            node
            for node in functions
            if min([node.lineno, *(each.lineno for each in node.decorator_list)]) == code.co_firstlineno
        ),
        None,
    )

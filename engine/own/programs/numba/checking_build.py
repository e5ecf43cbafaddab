"""Compiles a running program's kernel again, with the markers of `core/ptx/markers.py`."""

import ast
import inspect
import re
from types import CodeType
from typing import Any

from numba import cuda

from ....compiler.numba.checking_build import marked
from ....core.ptx.markers import if_marked
from .. import card
from .kernel_lines import with_own_file


def checking_ptx(compiled: Any, source: str) -> str | None:
    """Empty if the kernel needs no markers or has no source file. None if it does not compile with them."""
    function = compiled.py_func
    code = function.__code__
    namespace = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    if not (tree := _definition(code, source)) or not (copy := marked(tree, namespace)):
        return ""
    # Decorators, defaults and annotations are the program's own code, which must not run twice.
    copy.decorator_list, copy.args.defaults, copy.returns = [], [], None
    for parameter in copy.args.args:
        parameter.annotation = None
    try:
        exec(compile(ast.Module([copy], []), code.co_filename, "exec"), namespace)
        options = {"cc": card.CAPABILITY, "lineinfo": True, "abi": "numba"}
        ptx, _ = cuda.compile_ptx(namespace[copy.name], compiled.argument_types, **options)
    except Exception:  # Numba raises many kinds
        return None
    entry = re.findall(r"\.entry\s+([\w$]+)", ptx)[0]
    return if_marked(with_own_file(ptx.replace(entry, compiled.entry_name), code.co_filename))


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

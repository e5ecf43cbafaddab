"""Compiles a running program's kernel again, with the markers of `core/ptx/markers.py`."""

import ast
import inspect
import re
from contextlib import suppress
from typing import Any

from numba import cuda

from ....compiler.numba.checking_build import marked
from ....core.ptx.markers import if_marked
from .. import card
from .kernel_lines import with_own_file


def checking_ptx(compiled: Any, source: str) -> str:
    """Empty if the kernel needs no markers, or cannot be compiled with them."""
    function = compiled.py_func
    code = function.__code__
    with suppress(Exception):
        tree = next(
            node
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.FunctionDef)
            and node.name == code.co_name
            and min([node.lineno, *(each.lineno for each in node.decorator_list)]) == code.co_firstlineno
        )
        namespace = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
        if copy := marked(tree, namespace):
            # Decorators, defaults and annotations are the program's own code, which must not run twice.
            copy.decorator_list, copy.args.defaults, copy.returns = [], [], None
            for parameter in copy.args.args:
                parameter.annotation = None
            exec(compile(ast.Module([copy], []), code.co_filename, "exec"), namespace)
            options = {"cc": card.CAPABILITY, "lineinfo": True, "abi": "numba"}
            ptx, _ = cuda.compile_ptx(namespace[copy.name], compiled.argument_types, **options)
            entry = re.findall(r"\.entry\s+([\w$]+)", ptx)[0]
            return if_marked(with_own_file(ptx.replace(entry, compiled.entry_name), code.co_filename))
    return ""

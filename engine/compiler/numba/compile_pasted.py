"""Compiles allow-listed device code. Nothing else defines pasted functions. Call it in the worker."""

import ast
import copy
import importlib
import pkgutil
import re
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from ...core.errors import CompileError
from ...core.number_types import HALVES
from ...core.ptx.kernel import SOURCE_NAMES, Kernel
from ...core.ptx.markers import if_marked
from ..python.allowed import DTYPES
from ..python.constants import Ref, Type, dtype_of
from ..targets import OLDEST
from .checking_build import marked
from .device import Calls, DeviceCode, Jit, PythonFunction
from .to_ptx import compile_function, compiling, numba_type

_FILE = SOURCE_NAMES["numba"]
_NOISE = re.compile(r"Failed in \w+ mode|^During:|^File \"|^\s*[\^<]|^Traceback|^\s*$|raised from")
_HINTS = {
    r"function (shared|local)\.array": "Its size must be a constant, such as one set above the kernel. "
    "For a size that the launch gives, write 0.",
    r"[gs]etitem\(array\([^)]*\), float": "An index is a float here: / always makes one, so divide with //.",
    "void return type": "A kernel cannot return a value: write it into an array.",
}


def written(kind: Type) -> str:
    return kind.dtype + (f"[{':, ' * (kind.ndim - 1)}::1]" if kind.ndim else "")


def compile_device_code(
    code: DeviceCode, arg_types: Sequence[str], source: str, target: int = OLDEST
) -> Kernel:
    """An inlined function loses its own line numbers, so `inline` is honoured only where it must be."""
    try:
        try:
            return _with_checking_build(code, arg_types, source, target, inline=False)
        except Exception:
            if not any(function.jit.inline for function in code.functions):
                raise
            return _with_checking_build(code, arg_types, source, target, inline=True)
    except Exception as error:  # Numba raises many kinds, and few survive the trip out of the worker
        raise _explain(error, source, code.functions[-1].tree.lineno) from None


def warm_numba() -> None:
    """Numba's first compilation costs ten times what later ones do."""
    source = "def warm(x):\n    x[0] += x[1]"
    function = PythonFunction(cast(ast.FunctionDef, ast.parse(source).body[0]), Jit(), {})
    with suppress(CompileError):
        compile_device_code(DeviceCode([function]), ["float32[::1]"], source)


def _with_checking_build(
    code: DeviceCode, arg_types: Sequence[str], source: str, target: int, inline: bool
) -> Kernel:
    kernel, markers = _compile(code, arg_types, source, target, inline, {}), dict[str, Any]()
    functions = [replace(each, tree=marked(each.tree, markers) or each.tree) for each in code.functions]
    if not markers:
        return kernel
    try:
        checking = _compile(replace(code, functions=functions), arg_types, source, target, inline, markers)
    except Exception:  # a marker cannot stand everywhere, such as in the index of a tuple of mixed types
        return replace(kernel, checking_failed=True)
    return replace(kernel, checking_ptx=if_marked(checking.ptx.replace(checking.entry, kernel.entry)))


def _compile(
    code: DeviceCode,
    arg_types: Sequence[str],
    source: str,
    target: int,
    inline: bool,
    markers: dict[str, Any],
) -> Kernel:
    cuda = importlib.import_module("numba.cuda")
    namespace = (
        {name: _resolve(value) for name, value in code.names.items()} | {"__name__": "kernel"} | markers
    )
    *helpers, kernel = code.functions
    with compiling(source):
        for helper in helpers:
            signatures = [_signature(s.parameters, s.returns) for s in helper.jit.signatures]
            options = {"device": True, "lineinfo": True, "fastmath": helper.jit.fastmath}
            jit = cuda.jit(
                signatures or None, inline="always" if inline and helper.jit.inline else "never", **options
            )
            compiled = jit(_define(helper, namespace))
            calls = Calls(helper.tree.name)
            namespace |= {
                name: compiled for name, v in code.names.items() if isinstance(v, Calls) and v == calls
            }
    return compile_function(
        _define(kernel, namespace), arg_types, source, fastmath=kernel.jit.fastmath, cc=divmod(target, 10)
    )


def _define(function: PythonFunction, namespace: dict[str, Any]) -> Any:
    defined: dict[str, Any] = {}
    tree = _HalfTypes(namespace).visit(copy.deepcopy(function.tree))
    exec(compile(ast.Module([tree], []), _FILE, "exec"), namespace, defined)
    defined[function.tree.name].__defaults__ = tuple(map(_resolve, function.defaults.values())) or None
    return defined[function.tree.name]


class _HalfTypes(ast.NodeTransformer):
    """Only `numba.cuda.types` has them, and `cuda.fp16` is there only once it has been imported."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr in ("fp16", "bf16"):
            importlib.import_module(f"numba.cuda.{node.attr}")
        if DTYPES.get(node.attr) not in HALVES:
            return self.generic_visit(node)
        self.namespace[f".{node.attr}"] = numba_type(DTYPES[node.attr])
        return ast.copy_location(ast.Name(f".{node.attr}", ast.Load()), node)


def _signature(parameters: Sequence[Type], returns: Type | None) -> Any:
    """With arrays of any layout, since a device function may be handed a slice."""
    types = [numba_type(written(kind)) for kind in parameters]
    loose = tuple(t.copy(layout="A") if kind.ndim else t for t, kind in zip(types, parameters, strict=True))
    return numba_type(written(returns))(*loose) if returns else loose


def _resolve(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_resolve, value))
    if isinstance(value, Ref) and dtype_of(value) in HALVES:
        return numba_type(str(dtype_of(value)))
    return pkgutil.resolve_name(value.name) if isinstance(value, Ref) else value


def _explain(error: Exception, source: str, kernel_line: int) -> CompileError:
    """Numba's message without its echo of the source, at the first line of the user's that it names."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    named = re.search(rf'{re.escape(_FILE)}(?:", line |, line | \()(\d+)', text)
    echoed = {line.strip() for line in source.split("\n")}
    lines = [
        line.strip() for line in text.split("\n") if not _NOISE.search(line) and line.strip() not in echoed
    ]
    end = next(
        (i for i, line in enumerate(lines) if re.match(r"There are \d+ candidate|Known signatures", line)), 6
    )
    message = " ".join(dict.fromkeys(lines[: min(end, 6)]))
    message = re.sub(r"Function\(<(?:built-in function|class|function) '?([\w.]+)[^>]*>\)", r"\1", message)
    message = re.sub(r" from '[^']*'", "", message)
    hint = next((f" {advice}" for sign, advice in _HINTS.items() if re.search(sign, message)), "")
    line = _failing_line(error) or (int(named[1]) if named else kernel_line)
    return CompileError(
        f"{type(error).__name__}: {message.replace('>>> ', '')[:700].rstrip('.')}.{hint}", line
    )


def _failing_line(error: BaseException) -> int | None:
    """Numba's typing errors often carry no place, but the compiler's frames know what they were at."""
    line = None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        place = getattr(frame.f_locals.get("constraint") or frame.f_locals.get("inst"), "loc", None)
        line = place.line if place and place.filename == _FILE else line
    return line

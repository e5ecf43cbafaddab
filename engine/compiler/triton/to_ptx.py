"""Hands allow-listed device code to Triton's compiler. It needs no GPU. Call it in the worker."""

import ast
import copy
import linecache
import pkgutil
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from ...core.errors import CompileError
from ...core.ptx.kernel import SOURCE_NAMES
from ..python.constants import Ref
from . import allowed
from .device import DeviceCode, Plain, TritonFunction
from .line_numbers import on_own_lines

_FILE = SOURCE_NAMES["triton"]
_PTX_VERSION = 83
"""Triton would choose its own assembler's, which may be newer than the driver can read."""


@dataclass(frozen=True)
class Build:
    """What Triton compiles a kernel for."""

    types: Mapping[str, str]
    """Of the parameters that are passed at the launch, as a signature spells them."""
    constexprs: Mapping[str, Any]
    multiples_of_16: tuple[str, ...]
    """Triton compiles wider loads for addresses and numbers that it knows to be such."""
    num_warps: int
    target: int


def compile_kernel(code: DeviceCode, build: Build) -> tuple[str, int]:
    """The PTX, and the bytes of shared memory that it needs."""
    kernel = code.functions[-1]
    try:
        with warnings.catch_warnings(action="ignore"):
            return _run_stages(_define(code)[kernel.key], build)
    except MemoryError:
        raise
    except Exception as error:  # Triton raises many kinds, and few survive the trip out of the worker
        raise _explain(error, kernel.tree.lineno) from None
    finally:
        linecache.cache.pop(_FILE, None)


def _run_stages(function: Any, build: Build) -> tuple[str, int]:
    """As `triton.compile` does, but without its cache on disk, and only as far as the PTX."""
    from triton._C.libtriton import ir
    from triton.backends.compiler import GPUTarget
    from triton.compiler.compiler import ASTSource, make_backend

    names = function.arg_names
    source = ASTSource(
        function,
        {name: build.types.get(name, "constexpr") for name in names},
        {name: _resolve(value) for name, value in build.constexprs.items()},
        {(names.index(name),): [["tt.divisibility", 16]] for name in build.multiples_of_16},
    )
    target = GPUTarget("cuda", build.target, 32)
    backend, context = make_backend(target), ir.context()
    options = backend.parse_options(
        {"num_warps": build.num_warps, "num_stages": 1, "enable_fp_fusion": True, "ptx_version": _PTX_VERSION}
    )
    ir.load_dialects(context)
    backend.load_dialects(context)
    stages: dict[str, Any] = {}
    backend.add_stages(stages, options, source.language)
    module = source.make_ir(
        target, options, backend.get_codegen_implementation(options), backend.get_module_map(), context
    )
    metadata = {"target": target, **vars(options)}
    for stage in ("ttir", "ttgir", "llir"):
        module = stages[stage](module, metadata)
    return stages["ptx"](on_own_lines(module, _FILE), metadata), metadata["shared"]


def _define(code: DeviceCode) -> dict[str, Any]:
    """The globals of the pasted functions. Python gets only their heads, and Triton their checked trees."""
    import triton.language as tl
    from triton.compiler.code_generator import CodeGenerator
    from triton.runtime.jit import JITFunction

    class Checked(JITFunction):
        tree: ast.FunctionDef

        def parse(self) -> ast.Module:
            return ast.Module([copy.deepcopy(self.tree)], [])

    # A local name that has no value yet falls back on Triton's own built-ins, and `getattr` is among them.
    hidden = (name for name in CodeGenerator.builtin_namespace if f"builtins.{name}" not in allowed.NAMES)
    namespace: dict[str, Any] = dict.fromkeys(hidden, tl.constexpr(None)) | {"__name__": "kernel"}
    for name, value in code.names.items():
        if isinstance(value, Plain):
            namespace[name] = _resolve(value.value)
        else:
            resolved = _resolve(value)
            namespace[name] = resolved if callable(resolved) else tl.constexpr(resolved)
    for function in code.functions:
        namespace[function.key] = defined = Checked(_head(function, namespace))
        defined.tree = function.tree
    return namespace


def _head(function: TritonFunction, namespace: dict[str, Any]) -> FunctionType:
    """An empty function on line 1, so that the tree's own line numbers count from the top of the source."""
    text = f"def {function.tree.name}({', '.join(each.arg for each in function.tree.args.args)}): pass\n"
    linecache.cache[_FILE] = (len(text), None, [text], _FILE)
    values = tuple(map(_resolve, function.defaults.values()))
    head = FunctionType(compile(text, _FILE, "exec").co_consts[0], namespace, argdefs=values or None)
    head.__annotations__ = dict.fromkeys(function.constexprs, "constexpr")
    return head


def _resolve(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_resolve, value))
    if not isinstance(value, Ref):
        return value
    if value.name not in allowed.NAMES:
        raise ValueError(f"{value.name} is not allowed")
    return pkgutil.resolve_name(value.name)


def _explain(error: BaseException, line: int) -> CompileError:
    """The innermost cause, on the innermost line of the user's."""
    cause: BaseException | None = error
    message = ""
    while cause:
        is_own = str(getattr(cause, "src", "")).endswith("): pass\n")
        line = getattr(getattr(cause, "node", None), "lineno", line) if is_own else line
        said = cause.error_message if hasattr(cause, "error_message") else str(cause)
        message, cause = said or message, cause.__cause__
    message = re.sub(r"""^\w+\((["'])(.*)\1\)$""", r"\2", " ".join(message.split()))
    message = re.sub(r" from '[^']*'| \(/[^)]*\)", "", message)
    return CompileError(
        f"Triton cannot compile this: {message[:700].rstrip('.') or 'it gives no reason'}.", line
    )

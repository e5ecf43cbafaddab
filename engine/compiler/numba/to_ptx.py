"""Numba source to PTX, with no GPU or driver. Call these in the worker: they import Numba."""

import linecache
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from ...core.errors import CompileError
from ...core.ptx.kernel import SOURCE_NAMES, Kernel
from ..paths import without_folders
from ..targets import OLDEST
from .link import linked_ptx, needs_linking
from .recipe import Recipe

OLDEST_CARD = divmod(OLDEST, 10)

_FILE_NAME = SOURCE_NAMES["numba"]
_ARG_TYPE = re.compile(r"(bool|u?int(?:8|16|32|64)|bfloat16|float(?:16|32|64))(?:\[([:1, ]+)\])?")


@contextmanager
def compiling(source: str) -> Iterator[None]:
    """While it lasts Numba asks no driver, and its messages quote `source`."""
    from numba.cuda import dispatcher

    ask_driver = dispatcher.get_current_device
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=OLDEST_CARD)
    linecache.cache[_FILE_NAME] = (len(source), None, source.splitlines(keepends=True), _FILE_NAME)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        dispatcher.get_current_device = ask_driver
        linecache.cache.pop(_FILE_NAME, None)


def numba_type(text: str) -> Any:
    """The type written `int64`, `float32[::1]` or `float32[:, ::1]`. Arrays are always C-contiguous."""
    from numba.cuda import types

    if not (match := _ARG_TYPE.fullmatch(text)):
        raise CompileError(f"{text!r} is not a kernel argument type, such as int64 or float32[::1].")
    scalar = types.boolean if match[1] == "bool" else getattr(types, match[1])
    return types.Array(scalar, match[2].count(",") + 1, "C") if match[2] else scalar


def compile_function(function: Any, arg_types: Sequence[str], source: str, **options: Any) -> Kernel:
    """Compile a function, or a `@cuda.jit` kernel, that `source` defined under Numba's source name.

    `options` go to `cuda.compile_ptx`, and Numba's own errors pass through.
    """
    from numba import cuda

    plain = getattr(function, "py_func", function)
    signature = tuple(map(numba_type, arg_types))
    options = {"cc": OLDEST_CARD, "lineinfo": True, "abi": "numba", **options}
    with compiling(source):
        ptx, _ = cuda.compile_ptx(plain, signature, **options)
        ptx = linked_ptx(plain, signature, **options) if needs_linking(ptx) else ptx
    entry = re.findall(r"\.entry\s+([\w$]+)", ptx)[0]
    return Kernel(plain.__name__, entry, "numba", source, without_folders(ptx))


def compile_recipe(recipe: Recipe) -> Kernel:
    """Run the recipe's source, which must be trusted, and compile its kernel."""
    namespace: dict[str, Any] = {"__name__": "kernel", **dict(recipe.constants)}
    try:
        with compiling(recipe.source):
            exec(compile(recipe.source, _FILE_NAME, "exec"), namespace)
        function = namespace[recipe.name]
        bounds = getattr(function, "targetoptions", {}).get("launch_bounds")
        kernel = compile_function(function, recipe.arg_types, recipe.source, launch_bounds=bounds)
    except Exception as error:  # Numba raises many kinds, and few survive the trip out of the worker
        raise CompileError(f"Numba could not compile {recipe.name}: {error}") from None
    return recipe.kernel(_portable(kernel.ptx, kernel.entry, recipe.entry))


def _portable(ptx: str, mangled: str, entry: str) -> str:
    """The same program, whatever was compiled before it, and in a version that CUDA 12 accepts too."""
    ptx = re.sub(r"^(\.common .*NumbaEnv.*|\s*//.*)\n", "", ptx, flags=re.M).replace(mangled, entry)
    # Numba names shared arrays and inlined functions by counts that run on through the process.
    ptx = _renumber(r"(_cudapy_smem_)(\d+)", ptx)
    ptx = re.sub(r"(?<=:\n)(\.b8 [\d,]+\n)+", f".b8 {','.join(map(str, b'inlined'))},0\n", ptx)
    ptx = re.sub(r"^\.version .*", ".version 8.0", ptx, flags=re.M)
    return re.sub(r"\n\s*\n", "\n", ptx).lstrip()


def _renumber(pattern: str, text: str) -> str:
    numbers: dict[str, int] = {}
    return re.sub(pattern, lambda m: f"{m[1]}{numbers.setdefault(m[2], len(numbers) + 1)}", text)

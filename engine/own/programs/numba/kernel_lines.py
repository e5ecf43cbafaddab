"""Has Numba compile each kernel with the lines of its source, and makes those lines true."""

import linecache
import re
from pathlib import Path
from typing import Any

from numba.cuda.compiler import compile_cuda
from numba.cuda.core.inline_closurecall import InlineWorker

from ....core.ptx.kernel import SOURCE_NAMES

_inline_ir = InlineWorker.inline_ir


def compile_with_lines(*args: Any, nvvm_options: dict[str, Any], **options: Any) -> Any:
    """`debug=True` keeps its assertions and exceptions, but neither it nor `opt=False` stops inlining."""
    nvvm_options = {"fastmath": nvvm_options["fastmath"], "opt": 3}
    return compile_cuda(*args, **options | {"lineinfo": True}, nvvm_options=nvvm_options)


def def_line(function: Any) -> int:
    """Numba's own search warns where there is no source, and fails on a body that is only a docstring."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    below = (n for n, line in enumerate(lines) if re.search(r"^\s*def |\blambda\b", line))
    return code.co_firstlineno + next(below, 0)


def any_type(builder: Any, *args: Any, **options: Any) -> Any:
    """With the lines Numba describes each variable's type, and fails at some. Nothing reads that."""
    return builder.module.add_debug_info("DIBasicType", {"name": "any"})


def inline_ir(worker: Any, caller: Any, block: Any, index: int, *args: Any, **options: Any) -> Any:
    """Numba takes every inlined line for one of the caller's file. Those of another get the call's."""
    call = block.body[index].loc
    _, inlined_blocks, *_ = result = _inline_ir(worker, caller, block, index, *args, **options)
    for inlined in inlined_blocks.values():
        for statement in inlined.body:
            if statement.loc.filename != call.filename:
                statement.loc = call
    return result


def line_of(lower: Any, line: int) -> int:
    """Numba moves a decorator's line down to the `def`, and with it those of helpers inlined from above."""
    return lower.defn_loc.line if lower.func_ir.loc.line <= line < lower.defn_loc.line else line


def with_own_file(ptx: str, file: str) -> str:
    """The kernel's file gets the name by which its lines are known, and no other file keeps it."""

    def renamed(match: re.Match[str]) -> str:
        own = Path(match[2]).resolve() == Path(file).resolve()
        return f'{match[1]}"{SOURCE_NAMES["numba"] if own else "library"}"'

    return re.sub(r'(\.file\s+\d+\s+)"(.*)"', renamed, ptx)

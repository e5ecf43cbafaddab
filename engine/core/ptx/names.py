"""The names that a kernel's author gave to the arrays of its PTX."""

import re
from functools import lru_cache

from .kernel import Kernel
from .program import Program, Variable

_NUMBA_SHARED = re.compile(
    r"^[^#\n]*?(\w+)\s*(?::[^=\n]+)?=\s*(?:\w+\.)*shared\.array\(\s*(?:shape\s*=\s*)?(\w*)", re.M
)


@lru_cache(maxsize=256)
def array_name(kernel: Kernel, program: Program, variable: Variable) -> str:
    name = variable.name.partition("@")[0]
    if kernel.language == "numba":
        return _numba_name(kernel, program, variable) if variable.space == "shared" else "a local array"
    if variable.space == "local":
        return "a local array"
    # A mangled name holds each identifier after its length, and the variable's own comes last.
    words = set(re.findall(r"[A-Za-z_]\w*", kernel.source))
    tokens = {f"{len(word)}{word}": word for word in words if name.startswith("_Z")}
    found = [
        (name.rfind(token) + len(token), len(word), word) for token, word in tokens.items() if token in name
    ]
    return max(found)[-1] if found else name


def _numba_name(kernel: Kernel, program: Program, variable: Variable) -> str:
    """Numba only numbers its shared arrays, in the order that it meets them."""
    dynamic = variable.size is None
    peers = [v for v in program.variables.values() if v.space == "shared" and (v.size is None) == dynamic]
    for source in (_functions_in_use(kernel.source, program), kernel.source):  # a helper may have no lines
        names = [name for name, shape in _NUMBA_SHARED.findall(source) if (shape == "0") == dynamic]
        if len(names) >= len(peers):
            break
    if dynamic or len(set(names)) == 1 == len(peers):
        return names[0] if names else "shared"
    peers.sort(key=lambda v: [int(number) for number in re.findall(r"\d+", v.name)])
    index = peers.index(variable)
    return names[index] if len(names) == len(peers) else f"shared{index + 1}"


def _functions_in_use(source: str, program: Program) -> str:
    """The source without its other kernels, and without the helpers that only those call."""
    used = {line for each in program.instructions for line in (each.line, *each.called_from)}
    kept, first = [], 1
    for text in re.split(r"^(?=[ \t]*def )", source, flags=re.M):
        last = first + text.count("\n")
        if not used.isdisjoint(range(first, last + (not text.endswith("\n")))):
            kept.append(text)
        first = last
    return "".join(kept)

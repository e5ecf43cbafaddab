"""The names that a kernel's author gave to the arrays of its PTX."""

import re
from functools import lru_cache

from .kernel import Kernel
from .program import Program, Variable


@lru_cache(maxsize=256)
def array_name(kernel: Kernel, program: Program, variable: Variable) -> str:
    numbered = kernel.dialect.numbers_its_arrays
    if numbered and variable.space == "shared":
        return _name_by_order(kernel, program, variable)
    if numbered or variable.space == "local":
        return "a local array"
    name = variable.name.partition("@")[0]
    return kernel.facts.variable_names.get(name, name)


def _name_by_order(kernel: Kernel, program: Program, variable: Variable) -> str:
    """Numba only numbers its shared arrays, in the order that it meets them."""
    dynamic = variable.size is None
    peers = [v for v in program.variables.values() if v.space == "shared" and (v.size is None) == dynamic]
    declared = [each for each in kernel.facts.shared_arrays if each.dynamic == dynamic]
    lines = {line for each in program.instructions for line in (each.line, *each.called_from)}
    names = [each.name for each in declared if not lines.isdisjoint(each.function)]
    if len(names) < len(peers):  # a helper may have no lines in the PTX
        names = [each.name for each in declared]
    if (dynamic and len(names) != len(peers)) or len(set(names)) == 1 == len(peers):
        return names[0] if names else "shared"
    peers.sort(key=lambda v: [int(number) for number in re.findall(r"\d+", v.name)])
    index = peers.index(variable)
    return names[index] if len(names) == len(peers) else f"shared{index + 1}"

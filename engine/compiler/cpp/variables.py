"""Turns the `__device__` and `__constant__` variables that a kernel uses into further parameters.

Both back ends then fill and read them like any other array.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...core.ptx.kernel import Kernel
from ...core.ptx.parser import parse
from ..outline import Compiled, Fill, Parameter


def with_variables_as_parameters(compiled: Compiled) -> Compiled:
    kernel = compiled.kernel
    program, span = parse(kernel.ptx, kernel.entry), _body(kernel)
    body = kernel.ptx[span]
    symbols = {source: symbol for symbol, source in kernel.facts.variable_names.items()}
    found: dict[str, Parameter] = {}
    for variable in compiled.variables:
        symbol = variable.name if variable.name in program.variables else symbols.get(variable.name, "")
        stored, used = program.variables.get(symbol), _uses(symbol)
        in_helpers = len(used.findall(kernel.ptx)) - len(used.findall(body)) > 1
        if not stored or not stored.size or not used.search(body) or in_helpers:
            continue
        initial = np.frombuffer(stored.initial.ljust(stored.size, b"\0"), variable.dtype)
        fill = Fill.listing(initial.tolist()) if any(stored.initial) else None
        default = fill.constant if fill else 0
        found[symbol] = replace(variable, fill=fill, default=default, const=stored.space == "const")
    # A load names its memory space, and not its variable. So all of constant memory moves, or none of it.
    constants = {name for name, each in program.variables.items() if each.space == "const"}
    if any(_uses(name).search(body) for name in constants - found.keys()):
        found = {symbol: variable for symbol, variable in found.items() if not variable.const}
    if not found:
        return compiled
    slots = enumerate(found.items(), len(program.entry.parameters))
    added = {symbol: replace(variable, position=slot, slot=slot) for slot, (symbol, variable) in slots}
    notes = (
        f"{each.name} is a {'__constant__' if each.const else '__device__'} variable, "
        "passed as a parameter here."
        for each in added.values()
    )
    return replace(
        compiled,
        kernel=_passing(kernel, added),
        parameters=(*compiled.parameters, *added.values()),
        variables=(),
        notes=(*compiled.notes, *notes),
        branches=tuple((capability, _passing(each, added)) for capability, each in compiled.branches),
    )


def _passing(kernel: Kernel, variables: Mapping[str, Parameter]) -> Kernel:
    builds = kernel.ptx, kernel.checking_ptx, kernel.older_card_ptx
    ptx, checking, older = (each and _ptx_passing(replace(kernel, ptx=each), variables) for each in builds)
    return replace(kernel, ptx=ptx, checking_ptx=checking, older_card_ptx=older)


def _ptx_passing(kernel: Kernel, variables: Mapping[str, Parameter]) -> str:
    ptx, span = kernel.ptx, _body(kernel)
    closing = ptx.index(")", ptx.index(f".entry {kernel.entry}"))
    body, declared, loads = ptx[span], "", ""
    for symbol, variable in variables.items():
        register, parameter = f"%variable_{variable.slot}", f"{kernel.entry}_param_{variable.slot}"
        body = _uses(symbol).sub(register, body)
        declared += f"{',' if variable.slot else ''}\n\t.param .u64 {parameter}"
        loads += f"\n\t.reg .b64 {register};\n\tld.param.u64 {register}, [{parameter}];"
        loads += f"\n\tcvta.to.global.u64 {register}, {register};"
    ptx = ptx[:closing] + declared + ptx[closing : span.start] + loads + body + ptx[span.stop :]
    if any(variable.const for variable in variables.values()):
        ptx = re.sub(r"\b(ld|cvta|cvta\.to)\.const\b", r"\1.global", ptx)
    return ptx


def _body(kernel: Kernel) -> slice:
    program = parse(kernel.ptx, kernel.entry)
    return slice(
        program.entry.body_start, max(program.instructions[site].span[1] for site in program.entry.sites)
    )


def _uses(symbol: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$%]){re.escape(symbol)}(?![\w$])")

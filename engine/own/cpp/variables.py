"""A kernel may leave its answer in a `__device__` variable. Both back ends read answers from arrays, so
such a variable is turned into one more parameter."""

import re
from dataclasses import replace

import numpy as np

from ...ptx.parser import parse
from ..outline import Compiled, Parameter


def with_variables_as_parameters(compiled: Compiled) -> Compiled:
    kernel = compiled.kernel
    program = parse(kernel.ptx, kernel.entry)
    start = program.entry.body_start
    end = max(program.instructions[site].span[1] for site in program.entry.sites)
    closing = kernel.ptx.index(")", kernel.ptx.index(f".entry {kernel.entry}"))
    body, declared, loads = kernel.ptx[start:end], "", ""
    added: list[Parameter] = []
    for variable in compiled.variables:
        used = re.compile(rf"(?<![\w$%]){re.escape(variable.name)}(?![\w$])")
        stored = program.variables.get(variable.name)
        in_helpers = len(used.findall(kernel.ptx)) - len(used.findall(body)) > 1
        if not stored or not stored.size or not used.search(body) or in_helpers:
            continue
        initial = np.frombuffer(stored.initial.ljust(stored.size, b"\0"), variable.dtype)
        if len(set(initial.tolist())) > 1:
            continue
        slot = len(program.entry.parameters) + len(added)
        register, parameter = f"%variable_{slot}", f"{kernel.entry}_param_{slot}"
        body = used.sub(register, body)
        declared += f"{',' * bool(slot)}\n\t.param .u64 {parameter}"
        loads += f"\n\t.reg .b64 {register};\n\tld.param.u64 {register}, [{parameter}];"
        loads += f"\n\tcvta.to.global.u64 {register}, {register};"
        added.append(
            replace(variable, position=slot, slot=slot, default=initial[0].item(), length=initial.size)
        )
    if not added:
        return compiled
    ptx = kernel.ptx[:closing] + declared + kernel.ptx[closing:start] + loads + body + kernel.ptx[end:]
    note = f"{', '.join(p.name for p in added)}: a __device__ variable, passed as a parameter here."
    return replace(
        compiled,
        kernel=replace(kernel, ptx=ptx),
        parameters=(*compiled.parameters, *added),
        notes=(*compiled.notes, note),
    )

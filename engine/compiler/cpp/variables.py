"""A kernel may leave its answer in a `__device__` variable. Both back ends read answers from arrays, so
such a variable is turned into one more parameter."""

import re
from dataclasses import replace

import numpy as np

from ...core.ptx.kernel import Kernel
from ...core.ptx.parser import parse
from ..outline import Compiled, Parameter


def with_variables_as_parameters(compiled: Compiled) -> Compiled:
    kernel = compiled.kernel
    program, body = parse(kernel.ptx, kernel.entry), kernel.ptx[_body(kernel)]
    added: list[Parameter] = []
    for variable in compiled.variables:
        used, stored = _uses(variable), program.variables.get(variable.name)
        in_helpers = len(used.findall(kernel.ptx)) - len(used.findall(body)) > 1
        if not stored or not stored.size or not used.search(body) or in_helpers:
            continue
        initial = np.frombuffer(stored.initial.ljust(stored.size, b"\0"), variable.dtype)
        if len(set(initial.tolist())) > 1:
            continue
        slot = len(program.entry.parameters) + len(added)
        added.append(
            replace(
                variable,
                position=slot,
                slot=slot,
                default=initial[0].item(),
                shape=(initial.size // variable.width,),
            )
        )
    if not added:
        return compiled
    note = f"{', '.join(p.name for p in added)}: a __device__ variable, passed as a parameter here."
    return replace(
        compiled,
        kernel=_passing(kernel, added),
        parameters=(*compiled.parameters, *added),
        notes=(*compiled.notes, note),
        branches=tuple((capability, _passing(each, added)) for capability, each in compiled.branches),
    )


def _passing(kernel: Kernel, variables: list[Parameter]) -> Kernel:
    ptx, span = kernel.ptx, _body(kernel)
    closing = ptx.index(")", ptx.index(f".entry {kernel.entry}"))
    body, declared, loads = ptx[span], "", ""
    for variable in variables:
        register, parameter = f"%variable_{variable.slot}", f"{kernel.entry}_param_{variable.slot}"
        body = _uses(variable).sub(register, body)
        declared += f"{',' * bool(variable.slot)}\n\t.param .u64 {parameter}"
        loads += f"\n\t.reg .b64 {register};\n\tld.param.u64 {register}, [{parameter}];"
        loads += f"\n\tcvta.to.global.u64 {register}, {register};"
    return replace(
        kernel, ptx=ptx[:closing] + declared + ptx[closing : span.start] + loads + body + ptx[span.stop :]
    )


def _body(kernel: Kernel) -> slice:
    program = parse(kernel.ptx, kernel.entry)
    return slice(
        program.entry.body_start, max(program.instructions[site].span[1] for site in program.entry.sites)
    )


def _uses(variable: Parameter) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$%]){re.escape(variable.name)}(?![\w$])")

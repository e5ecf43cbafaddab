"""The launches of C++ kernels in a CuPy or PyCUDA script. Nothing is executed."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...core.errors import CompileError
from ...core.number_types import NAMED, NumberType
from ..host.site import PassedArray, Site
from ..host.terms import UNKNOWN, Values, apply, fixed, literal
from ..python.host import HostScript
from ..python.host_arrays import HostArray
from ..python.script import Script, Spot, argument
from .kernel_head import KernelHead
from .type_names import element_type


def script_launches(text: str, kernels: Mapping[str, KernelHead]) -> dict[str, list[Site]]:
    sites: dict[str, list[Site]] = defaultdict(list)
    try:
        host = HostScript(Script(text))
    except CompileError:
        return sites
    for call, scope in host.script.calls:
        at = Spot(scope, call.lineno)
        prepared = isinstance(call.func, ast.Attribute) and call.func.attr == "prepared_call"
        called = call.func.value if isinstance(call.func, ast.Attribute) and prepared else call.func
        name, _, listed = _kernel_name(host, called, at).partition("<")
        if kernel := kernels.get(name := name.split("::")[-1]):
            sites[name].append(_site(host, kernel, listed[:-1], call, at, prepared))
    return sites


def _kernel_name(host: HostScript, node: ast.expr, at: Spot) -> str:
    """Of `RawKernel(code, "name")` or `module.get_function("name")`."""
    made, there = at.follow(node)
    if not isinstance(made, ast.Call):  # it may be a global or an attribute, set in another function
        made = host.script.only_call_assigned_to(node) or made
    if not isinstance(made, ast.Call):
        return ""
    function = getattr(made.func, "attr", None) or getattr(made.func, "id", "")
    position = {"RawKernel": 1, "get_function": 0}.get(function)
    name = None if position is None else host.constants.known(argument(made, position, "name"), *there)
    return name if isinstance(name, str) else ""


def _site(
    host: HostScript, kernel: KernelHead, listed: str, call: ast.Call, at: Spot, prepared: bool
) -> Site:
    passed: Sequence[ast.expr]
    passed_at = at
    keywords = {keyword.arg for keyword in call.keywords}
    if prepared:
        grid, block, passed = argument(call, 0, "grid"), argument(call, 1, "block"), call.args[2:]
    elif "block" in keywords and "args" not in keywords:  # PyCUDA
        grid, block, passed = (
            argument(call, None, "grid") or ast.Constant(1),
            argument(call, None, "block"),
            call.args,
        )
    else:
        grid, block = argument(call, 0, "grid"), argument(call, 1, "block")
        packed, passed_at = at.follow(argument(call, 2, "args") or ast.Tuple([]))
        passed = packed.elts if isinstance(packed, ast.Tuple | ast.List) else []
    shared = argument(call, None, "shared_mem", "shared", "shared_size")
    template = dict(zip((p.name for p in kernel.template), re.findall(r"[^,\s][^,]*", listed), strict=False))
    scalars, scalar_types, arrays = {}, {}, {}
    for parameter, node in zip(kernel.parameters, passed, strict=False):
        if isinstance(node, ast.Starred):
            break
        wanted = element_type(template.get(parameter.element, parameter.element))
        if parameter.is_array:
            if array := host.arrays.of(node, passed_at):
                arrays[parameter.name] = _passed(array, wanted)
            continue
        scalars[parameter.name] = value = host.term(node, passed_at)
        dtype = host.scalar_type(node, passed_at) or {int: "int64", float: "float64"}.get(
            type(Values()(value))
        )
        if dtype and wanted and not prepared and _is_misread(NAMED[dtype], wanted[0]):
            scalar_types[parameter.name] = dtype
    return Site(
        line=call.lineno,
        grid=host.term(grid, at),
        block=host.term(block, at),
        shared_bytes=host.term(shared, at) if shared else literal(0),
        scalars=scalars,
        arrays=arrays,
        scalar_types=scalar_types,
        template=template,
        numbers=kernel.numbers | kernel.defined_numbers,
    )


def _is_misread(passed: NumberType, wanted: NumberType) -> bool:
    """The low bytes of a wider integer still hold a small number. No other mismatch works."""
    if passed.is_float or wanted.is_float:
        return passed != wanted
    return passed.size < wanted.size


def _passed(array: HostArray, wanted: tuple[NumberType, int] | None) -> PassedArray:
    """A raw kernel gets only the address, and reads the bytes there as its own type."""
    shape, fill = array.shape, array.fill
    itemsize = 1 if array.untyped else NAMED[array.dtype].size if array.dtype else None
    if wanted and itemsize and itemsize != (size := wanted[0].size * wanted[1]):
        shape = apply("c/", apply("*", apply("size", shape), fixed(itemsize)), fixed(size))
    elif array.untyped and not wanted:
        shape = UNKNOWN
    if wanted and array.dtype and array.dtype != wanted[0].name:
        fill = apply("if zero", fill)
    elif wanted and wanted[1] > 1:
        fill = apply("if constant", fill)
    memory = array.memory if array.on_device else None
    return PassedArray(shape, fill, array.dtype, memory, array.offset, own_shape=shape is array.shape)

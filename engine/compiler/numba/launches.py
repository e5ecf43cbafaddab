"""Finds each `kernel[grid, block, stream, bytes](...)` of a script, with what is passed to it."""

import ast
from collections.abc import Iterator, Sequence

from ..host.site import PassedArray, Site
from ..host.terms import UNKNOWN, Term, literal
from ..python.host import HostScript
from ..python.script import Spot, defaults
from .device import Reader


def launches(reader: Reader, copies: Sequence[ast.FunctionDef]) -> Iterator[Site]:
    """`copies` are the definitions of one kernel, which a thread or a notebook may repeat."""
    kernel = copies[0]
    namesakes = [each for each in reader.marks if each.name == kernel.name]

    def is_launched(node: ast.expr, at: Spot) -> bool:
        if isinstance(node, ast.Attribute):  # a static method, as in `self.kernel[4, 64]`
            return node.attr == kernel.name and namesakes == [kernel]
        return any(reader.value(node, *at) is each for each in copies)

    host = HostScript(reader.script, reader.marks)
    for call, scope in reader.script.calls:
        at = Spot(scope, call.lineno)
        launch, there = at.follow(call.func)  # it may have been named: `launch = kernel[4, 64]`
        match launch:
            case ast.Subscript(launched, ast.Tuple(sizes)) if is_launched(launched, there):
                terms = [*(host.term(size, there) for size in sizes), *[literal(0)] * 4]
                yield _site(host, reader, kernel, call, at, terms[0], terms[1], terms[3])
            case ast.Call(ast.Attribute(launched, "forall")) if is_launched(launched, there):
                yield _site(host, reader, kernel, call, at, UNKNOWN, UNKNOWN, literal(0))


def _site(
    host: HostScript,
    reader: Reader,
    kernel: ast.FunctionDef,
    call: ast.Call,
    at: Spot,
    grid: Term,
    block: Term,
    shared_bytes: Term,
) -> Site:
    arguments = dict(zip(defaults(kernel), call.args, strict=False))
    arrays = {}
    for name, node in arguments.items():
        if array := host.arrays.of(node, at):
            # Numba makes a copy of its own for each array that is passed from the host.
            memory = array.memory if array.on_device else None
            arrays[name] = PassedArray(
                array.shape, array.fill, array.dtype, memory, array.offset, own_shape=True
            )
    helpers = reader.marks.keys() - reader.kernels()
    nodes = [node for function in (kernel, *helpers) for node in ast.walk(function)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    names -= {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    names -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    inside = Spot(reader.script.functions[kernel], at.line)
    return Site(
        line=call.lineno,
        grid=grid,
        block=block,
        shared_bytes=shared_bytes,
        scalars={name: host.term(node, at) for name, node in arguments.items()},
        arrays=arrays,
        scalar_types={
            name: dtype for name, node in arguments.items() if (dtype := host.scalar_type(node, at))
        },
        constants={name: host.term(ast.Name(name), inside) for name in names},
        numbers=frozenset(n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, int)),
    )

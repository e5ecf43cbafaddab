"""Reads the facts that travel with a Numba kernel, because its PTX does not hold them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ...core.errors import CompileError
from ...core.ptx.kernel import Kernel
from ...core.ptx.source_facts import Control, SharedArray, SourceFacts
from ..array_sides import agreed, sides
from ..lines import lines_with
from ..python.script import defaults, parse

_INTEGER_CAST = re.compile(r"\b(?:u?int\d+|int|floor|ceil|trunc|round|rint)\s*\(")
_FLOAT_CAST = re.compile(r"\bfloat(?:16|32)\s*\((?!\s*-?[\d.])")


def with_facts(kernel: Kernel) -> Kernel:
    return replace(kernel, facts=_facts(kernel.source, kernel.name))


@lru_cache(maxsize=64)
def _facts(source: str, name: str) -> SourceFacts:
    try:
        nodes = list(ast.walk(parse(source)))
    except CompileError:
        nodes = []
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    heads = {tuple(defaults(function)) for function in functions if function.name == name}
    return SourceFacts(
        parameter_names=heads.pop() if len(heads) == 1 else (),
        controls=tuple(_controls(functions)),
        shared_arrays=_shared_arrays(functions),
        shared_shapes=_shared_shapes(nodes),
        integer_casts=lines_with(_INTEGER_CAST, source),
        float_casts=lines_with(_FLOAT_CAST, source),
    )


def _lines(first: ast.stmt | ast.expr, last: ast.stmt | ast.expr) -> range:
    return range(first.lineno, (last.end_lineno or last.lineno) + 1)


def _controls(functions: list[ast.FunctionDef]) -> Iterator[Control]:
    for function in functions:
        for node in ast.walk(function):
            if isinstance(node, ast.If | ast.For | ast.While):
                is_if, test = isinstance(node, ast.If), node.iter if isinstance(node, ast.For) else node.test
                arms = [
                    arm
                    for arm in (node.body, node.orelse)
                    if is_if and arm and isinstance(arm[-1], ast.Return)
                ]
                returning = tuple(_lines(arm[0], arm[-1]) for arm in arms)
                yield Control(
                    _lines(node, node), _lines(node, test), _lines(function, function), is_if, returning
                )


def _shared_arrays(functions: list[ast.FunctionDef]) -> tuple[SharedArray, ...]:
    by_position = {}
    for function in functions:  # an inner function comes after the one around it, and so claims its own
        for node in ast.walk(function):
            match node:
                case ast.Assign([*_, ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    if shape := _shared_shape(value):
                        dynamic = isinstance(shape, ast.Constant) and shape.value == 0
                        array = SharedArray(name, dynamic, _lines(function, function))
                        by_position[node.lineno, node.col_offset] = array
    return tuple(array for _, array in sorted(by_position.items()))


def _shared_shapes(nodes: list[ast.AST]) -> dict[str, tuple[int, ...]]:
    constants, declared = {}, []
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant() | ast.BinOp() as value):
                constants[name] = ast.unparse(value)
            case ast.Assign([ast.Name(name)], ast.Call() as call):
                if isinstance(shape := _shared_shape(call), ast.Tuple):
                    declared.append((name, list(map(ast.unparse, shape.elts))))
    return agreed((name, sides(texts, constants)) for name, texts in declared)


def _shared_shape(value: ast.expr | None) -> ast.expr | None:
    """The shape in `cuda.shared.array(shape, dtype)`, also where a slice or a view is taken of it."""
    match value:
        case ast.Call(ast.Attribute(ast.Attribute(attr="shared") | ast.Name("shared"), "array")):
            named = (keyword.value for keyword in value.keywords if keyword.arg == "shape")
            return value.args[0] if value.args else next(named, None)
        case ast.Call(inner) | ast.Attribute(inner) | ast.Subscript(inner):
            return _shared_shape(inner)
    return None

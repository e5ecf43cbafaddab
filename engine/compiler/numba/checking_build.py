"""Adds the markers of `core/ptx/markers.py` to the syntax tree of a Numba function."""

import ast
import copy
from typing import Any

from ...core.ptx.markers import IndexMarker, index_test, unset_value


def marked(function: ast.FunctionDef, namespace: dict[str, Any]) -> ast.FunctionDef | None:
    """A copy with markers, whose definitions are put in `namespace`. None if it needs none."""
    marking = _Marking(function, namespace)
    tree = marking.visit(copy.deepcopy(function))
    return ast.fix_missing_locations(tree) if marking.count else None


def _declares(node: ast.AST, space: str) -> str | None:
    """The name in `name = cuda.<space>.array(...)`."""
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(func)) if ast.unparse(func).endswith(f"{space}.array"):
            return name
    return None


class _Marking(ast.NodeTransformer):
    def __init__(self, function: ast.FunctionDef, namespace: dict[str, Any]) -> None:
        self.namespace, self.count = namespace, 0
        self.shared = {_declares(node, "shared") for node in ast.walk(function)}

    def _call(self, intrinsic: Any, *arguments: ast.expr, at: ast.AST) -> ast.Call:
        self.count += 1
        self.namespace[name := f".marker{len(self.namespace)}"] = intrinsic
        return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), at)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.AST]:
        self.generic_visit(node)
        if not (name := _declares(node, "local")):
            return node
        fill = self._call(_unsetter(name), ast.Name(name, ast.Load()), at=node)
        return [node, ast.copy_location(ast.Expr(fill), node)]

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        match node.value:
            case ast.Name(name):
                node.slice = self._tested(name, 0, node.slice)
            case ast.Subscript(ast.Name(name), first) if not isinstance(first, ast.Tuple | ast.Slice):
                node.slice = self._tested(name, 1, node.slice)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.args:
            case [ast.Name(name), ast.Tuple() as index, *_] if "atomic." in ast.unparse(node.func):
                node.args[1] = self._tested(name, 0, index)
        return node

    def _tested(self, name: str, first_axis: int, index: ast.expr) -> ast.expr:
        """An array's first index is left alone: it cannot be too large without leaving the array."""

        def one(axis: int, own: ast.expr) -> ast.expr:
            if not axis or isinstance(own, ast.Slice | ast.Starred):
                return own
            tester = _tester(IndexMarker(name, "shared" if name in self.shared else "global", axis))
            return self._call(tester, ast.Name(name, ast.Load()), own, at=own)

        if not isinstance(index, ast.Tuple):
            return one(first_axis, index)
        index.elts = [one(axis, each) for axis, each in enumerate(index.elts, first_axis)]
        return index


def _unsetter(name: str) -> Any:
    from llvmlite import ir
    from numba.cuda import cgutils, types
    from numba.cuda.extending import intrinsic

    def typed(typing_context: Any, array: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            if not isinstance(array.dtype, types.Integer | types.Float):
                return
            kind = ir.FunctionType(ir.IntType(64), [])
            bits = builder.asm(kind, unset_value(name, "$0"), "=l", [], side_effect=False)
            narrow = builder.trunc(bits, ir.IntType(array.dtype.bitwidth))
            value = builder.bitcast(narrow, context.get_data_type(array.dtype))
            cells = context.make_array(array)(context, builder, args[0])
            with cgutils.for_range(builder, cells.nitems) as loop:
                builder.store(value, builder.gep(cells.data, [loop.index]))

        return types.none(array), generate

    return intrinsic(typed)


def _tester(marker: IndexMarker) -> Any:
    from llvmlite import ir
    from numba.cuda import types
    from numba.cuda.extending import intrinsic

    def typed(typing_context: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if getattr(array, "ndim", 0) > marker.axis and isinstance(index, types.Integer):
                shape = context.make_array(array)(context, builder, args[0]).shape
                length = builder.extract_value(shape, marker.axis)
                wide = context.cast(builder, args[1], index, types.int64)
                # As in Python, a negative index counts from the end.
                from_end = builder.add(wide, length)
                inside = builder.icmp_unsigned("<", from_end, length)
                shown = builder.select(inside, from_end, wide)
                kind = ir.FunctionType(ir.VoidType(), [wide.type, length.type])
                builder.asm(kind, index_test(marker, "$0", "$1"), "l,l", [shown, length], side_effect=True)
            return args[1]

        return index(array, index), generate

    return intrinsic(typed)

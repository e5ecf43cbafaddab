"""Which of a Numba kernel's parameters are arrays, and of how many dimensions: told by how it uses them."""

import ast
import re
from dataclasses import dataclass

from ..python.script import defaults
from .device import Calls, DeviceCode

_ARRAY_ATTRIBUTES = {"size", "shape", "ndim", "dtype", "itemsize", "strides", "view", "reshape", "ravel", "T"}


@dataclass
class ShapeUse:
    used: bool = False
    ndim: int = 0
    x_axis: int = 0
    dtype: str | None = None
    """Where an atomic that it is given to takes only one."""
    atomic: bool = False


def uses(code: DeviceCode) -> dict[str, ShapeUse]:
    kernel = code.functions[-1].tree
    found = {name: ShapeUse() for name in defaults(kernel)}
    for name, use in found.items():
        _follow(code, kernel, name, use, set())
    return found


def _follow(
    code: DeviceCode, function: ast.FunctionDef, name: str, use: ShapeUse, seen: set[tuple[str, str]]
) -> None:
    if (function.name, name) in seen:
        return
    seen.add((function.name, name))
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    for node in [
        n for n in parents if isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load)
    ]:
        use.used = True
        parent, ndim = parents[node], 0
        above = parents.get(parent)
        match parent:
            case ast.Subscript() if parent.value is node:
                indices = _indices(parent.slice)
                if (
                    isinstance(above, ast.Subscript)
                    and above.value is parent
                    and not isinstance(parent.slice, ast.Slice)
                ):
                    indices = indices + _indices(above.slice) if len(indices) == 1 else indices
                ndim = len(indices)
                if ndim > max(use.ndim, 1):
                    by_x = [_follows_x(index, function, set()) for index in indices]
                    use.x_axis = by_x.index(True) if any(by_x) else 0
                if isinstance(above, ast.Assign) and ndim == 1 and not isinstance(parent.slice, ast.Slice):
                    row = ShapeUse()
                    for target in (t for t in above.targets if isinstance(t, ast.Name)):
                        _follow(code, function, target.id, row, seen)
                    ndim += row.ndim
            case ast.Attribute(attr="shape") if isinstance(above, ast.Subscript):
                axis = above.slice.value if isinstance(above.slice, ast.Constant) else 0
                ndim = min(axis, 2) + 1 if isinstance(axis, int) else 1
            case ast.Attribute(attr="shape") if isinstance(above, ast.Assign):
                ndim = len(_indices(above.targets[0]))
            case ast.Attribute(attr=attribute) if attribute in _ARRAY_ATTRIBUTES:
                ndim = 1
            case ast.For() | ast.Call(func=ast.Name(id="len" | "enumerate" | "zip")):
                ndim = 1
            case ast.Assign(targets=[ast.Name(id=alias)]):
                _follow(code, function, alias, use, seen)
            case ast.Call(func=callee, args=args) if node in args:
                called = code.names.get(callee.id) if isinstance(callee, ast.Name) else None
                text = getattr(called, "name", None) or ast.unparse(callee)
                if isinstance(called, Calls):
                    helper = next(f.tree for f in code.functions if f.tree.name == called.function)
                    for inner in list(defaults(helper))[args.index(node) :][:1]:
                        _follow(code, helper, inner, use, seen)
                elif args[0] is node and re.search(r"atomic\.|cuda\.ld|numba_intrinsics", text):
                    ndim = len(_indices(args[1])) if len(args) > 1 else 1
                    use.atomic |= "atomic." in text
                    use.dtype = "uint32" if text.endswith((".inc", ".dec", "arrive_last")) else use.dtype
                    use.dtype = "uint64" if text.endswith((".publish", ".peek")) else use.dtype
        use.ndim = max(use.ndim, ndim)


def _indices(index: ast.expr) -> list[ast.expr]:
    return index.elts if isinstance(index, ast.Tuple) else [index]


def _follows_x(index: ast.expr, function: ast.FunctionDef, seen: set[str]) -> bool:
    """Whether an index comes from `threadIdx.x`, `blockIdx.x` or the first value of `cuda.grid`."""
    for node in ast.walk(index):
        if isinstance(node, ast.Attribute) and node.attr == "x":
            return True
        if not isinstance(node, ast.Name) or node.id in seen:
            continue
        seen.add(node.id)
        for statement in ast.walk(function):
            if not isinstance(statement, ast.Assign | ast.For):
                continue
            target, value = (
                (statement.targets[0], statement.value) if isinstance(statement, ast.Assign)
                else (statement.target, statement.iter)
            )  # fmt: skip
            names = [getattr(each, "id", "") for each in _indices(target)]
            if node.id not in names:
                continue
            if isinstance(value, ast.Call) and ast.unparse(value.func).endswith("grid"):
                if names[0] == node.id:
                    return True
            elif _follows_x(
                _indices(value)[min(names.index(node.id), len(_indices(value)) - 1)], function, seen
            ):
                return True
    return False

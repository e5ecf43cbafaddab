"""For a kernel that is pasted with no launch: the strides that contiguous tensors would have.

In `x + row * stride + cols`, under the mask `cols < n`, x has rows of n values, and `stride` is n.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from ..host.site import PassedArray, Site
from ..host.terms import UNKNOWN, Term, apply, named
from ..python.script import defaults
from .device import constexprs
from .tensors import ONE, product
from .uses import Uses, called

_STRIDE = re.compile(r"(?i).*stride.*|s_\w+|ld[a-z]?")


def contiguous_site(kernel: ast.FunctionDef, use: Uses) -> Site | None:
    """None for a kernel that takes no strides. A tensor's outer strides are taken to be declared first."""
    addresses, parameters = _Addresses(kernel), list(defaults(kernel))
    values: dict[str, Term] = {}
    shapes = {}
    for pointer in (name for name in parameters if name in use.pointers):
        axes = addresses.axes(pointer)
        strides = sorted(axes.keys() - {""}, key=parameters.index)
        sides = [addresses.side(axes[stride]) for stride in (*strides, "") if stride in axes]
        values |= {stride: product(sides[axis + 1 :]) for axis, stride in enumerate(strides)}
        shapes[pointer] = sides
    if not values:
        return None
    values |= {name: side for name, side in addresses.sides.items() if name in parameters}
    data = max(shapes, key=lambda name: (name in use.read - use.indices, len(shapes[name])))
    fixed_names = {name for name, term in values.items() if name in constexprs(kernel) or term is ONE}
    return Site(
        line=0,
        grid=UNKNOWN,
        block=UNKNOWN,
        shared_bytes=UNKNOWN,
        scalars={name: term for name, term in values.items() if name not in fixed_names},
        arrays={data: PassedArray(apply("tuple", *shapes[data]), own_shape=True)},
        template={name: values[name] if name in fixed_names else "" for name in parameters},
    )


def _bare(node: ast.expr) -> ast.expr:
    """Without `[:, None]` and `.to(...)`."""
    match node:
        case ast.Subscript(inner) | ast.Call(ast.Attribute(inner, "to")):
            return _bare(inner)
    return node


class _Addresses:
    def __init__(self, kernel: ast.FunctionDef) -> None:
        self.parameters = set(defaults(kernel))
        self.values: dict[str, list[ast.expr]] = defaultdict(list)
        self.bounds: dict[str, str] = {}
        """By an index's text: the parameter that a mask or a loop keeps it below."""
        self.accessed: list[ast.expr] = []
        self.sides: dict[str, Term] = {}
        for node in ast.walk(kernel):
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), ast.Add(), value):
                    self.values[name].append(value)
                case ast.Compare(index, [ast.Lt()], [ast.Name(bound)]) if bound in self.parameters:
                    self.bounds[ast.unparse(_bare(index))] = bound
                case ast.For(index, ast.Call(_, [ast.Name(bound)] | [_, ast.Name(bound), *_])):
                    self.bounds |= {ast.unparse(index): bound} if bound in self.parameters else {}
                case ast.Call(_, [address, *_]) if called(node).startswith(("load", "store", "atomic_")):
                    self.accessed.append(address)

    def axes(self, pointer: str) -> dict[str, ast.expr]:
        """The index that each stride is multiplied by. A block of offsets with no stride is under ""."""
        axes: dict[str, ast.expr] = {}
        for address in self.accessed:
            terms = list(self._terms(address, set()))
            if any(getattr(index, "id", "") == pointer for _, index in terms):
                axes = {s: index for s, index in terms if s or self._tile(index) or self._bound(index)} | axes
        return axes

    def side(self, index: ast.expr) -> Term:
        name = self._bound(index) or self._tile(index) or f"the range of {ast.unparse(index)}"
        return self.sides.setdefault(name, named(name))

    def _terms(self, node: ast.expr, seen: set[str]) -> Iterator[tuple[str, ast.expr]]:
        """What an address adds up, each with its stride."""
        node = _bare(node)
        match node:
            case _ if ast.unparse(node) in self.bounds:
                pass
            case ast.BinOp(left, ast.Add(), right):
                yield from (*self._terms(left, seen), *self._terms(right, seen))
                return
            case ast.BinOp(left, ast.Mult(), right):
                for index, factor in ((left, right), (right, left)):
                    if (name := getattr(_bare(factor), "id", "")) in self.parameters and _STRIDE.fullmatch(
                        name
                    ):
                        yield name, _bare(index)
                        return
            case ast.Name(name) if name in self.values and name not in seen:
                seen.add(name)
                yield from (term for value in self.values[name] for term in self._terms(value, seen))
                if name not in self.parameters:
                    return
        yield "", node

    def _parts(self, index: ast.expr) -> list[ast.AST]:
        """The index and all that it is made of, the nearest first."""
        parts, seen = list(ast.walk(index)), set[str]()
        for part in parts:
            if isinstance(part, ast.Name) and part.id not in seen:
                seen.add(part.id)
                parts += (each for value in self.values.get(part.id, ()) for each in ast.walk(value))
        return parts

    def _bound(self, index: ast.expr) -> str:
        texts = (ast.unparse(part) for part in self._parts(index) if isinstance(part, ast.expr))
        return next((self.bounds[text] for text in texts if text in self.bounds), "")

    def _tile(self, index: ast.expr) -> str:
        ranges = (
            part for part in self._parts(index) if isinstance(part, ast.Call) and called(part) == "arange"
        )
        return next((ast.unparse(each.args[-1]) for each in ranges if each.args), "")

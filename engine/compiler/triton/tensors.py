"""The tensors that a script makes with PyTorch: their shapes, strides and types. Nothing is executed."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

from ..host.site import START
from ..host.terms import UNKNOWN, Term, Values, apply, fixed, named
from ..python.allowed import DTYPES
from ..python.constants import Ref
from ..python.host_arrays import Arrays, HostArray
from ..python.script import Spot, argument

ONE = fixed(1)
_TYPES = DTYPES | {"float": "float32", "long": "int64", "int": "int32", "short": "int16", "bool": "bool"}
_FILLS = {"zeros": 0, "ones": 1, "empty": None, "rand": None, "randn": None, "full": None, "randint": None}
_SAME = {"cuda", "cpu", "detach", "requires_grad_", "contiguous", "clone"}
_ELEMENTWISE = {"abs", "exp", "log", "sqrt", "relu", "sigmoid", "tanh", "softmax", "clamp", "round", "neg"}
_RANDOMISED = {"normal_", "uniform_", "random_"}
_LOOKS = {"stride", "numel", "dim", "ndim", "element_size", "device", "is_cuda", "is_contiguous"}
_SIDE_NAMES = {-1: "the last side", -2: "the number of rows"}


@dataclass(frozen=True)
class Tensor(HostArray):
    strides: tuple[Term, ...] = ()
    """Empty for a contiguous one."""
    stored: Term | None = None
    """For a transposed view: the shape in which its cells lie."""
    origin: str = ""
    """The name of the unknown tensor whose shape it has taken over, if any."""


def product(terms: Sequence[Term]) -> Term:
    return reduce(lambda a, b: apply("*", a, b), terms) if terms else ONE


def sides_of(shape: Term) -> tuple[Term, ...]:
    """Empty where the shape is not known side by side."""
    root = shape.root
    return sides_of(root.parts[0]) if root.op == "shape" else root.parts if root.op == "tuple" else ()


def strides_of(array: HostArray) -> tuple[Term, ...]:
    sides = sides_of(array.shape)
    return getattr(array, "strides", ()) or tuple(product(sides[axis + 1 :]) for axis in range(len(sides)))


class Tensors(Arrays):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.open_sides: dict[int, Term] = {}
        """Those of the unknown tensors, by their axis from the end."""
        self.asked_ranks: dict[str, int] = {}
        """For each unknown tensor, how many dimensions its sides are asked for. 0 if only its strides are."""
        self._sides_by_key: dict[tuple[object, int], Term] = {}

    def dtype(self, node: ast.expr | None, at: Spot) -> str | None:
        node, at = self.chosen(node, at) if node else (node, at)
        value = self.constants.known(node, *at)
        if isinstance(value, Ref) and value.name.startswith("torch."):
            return _TYPES.get(value.name.removeprefix("torch."))
        return super().dtype(node, at)

    def terms(self, nodes: Sequence[ast.expr], at: Spot) -> list[Term]:
        """With `*x.shape` spread out."""
        spread = (
            (self.term(getattr(n, "value", n) if isinstance(n, ast.Starred) else n, at), n) for n in nodes
        )
        return [
            each
            for term, node in spread
            for each in (sides_of(term) or [UNKNOWN] if isinstance(node, ast.Starred) else [term])
        ]

    def chosen(self, node: ast.expr, at: Spot) -> tuple[ast.expr, Spot]:
        """What `a if test else b` comes to. If the test cannot be told, an optional tensor is there."""
        written, there = at.follow(node)
        if not isinstance(written, ast.IfExp):
            return node, at
        arms = [self.chosen(arm, there) for arm in (written.body, written.orelse)]
        holds = Values()(self.term(written.test, there))
        return min(arms, key=lambda arm: _is_written_none(*arm)) if holds is None else arms[not holds]

    def is_none(self, node: ast.expr, at: Spot) -> bool:
        return _is_written_none(*self.chosen(node, at))

    @cached_property
    def _ranks(self) -> dict[tuple[object, str], int]:
        """The dimensions that each tensor needs for the sides, and for the strides, that are asked of it."""
        ranks: dict[tuple[object, str], int] = {}
        for node in ast.walk(self.script.tree):
            asked, rank = _rank_implied(node)
            if isinstance(asked, ast.Attribute) and isinstance(name := asked.value, ast.Name):
                binding = self.script.scope_at(name.lineno).find(name.id, name.lineno)
                key = (name.id, binding), "stride" if asked.attr == "stride" else "shape"
                ranks[key] = min(max(ranks.get(key, 0), rank), 6)
        return ranks

    def _name(self, name: str, at: Spot) -> HostArray:
        """A tensor of which nothing is known gets open sides, which all such tensors share."""
        binding = at.scope.find(name, at.line)
        if binding and isinstance(branch := self.script.left_block(binding, at.line), ast.If):
            before = Spot(at.scope, branch.lineno)
            is_taken = Values()(self.term(branch.test, before)) or self.is_none(ast.Name(name), before)
            array = (
                self.of(binding.value, binding.spot)
                if is_taken and isinstance(binding.value, ast.expr)
                else None
            )
            array = array or self._name(name, before)
        else:
            array = super()._name(name, at)
        if not array.open:
            return array
        rank, strided = (self._ranks.get(((name, binding), each), 0) for each in ("shape", "stride"))
        if strided == 1 and not rank:  # `stride(0)` alone is the step between rows, if there are rows
            strided = min(max(self._ranks.values()), 2)
        earlier = array if isinstance(array, Tensor) else Tensor(UNKNOWN, origin=name)
        axes = range(-max(rank, strided, len(sides_of(earlier.shape)), 1), 0)
        sides = (self.open_sides.setdefault(axis, named(f"{name}.shape[{axis}]")) for axis in axes)
        self.asked_ranks[earlier.origin] = max(self.asked_ranks.get(earlier.origin, 0), rank)
        return _view(array, shape=apply("tuple", *sides), origin=earlier.origin)

    def _after(self, array: HostArray, use: ast.Name, statement: ast.stmt | None, at: Spot) -> HostArray:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(owner, "zero_" | "fill_")) as call) if owner is use:
                return self._method(array, getattr(call.func, "attr", ""), call, at) or array
        looks = (n for n in ast.walk(statement or use) if isinstance(n, ast.Attribute) and n.attr in _LOOKS)
        return (
            array if any(each.value is use for each in looks) else super()._after(array, use, statement, at)
        )

    def _array(self, node: ast.expr | None, at: Spot) -> HostArray | None:
        match node:
            case ast.IfExp():
                return self.of(*self.chosen(node, at))
            case ast.Attribute(owner, "T" | "mT") if array := self.of(owner, at):
                return _transposed(array, -2, -1)
            case ast.UnaryOp(ast.USub(), operand) if (array := self.of(operand, at)) and not array.open:
                return _copy(array, fill=UNKNOWN)
            case ast.BinOp(left, _, right):  # as `0.5 * x - 10`
                arrays = [each for side in (left, right) if (each := self.of(side, at)) and not each.open]
                largest = max(arrays, key=lambda each: len(sides_of(each.shape)), default=None)
                return _copy(largest, fill=UNKNOWN) if isinstance(largest, Tensor) else None
        return super()._array(node, at)

    def _call(self, call: ast.Call, at: Spot) -> HostArray | None:
        function = self.constants.known(call.func, *at)
        if not (isinstance(function, Ref) and function.name.startswith("torch.")):
            return super()._call(call, at)
        name = function.name.rpartition(".")[2]
        kind = name.removesuffix("_like")
        if name in _FILLS:
            return self._new(name, call, at, "int64" if name == "randint" else "float32")
        is_range = name == "arange"
        source = self._made(name, call, at) if is_range else self.of(argument(call, 0, "input", "data"), at)
        if not source or kind not in {"arange", "tensor", "from_numpy", "Parameter", *_FILLS, *_ELEMENTWISE}:
            return None
        default = "float32" if name in ("arange", "tensor") and source.dtype == "float64" else source.dtype
        fill = (
            self._fill(kind, call, at) if kind in _FILLS else UNKNOWN if name in _ELEMENTWISE else source.fill
        )
        made = _copy(source, dtype=self._given_type(call, at, default), fill=fill, open=False)
        if not sides_of(made.shape) and (sides := Values()(made.shape)):
            is_listed = made.shape.root.op == "fixed"
            terms = [fixed(side) for side in sides] if is_listed else [apply("size", made.shape)]
            made = replace(made, shape=apply("tuple", *terms)) if len(terms) == len(sides) else made
        return made

    def _new(self, kind: str, call: ast.Call, at: Spot, dtype: str | None) -> Tensor | None:
        position = {"full": 0, "randint": len(call.args) - 1}.get(kind)
        listed = argument(call, None, "size") or argument(call, position)
        terms = self.terms([listed] if listed else call.args, at)
        if not terms:
            return None
        if len(terms) == 1 and terms[0].root.op == "tuple":
            terms = list(sides_of(terms[0])) or [ONE]
        elif len(terms) == 1 and terms[0].root.op not in ("number", "fixed") and Values()(terms[0]) is None:
            terms = terms if self._is_number(terms[0]) else [UNKNOWN]
        sides = (self._side(term, axis) for axis, term in enumerate(terms, -len(terms)))
        return Tensor(
            apply("tuple", *sides), self._given_type(call, at, dtype), self._fill(kind, call, at), True
        )

    def _is_number(self, term: Term) -> bool:
        """An unknown name may as well be a whole shape."""
        return (
            term.root.op != "name" or term.root in self.open_sides.values() or "shape" not in term.root.label
        )

    def _side(self, term: Term, axis: int) -> Term:
        """A number that is written as the same side of several tensors is one size, which can be changed."""
        if term.op != "number":
            return term
        return self._sides_by_key.setdefault((term.label, axis), named(_SIDE_NAMES.get(axis, "a side"), term))

    def _fill(self, kind: str, call: ast.Call, at: Spot) -> Term:
        value = self.term(argument(call, 1, "fill_value"), at) if kind == "full" else fixed(_FILLS[kind])
        return apply("spaced", value)

    def _given_type(self, call: ast.Call, at: Spot, default: str | None) -> str | None:
        given = argument(call, None, "dtype")
        return self.dtype(given, at) if given and not self.is_none(given, at) else default

    def _method(self, array: HostArray, name: str, call: ast.Call, at: Spot) -> HostArray | None:
        if name.removeprefix("new_") in _FILLS:
            return self._new(name.removeprefix("new_"), call, at, array.dtype)
        if name in ("clone", "contiguous") and (name == "clone" or _is_transposed(array)):
            return _copy(array) if name == "clone" else _copy(array, strides=(), stored=None)
        if name in _SAME:
            return array
        if name in _ELEMENTWISE | _RANDOMISED:
            return _copy(array, fill=UNKNOWN)
        if name in _TYPES or name in ("to", "type"):
            types = (self.dtype(each, at) for each in (*call.args, argument(call, None, "dtype")) if each)
            dtype = _TYPES.get(name) or next(filter(None, types), array.dtype)
            return array if dtype == array.dtype else _copy(array, dtype=dtype)
        terms = self.terms(call.args, at)
        match name, [Values()(term) for term in terms]:
            case "zero_" | "fill_", _:
                return replace(array, fill=apply("spaced", terms[0] if terms else START))
            case "t", _:
                return _transposed(array, -2, -1)
            case "transpose", [int(one), int(other)]:
                return _transposed(array, one, other)
            case "flatten" | "ravel", []:
                return _reshaped(array, [fixed(-1)])
            case "view" | "reshape", _:
                return _reshaped(array, (sides_of(terms[0]) if len(terms) == 1 else ()) or terms)
        return None if isinstance(array, Tensor) else super()._method(array, name, call, at)


def _is_written_none(node: ast.expr, at: Spot) -> bool:
    written = at.follow(node)[0]
    return isinstance(written, ast.Constant) and written.value is None


def _view(array: HostArray, **changes: Any) -> Tensor:
    return Tensor(**vars(array) | changes)


def _copy(array: HostArray, **changes: Any) -> Tensor:
    return _view(array, memory=object(), offset=START, on_device=True, **changes)


def _is_transposed(array: HostArray) -> bool:
    return isinstance(array, Tensor) and bool(array.strides)


def _transposed(array: HostArray, one: int, other: int) -> Tensor:
    sides, strides = list(sides_of(array.shape)), list(strides_of(array))
    for each in (sides, strides):
        each[one], each[other] = each[other], each[one]
    stored = getattr(array, "stored", None) or array.shape
    return _view(array, shape=apply("tuple", *sides), strides=tuple(strides), stored=stored)


def _reshaped(array: HostArray, sides: Sequence[Term]) -> Tensor:
    """Sides that are kept cancel, so that `x.view(-1, x.shape[-1])` has the very rows of x."""
    left, divisors = list(sides_of(array.shape)) or [apply("size", array.shape)], []
    for side in (side for side in sides if Values()(side) != -1):
        same = next((each for each in left if each.root is side.root), None)
        if same:
            left.remove(same)
        else:
            divisors.append(side)
    rest = apply("//", product(left), product(divisors)) if divisors else product(left)
    shape = apply("tuple", *(rest if Values()(side) == -1 else side for side in sides))
    if _is_transposed(array):
        return _copy(array, shape=shape, strides=(), stored=None, open=False)
    return _view(array, shape=shape, open=False)


def _rank_implied(node: ast.AST) -> tuple[ast.expr | None, int]:
    """What this asks of a tensor, such as `x.shape`, and the fewest dimensions for which that makes sense."""
    match node:
        case ast.Assign([ast.Tuple(names)], ast.Call(ast.Attribute(attr="size" | "stride") as asked, [])):
            return asked, len(names)
        case ast.Assign([ast.Tuple(names)], ast.Attribute(attr="shape") as asked):
            return asked, len(names)
        case (
            ast.Compare(ast.Attribute(attr="ndim") as asked, [_], [ast.Constant(int(rank))])
            | ast.Compare(ast.Call(ast.Attribute(attr="dim") as asked), [_], [ast.Constant(int(rank))])
            | ast.Compare(
                ast.Call(ast.Name("len"), [ast.Attribute(attr="shape") as asked]),
                [_],
                [ast.Constant(int(rank))],
            )
        ):
            return asked, rank
        case ast.Subscript(ast.Attribute(attr="shape") as asked, index) | ast.Call(
            ast.Attribute(attr="size" | "stride") as asked, [index]
        ):
            axis = getattr(index, "value", None)
            return asked, axis + 1 if isinstance(axis, int) else 2
        case ast.Assign([ast.Name()], ast.Attribute(attr="shape") as asked):
            return asked, 2
        case ast.Call(ast.Attribute(attr="view" | "reshape") as asked, [ast.UnaryOp(), _, *others]):
            return asked, 2 + len(others)
        case ast.Attribute(attr="numel" | "nelement" | "shape" | "size"):
            return node, 1
    return None, 0

"""The numbers of a Triton script's host code, as terms: what it asks of tensors, and Triton's own helpers."""

import ast
import re
from collections.abc import Collection
from functools import partial, reduce

from ...core.number_types import NAMED
from ..host.terms import ITEMSIZE, UNKNOWN, Term, Values, apply, fixed
from ..python.host import HostScript
from ..python.script import Script, Spot
from .tensors import ONE, Tensors, product, sides_of, strides_of


class TorchScript(HostScript):
    def __init__(self, script: Script, device_functions: Collection[ast.FunctionDef]) -> None:
        super().__init__(script, device_functions)
        self.arrays: Tensors = Tensors(script, self.term, device_functions)

    def _term(self, node: ast.expr, at: Spot) -> Term:
        match node:
            case ast.Subscript(owner, index) if sides := sides_of(self.term(owner, at)):
                if isinstance(index, ast.Slice):
                    start, stop = (Values()(self.term(end, at)) for end in (index.lower, index.upper))
                    return apply("tuple", *sides[start:stop])
                return sides[Values()(self.term(index, at))]
            case ast.Tuple(items) | ast.List(items):
                return apply("tuple", *self.arrays.terms(items, at))
            case ast.Attribute(owner, "ndim") if array := self.arrays.of(owner, at):
                return fixed(len(sides_of(array.shape)) or None)
            case ast.UnaryOp(ast.Not(), operand):
                return apply("!", self.term(operand, at))
            case ast.BoolOp(op, operands):
                sign = "&&" if isinstance(op, ast.And) else "||"
                return reduce(partial(apply, sign), (self.term(each, at) for each in operands))
            case ast.Compare(ast.Attribute(attr="dtype") as left, [ast.Eq() | ast.NotEq() as op], [right]):
                one, other = self.arrays.dtype(left, at), self.arrays.dtype(right, at)
                return (
                    Term("fixed", label=(one == other) == isinstance(op, ast.Eq))
                    if one and other
                    else UNKNOWN
                )
            case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
                return Term("fixed", label=self.arrays.is_none(left, at) == isinstance(op, ast.Is))
        return super()._term(node, at)

    def _call(self, call: ast.Call, at: Spot) -> Term | None:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        function = self.constants.known(call.func, *at)
        if re.fullmatch(r"_?next_pow(er)?_?(of_)?(2|two)", name):
            return apply("next power of 2", self.term(call.args[0], at))
        if isinstance(function, ast.FunctionDef):
            return super()._call(call, at) or self._returned(function, call)
        terms = self.arrays.terms(call.args, at)
        match name, terms:
            case "cdiv", [count, tile]:
                return apply("//", apply("-", apply("+", count, tile), ONE), tile)
            case "constexpr" | "tuple" | "list", [value]:
                return value
            case "len", [value] if sides_of(value):
                return fixed(len(sides_of(value)))
        asked = (
            self._asked(call.func.value, name, terms, at) if isinstance(call.func, ast.Attribute) else None
        )
        return asked or super()._call(call, at)

    def _returned(self, function: ast.FunctionDef, call: ast.Call) -> Term | None:
        """Of a helper with branches, such as one that chooses the block. Its parameters are this call's."""
        returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
        if self.script.caller_of.get(function) is not call or returns != function.body[-1:]:
            return None
        return self.term(returns[0].value, Spot(self.script.bodies[function], returns[0].lineno + 0.5))

    def _asked(self, owner: ast.expr, name: str, terms: list[Term], at: Spot) -> Term | None:
        if name not in ("size", "stride", "numel", "nelement", "dim", "element_size"):
            return None
        if not (array := self.arrays.of(owner, at)):
            return None
        sides = strides_of(array) if name == "stride" else sides_of(array.shape)
        if name == "element_size":
            return fixed(NAMED[array.dtype].size) if array.dtype else apply("or else", ITEMSIZE, fixed(4))
        if name in ("numel", "nelement"):
            return product(sides) if sides else apply("size", array.shape)
        if name == "dim":
            return fixed(len(sides) or None)
        return sides[Values()(terms[0])] if terms else apply("tuple", *sides)

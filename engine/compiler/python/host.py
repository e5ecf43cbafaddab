"""The numbers of a Python script's host code, as terms. Nothing is executed."""

import ast
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.number_types import NAMED
from ..constant_arithmetic import known
from ..host.terms import FUNCTIONS, ITEMSIZE, MOST_STEPS, UNKNOWN, Term, apply, fixed, literal, named
from .constants import SIGNS, Constants, Ref, dtype_of
from .host_arrays import Arrays
from .script import Binding, Script, Spot, argument


class HostScript:
    def __init__(self, script: Script, device_functions: Collection[ast.FunctionDef] = ()) -> None:
        self.script, self.constants = script, Constants()
        self.arrays = Arrays(script, self.term, device_functions)
        self._steps = 0
        self._variables: dict[tuple[str, Binding], Term] = {}

    def term(self, node: ast.expr | None, at: Spot) -> Term:
        self._steps += 1
        return (node and self._steps < MOST_STEPS and known(self._term, node, at)) or UNKNOWN

    def scalar_type(self, node: ast.expr, at: Spot) -> str | None:
        """The type that `np.int32(n)` gives a number. None for Python's own numbers."""
        node, at = at.follow(node)
        made = self.constants.known(node.func, *at) if isinstance(node, ast.Call) else None
        return dtype_of(made) if isinstance(made, Ref) and not made.name.startswith("builtins") else None

    def _term(self, node: ast.expr, at: Spot) -> Term:
        def term(child: ast.expr) -> Term:
            return self.term(child, at)

        match node:
            case ast.Name(id=name):
                return self._name(name, at)
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return apply("tuple", *map(term, items))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return apply("-", fixed(0), term(operand))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return apply(SIGNS[type(op)], term(left), term(right))
            case ast.IfExp(test, body, orelse):
                return apply("if", term(test), term(body), term(orelse))
            case ast.Attribute(owner, name) if asked := self._attribute(owner, name, at):
                return asked
            case ast.Subscript(value=owner, slice=index) if not isinstance(index, ast.Slice | ast.Tuple):
                position = self.constants.known(index, *at)
                return apply("item", term(owner), fixed(position))
            case ast.Call() if called := self._call(node, at):
                return called
        value = self.constants.known(node, *at)
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, int | float | tuple):
            return UNKNOWN
        names = tuple(term(each) for each in ast.walk(node) if isinstance(each, ast.Name))
        return Term("as written", names, value) if names else literal(value)

    def _name(self, name: str, at: Spot) -> Term:
        binding = at.scope.find(name, at.line) or Binding(0, self.script.module, None)
        match self.script.left_block(binding, at.line):
            case ast.If(test=test, lineno=line):
                before = Spot(at.scope, line)
                return apply(
                    "if", self.term(test, before), self._variable(name, binding), self._name(name, before)
                )
            case None:
                return self._variable(name, binding)
        return self._variable(name, replace(binding, value=None))

    def _variable(self, name: str, binding: Binding) -> Term:
        if (name, binding) not in self._variables:
            self._variables[name, binding] = named(name)  # in case it is defined by itself
            if isinstance(binding.value, ast.expr):
                self._variables[name, binding] = named(name, self.term(binding.value, binding.spot))
            elif binding.value:
                value = self.constants.known(ast.Name(name), binding.scope)
                if isinstance(value, int | float):
                    self._variables[name, binding] = literal(value)
        return self._variables[name, binding]

    def _attribute(self, owner: ast.expr, name: str, at: Spot) -> Term | None:
        match at.follow(owner)[0]:
            case ast.Call(func=ast.Attribute(attr="parse_args")):
                return self._options.get(name)
        if name == "itemsize":
            dtype = self.arrays.dtype(owner, at) or ((array := self.arrays.of(owner, at)) and array.dtype)
            return fixed(NAMED[dtype].size) if dtype else ITEMSIZE
        if name not in ("shape", "size", "nbytes") or not (array := self.arrays.of(owner, at)):
            return None
        if name == "nbytes":
            itemsize = fixed(NAMED[array.dtype].size) if array.dtype else ITEMSIZE
            return apply("*", apply("size", array.shape), itemsize)
        return array.shape if name == "shape" else apply("size", array.shape)

    @cached_property
    def _options(self) -> dict[str, Term]:
        """The defaults of argparse's options: a script is read as if it were started with no arguments."""
        options = {}
        for call, scope in self.script.calls:
            if getattr(call.func, "attr", "") == "add_argument":
                flags = [
                    str(getattr(each, "value", "")) for each in (argument(call, None, "dest"), *call.args)
                ]
                longest = flags[0] or max(flags, key=lambda flag: flag.startswith("--") + bool(flag))
                name = longest.lstrip("-").replace("-", "_")
                options[name] = named(
                    name, self.term(argument(call, None, "default"), Spot(scope, call.lineno))
                )
        return options

    def _call(self, call: ast.Call, at: Spot) -> Term | None:
        function = self.constants.known(call.func, *at)
        if isinstance(function, ast.FunctionDef):
            result = self.script.result_of(function, call, at)
            return result and self.term(*result)
        if not isinstance(function, Ref):
            return None
        name, terms = function.name.rpartition(".")[2], [self.term(each, at) for each in call.args]
        if name == "len":
            if ast.unparse(call.args[0]) == "sys.argv":
                return fixed(1)
            array = self.arrays.of(call.args[0], at)
            return apply("item", array.shape, fixed(0)) if array else None
        if name == "prod":
            return apply("size", terms[0])
        if name in FUNCTIONS:
            return apply(name, *terms)
        if dtype := dtype_of(function):
            return apply("float" if NAMED[dtype].is_float else "int", *terms)
        return None

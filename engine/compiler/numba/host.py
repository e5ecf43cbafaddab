"""Reads `kernel[grid, block, stream, bytes](...)` and what the script did before it. Nothing is executed."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.number_types import NAMED
from ..constant_arithmetic import known
from ..host.launch import Site
from ..host.terms import FUNCTIONS, ITEMSIZE, MOST_STEPS, UNKNOWN, Term, Values, apply, fixed, literal, named
from ..outline import Fill
from .constants import COPIES, RANDOM, SHAPED, SIGNS, Constants, HostArray, Ref, dtype_of
from .device import Reader
from .script import Binding, Scope, defaults

_ONLY_LOOKS = {
    "size",
    "shape",
    "dtype",
    "nbytes",
    "itemsize",
    "astype",
    "reshape",
    "copy",
    "sum",
    "max",
    "min",
}


def launches(reader: Reader, kernel: ast.FunctionDef) -> Iterator[Site]:
    host = _Host(reader)
    for call, scope in reader.script.calls:
        launch, at = call.func, call.lineno
        if isinstance(launch, ast.Name) and (binding := scope.find(launch.id, at)):  # launch = kernel[4, 64]
            launch = binding.value if isinstance(binding.value, ast.Subscript) else launch
        match launch:
            case ast.Subscript(value=launched, slice=ast.Tuple(elts=sizes)):
                if reader.value(launched, scope, at) is kernel:
                    yield host.site(sizes, dict(zip(defaults(kernel), call.args, strict=False)), scope, at)


class _Host:
    """An array's term has its shape for a value."""

    def __init__(self, reader: Reader) -> None:
        self.script, self.constants = reader.script, Constants()
        self.steps = 0
        self.device_functions = reader.marks
        self.variables: dict[tuple[str, Binding], Term] = {}

    def site(self, sizes: list[ast.expr], arguments: dict[str, ast.expr], scope: Scope, line: int) -> Site:
        grid, block, _, shared = [*(self.term(size, scope, line) for size in sizes), *[literal(0)] * 4][:4]
        terms = {name: self.term(node, scope, line) for name, node in arguments.items()}
        arrays = {name: self.constants.known(node, scope, line) for name, node in arguments.items()}
        dtypes = {n: str(a.dtype) for n, a in arrays.items() if isinstance(a, HostArray | np.ndarray)}
        return Site(
            line,
            grid,
            block,
            shared,
            scalars=terms,
            fills={name: literal(known(self._fill, node, scope, line)) for name, node in arguments.items()},
            shapes={
                name: term for name, term in terms.items() if not isinstance(Values()(term), int | float)
            },
            dtypes={name: dtype for name, dtype in dtypes.items() if dtype in NAMED},
        )

    def term(self, node: ast.expr, scope: Scope, line: float) -> Term:
        self.steps += 1
        return (self.steps < MOST_STEPS and known(self._term, node, scope, line)) or UNKNOWN

    def _term(self, node: ast.expr, scope: Scope, line: float) -> Term:
        def term(child: ast.expr) -> Term:
            return self.term(child, scope, line)

        match node:
            case ast.Name(id=name) if binding := scope.find(name, line):
                unsure = any(first < binding.line <= last < line for first, last in self._uncertain)
                return self._variable(name, replace(binding, value=None) if unsure else binding)
            case ast.Name(id=name):
                return self._variable(name, Binding(0, self.script.module, None))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return apply("tuple", *map(term, items))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return apply("-", fixed(0), term(operand))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                sides = term(left), term(right)
                return next(
                    (side for side in sides if side.root.op == "shape"), apply(SIGNS[type(op)], *sides)
                )
            case ast.IfExp(test, body, orelse):
                return apply("if", term(test), term(body), term(orelse))
            case ast.Attribute(value=array, attr="shape" | "size" as asked):
                return term(array) if asked == "shape" else apply("size", term(array))
            case ast.Attribute(attr="itemsize"):
                size = self.constants.known(node, scope, line)
                return fixed(size) if size else ITEMSIZE
            case ast.Subscript(value=owner, slice=ast.Constant(value=int(index))):
                return apply("item", term(owner), fixed(index))
            case ast.Call() if (called := self._call(node, scope, line)) is not None:
                return called
        value = self.constants.known(node, scope, line)
        value = value.item() if isinstance(value, np.generic) else getattr(value, "shape", value)
        if not isinstance(value, int | float | tuple):
            return UNKNOWN
        names = tuple(term(each) for each in ast.walk(node) if isinstance(each, ast.Name))
        return Term("as written", names, value) if names else literal(value)

    def _variable(self, name: str, binding: Binding) -> Term:
        if (name, binding) not in self.variables:
            self.variables[name, binding] = named(name)  # in case it is defined by itself
            if isinstance(binding.value, ast.expr):
                self.variables[name, binding] = named(
                    name, self.term(binding.value, binding.scope, binding.at)
                )
            elif binding.value and isinstance(
                value := self.constants.known(ast.Name(name), binding.scope), int | float
            ):
                self.variables[name, binding] = literal(value)
        return self.variables[name, binding]

    def _call(self, call: ast.Call, scope: Scope, line: float) -> Term | None:
        terms = [self.term(argument, scope, line) for argument in call.args]
        sized = [self.term(k.value, scope, line) for k in call.keywords if k.arg in ("shape", "size")]
        function, name = self._function(call, scope, line)
        if isinstance(function, ast.FunctionDef):
            *before, last = function.body
            if not (
                isinstance(last, ast.Return) and last.value and all(isinstance(s, ast.Expr) for s in before)
            ):
                return None
            passed = zip(defaults(function), call.args, strict=False)
            inner = Scope(
                self.script.functions[function], {p: [Binding(0, scope, a, line)] for p, a in passed}
            )
            return self.term(last.value, inner, last.lineno)
        if source := self._copied(call, scope, line):
            whole = terms[0] if len(terms) == 1 else apply("tuple", *terms)
            if name == "reshape":
                return apply("shape", whole)
            return None if isinstance(source, ast.List | ast.Tuple) else self.term(source, scope, line)
        if not isinstance(function, Ref):
            return None
        if name == "len":
            return apply("item", terms[0], fixed(0))
        if name in FUNCTIONS or dtype_of(function):
            return apply(name if name in FUNCTIONS else "float" if "float" in name else "int", *terms)
        if name == "arange" and len(terms) > 1:
            return apply("shape", apply("-", terms[1], terms[0])) if len(terms) == 2 else None
        if name in ("rand", "randn"):
            return apply("shape", terms[0] if len(terms) == 1 else apply("tuple", *terms))
        if name in SHAPED | RANDOM:
            return apply("shape", [*sized, *terms[2 * (name in RANDOM) :]][0])
        return None

    def _function(self, call: ast.Call, scope: Scope, line: float) -> tuple[object, str]:
        function = self.constants.known(call.func, scope, line)
        name = function.name if isinstance(function, Ref) else getattr(call.func, "attr", "")
        return function, name.rpartition(".")[2]

    def _copied(self, call: ast.Call, scope: Scope, line: float) -> ast.expr | None:
        """The array of which this call makes a copy, or one of the same size."""
        function, name = self._function(call, scope, line)
        if isinstance(function, Ref):
            return call.args[0] if name in COPIES else None
        return (
            call.func.value
            if isinstance(call.func, ast.Attribute) and name in ("astype", "reshape", "copy")
            else None
        )

    def _fill(self, node: ast.expr, scope: Scope, line: float) -> Fill | None:
        if isinstance(node, ast.Name):
            binding = scope.find(node.id, line)
            if not binding or not isinstance(binding.value, ast.expr):
                return None
            touched = any(name == node.id and binding.line < at < line for name, at in self._touches)
            return None if touched else self._fill(binding.value, binding.scope, binding.at)
        if not isinstance(node, ast.Call):
            return None
        name = self._function(node, scope, line)[1]
        values = [np.asarray(self.constants.known(each, scope, line)).tolist() for each in node.args]
        if name.startswith(("zeros", "ones")):
            return Fill(int(name.startswith("ones")))
        if name == "full" or name in COPIES and isinstance(node.args[0], ast.List) and len(values[0]) == 1:
            return Fill(0 + (values[1] if name == "full" else values[0][0]))
        if name == "arange":
            steps = [each for each in values if not isinstance(each, Ref)]
            return Fill(0 + steps[0], 0 + [*steps, 1][2]) if len(steps) > 1 else Fill(0, 1)
        source = None if name.endswith("_like") else self._copied(node, scope, line)
        return self._fill(source, scope, line) if source else None

    @cached_property
    def _uncertain(self) -> list[tuple[int, int]]:
        """The lines of each block that may run any number of times: what it sets is unknown after it."""
        return [
            (node.lineno, node.end_lineno or 0)
            for node in ast.walk(self.script.tree)
            if isinstance(node, ast.For | ast.While) or (isinstance(node, ast.If) and not node.orelse)
        ]

    @cached_property
    def _touches(self) -> list[tuple[str, int]]:
        """Where a name is used in a way that could change an array."""
        harmless: set[ast.AST] = set()
        for node in ast.walk(self.script.tree):
            if isinstance(node, ast.Attribute) and node.attr in _ONLY_LOOKS:
                harmless.add(node.value)
            elif isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in COPIES | {
                "len",
                "print",
                "sum",
            }:
                harmless.update(node.args)
        names = (node for node in ast.walk(self.script.tree) if isinstance(node, ast.Name))
        kernels = [(f.lineno, f.end_lineno or 0) for f in self.device_functions]
        return [
            (n.id, n.lineno)
            for n in names
            if n not in harmless and not any(a <= n.lineno <= b for a, b in kernels)
        ]

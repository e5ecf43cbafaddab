"""The arrays that a Python script makes with NumPy, CuPy, Numba and PyCUDA. Nothing is executed."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...core.number_types import NAMED
from ..constant_arithmetic import Unknown, known
from ..host.site import START
from ..host.terms import LONGEST_LIST, MOST_STEPS, UNKNOWN, Term, Values, apply, fixed, named
from ..outline import Fill
from .constants import Constants, Ref, dtype_of
from .script import Binding, Script, Spot, argument

_LIBRARIES = ("numpy", "cupy", "numba", "pycuda")
_SHAPED = re.compile(
    r"(?:pagelocked_|managed_)?(zeros|ones|empty|full|GPUArray|(?:device|pinned|managed|mapped)_array)"
)
_COPIES = {
    "array",
    "asarray",
    "ascontiguousarray",
    "copy",
    "asnumpy",
    "to_device",
    "to_gpu",
    "In",
    "Out",
    "InOut",
}
_RANDOM = {
    **dict.fromkeys(("random", "random_sample", "standard_normal"), (0, "float64")),
    **dict.fromkeys(("uniform", "normal"), (2, "float64")),
    **dict.fromkeys(("randint", "integers"), (2, "int64")),
    "permutation": (0, "int64"),
}
"""The position of the size among each one's arguments, and the type that it makes by default."""
_LOOKS = {
    "size",
    "shape",
    "dtype",
    "nbytes",
    "itemsize",
    "astype",
    "copy",
    "get",
    "sum",
    "max",
    "min",
    "mean",
}
_READERS = re.compile(r"len|print|sum|m(ax|in)|mean|dot|matmul|allclose|\w+_like")


@dataclass(frozen=True)
class HostArray:
    shape: Term
    """Its value is a tuple."""
    dtype: str | None = None
    fill: Term = UNKNOWN
    on_device: bool = False
    memory: object = field(default_factory=object)
    """The same for an array and its views."""
    offset: Term = START
    untyped: bool = False
    """For the bytes of PyCUDA's `mem_alloc`."""
    open: bool = False
    """For a name of which nothing is known, not even that it is an array."""


class Arrays:
    def __init__(
        self,
        script: Script,
        term: Callable[[ast.expr | None, Spot], Term],
        device_functions: Collection[ast.FunctionDef],
    ) -> None:
        self.script, self.term, self.constants = script, term, Constants()
        self.device_functions = device_functions
        self._steps = 0
        self._variables: dict[tuple[str, Binding], HostArray] = {}

    def of(self, node: ast.expr | None, at: Spot) -> HostArray | None:
        self._steps += 1
        return known(self._array, node, at) if self._steps < MOST_STEPS else None

    def dtype(self, node: ast.expr | None, at: Spot) -> str | None:
        """The type that `np.float32`, `"float32"` or `x.dtype` names."""
        match node and at.follow(node):
            case ast.Attribute(owner, "dtype"), Spot() as there if array := self.of(owner, there):
                return array.dtype
        return dtype_of(self.constants.known(node, *at))

    def _array(self, node: ast.expr | None, at: Spot) -> HostArray | None:
        match node:
            case ast.Name(id=name):
                return self._name(name, at)
            case ast.Attribute(value=owner, attr="data" | "ptr" | "gpudata"):
                return self.of(owner, at)
            case ast.BinOp():
                return self._arithmetic(node, at)
            case ast.Subscript(owner, ast.Slice(lower, upper, None)) if array := self.of(owner, at):
                return self._slice(array, lower, upper, at)
            case ast.List() | ast.Tuple() | ast.ListComp():
                return self._listed(node, at)
            case ast.Call():
                return self._call(node, at)
        return None

    def _name(self, name: str, at: Spot) -> HostArray:
        binding = at.scope.find(name, at.line) or Binding(0, self.script.module, None)
        if self.script.left_block(binding, at.line):
            binding = replace(binding, value=None)
        if (name, binding) not in self._variables:
            self._variables[name, binding] = HostArray(named(name), open=True)
            if isinstance(binding.value, ast.expr) and (made := self.of(binding.value, binding.spot)):
                self._variables[name, binding] = replace(made, shape=named(name, made.shape))
        array = self._variables[name, binding]
        for use, statement in self._changes.get(name, ()):
            if binding.line <= use.lineno < at.line and use not in ast.walk(_expression(binding)):
                sure = not self.script.left_block(Binding(use.lineno, at.scope, None), at.line)
                there = Spot(at.scope, use.lineno)
                array = self._after(array, use, statement if sure else None, there)
        return array

    def _after(self, array: HostArray, use: ast.Name, statement: ast.stmt | None, at: Spot) -> HostArray:
        """The array after a statement that may change it."""
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(owner, "fill"), [value])) if owner is use:
                return self._filled(array, apply("spaced", self.term(value, at)))
            case ast.Assign([ast.Subscript(owner, ast.Slice(None, None, None))], value) if owner is use:
                return self._filled(array, apply("spaced", self.term(value, at)))
            case ast.Expr(ast.Call(ast.Attribute(owner, "set" | "copy_to_device"), [source])) if owner is use:
                return self._copied_into(array, self.of(source, at))
            case ast.Expr(ast.Call(called, [target, source, *_])) if target is use:
                if ast.unparse(called).endswith("memcpy_htod"):
                    return self._copied_into(array, self.of(source, at))
                if re.search(r"memset_d\d+$", ast.unparse(called)):
                    return replace(array, fill=apply("if zero", apply("spaced", self.term(source, at))))
        return replace(array, fill=UNKNOWN)

    def _copied_into(self, array: HostArray, source: HostArray | None) -> HostArray:
        if not source or not source.dtype:
            return replace(array, fill=UNKNOWN)
        if not array.untyped:
            return replace(array, fill=source.fill)
        cells = apply("c/", apply("size", array.shape), fixed(NAMED[source.dtype].size))
        whole = apply("==", cells, apply("size", source.shape))
        shape = apply("if", whole, source.shape, apply("shape", cells))
        fill = apply("if", whole, source.fill, UNKNOWN)
        return replace(array, shape=shape, dtype=source.dtype, fill=fill, untyped=False)

    def _filled(self, array: HostArray, fill: Term) -> HostArray:
        whole = array.dtype and not NAMED[array.dtype].is_float
        return replace(array, fill=apply("truncated", fill) if whole else fill)

    @cached_property
    def _changes(self) -> dict[str, list[tuple[ast.Name, ast.stmt]]]:
        """Where each name is used in a way that could change an array, in the order of the source."""
        changes: dict[str, list[tuple[ast.Name, ast.stmt]]] = {}
        for statement in self._host_statements(self.script.tree):
            parts = [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr)]
            nodes = [node for part in parts for node in ast.walk(part)]
            harmless = {each for node in nodes for each in _only_read(node)}
            for node in nodes:
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node not in harmless:
                    changes.setdefault(node.id, []).append((node, statement))
        return changes

    def _host_statements(self, parent: ast.AST) -> Iterator[ast.stmt]:
        for child in ast.iter_child_nodes(parent):
            if not isinstance(child, ast.expr) and child not in self.device_functions:
                if isinstance(child, ast.stmt):
                    yield child
                yield from self._host_statements(child)

    def _listed(self, node: ast.expr, at: Spot) -> HostArray:
        value = self.constants.known(node, *at)
        if not isinstance(value, tuple) or not 0 < _leaves(value, LONGEST_LIST) <= LONGEST_LIST:
            raise Unknown
        made = np.array(value)
        if made.dtype.name not in NAMED:
            raise Unknown
        fill = Term("fixed", label=Fill.listing(made.ravel().tolist()))
        return HostArray(Term("fixed", label=made.shape), made.dtype.name, fill)

    def _slice(self, array: HostArray, lower: ast.expr | None, upper: ast.expr | None, at: Spot) -> HostArray:
        start = self.term(lower, at) if lower else START
        stop = self.term(upper, at) if upper else apply("item", array.shape, fixed(0))
        row = apply("c/", apply("size", array.shape), apply("item", array.shape, fixed(0)))
        first = apply("*", start, row)
        shape, fill = apply("sliced", array.shape, start, stop), apply("from", array.fill, first)
        return replace(array, shape=shape, fill=fill, offset=apply("+", array.offset, first), open=False)

    def _arithmetic(self, node: ast.BinOp, at: Spot) -> HostArray | None:
        sides = [self.of(side, at) for side in (node.left, node.right)]
        arrays = [side for side in sides if side and not side.open]
        if isinstance(node.left, ast.List) and isinstance(node.op, ast.Mult) and sides[0]:  # [0] * n
            count = apply("*", apply("size", sides[0].shape), self.term(node.right, at))
            return HostArray(apply("shape", count), sides[0].dtype, apply("if constant", sides[0].fill))
        is_list = any(isinstance(side, ast.List | ast.Tuple) for side in (node.left, node.right))
        if not arrays or is_list or not isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div | ast.Mod):
            return None
        array, fill = arrays[0], UNKNOWN
        if len(arrays) == 2:
            shape, other = apply("broadcast", array.shape, arrays[1].shape), arrays[1].dtype
        else:
            operand = node.right if array is sides[0] else node.left
            number = self.term(operand, at)
            shape, other = array.shape, self.constants.known(operand, *at)
            if not isinstance(other, int | float | np.number):
                return None
            factor, addend = {ast.Mult: (number, START), ast.Add: (fixed(1), number)}.get(
                type(node.op), (UNKNOWN, UNKNOWN)
            )
            fill = apply("mapped", array.fill, factor, addend)
        dtype = np.result_type(array.dtype, other) if array.dtype and other is not None else None
        dtype = np.result_type(dtype, 1.0) if dtype and isinstance(node.op, ast.Div) else dtype
        return HostArray(shape, dtype.name if dtype and dtype.name in NAMED else None, fill, array.on_device)

    def _call(self, call: ast.Call, at: Spot) -> HostArray | None:
        function = self.constants.known(call.func, *at)
        if isinstance(function, ast.FunctionDef):
            result = self.script.result_of(function, call, at)
            return result and self.of(*result)
        if isinstance(function, Ref) and function.name == "builtins.range":
            return self._made("arange", call, at)
        if dtype := dtype_of(function):  # np.float32(values)
            source = self.of(argument(call, 0), at)
            return self._converted(source, dtype) if source and not source.open else None
        if isinstance(function, Ref):
            library, name = function.name.partition(".")[0], function.name.rpartition(".")[2]
            made = self._made(name, call, at) if library in _LIBRARIES else None
            order = self.constants.known(argument(call, None, "order"), *at)
            if not made or order == "F":
                return None
            return replace(made, on_device=library != "numpy" and name not in ("In", "Out", "InOut"))
        if not isinstance(call.func, ast.Attribute):
            return None
        if call.func.attr in _RANDOM or call.func.attr in ("rand", "randn", "choice"):  # of a generator
            made_by = ast.unparse(at.follow(call.func.value)[0])
            return (
                self._made(call.func.attr, call, at)
                if re.search("default_rng|RandomState", made_by)
                else None
            )
        array = self.of(call.func.value, at)
        return array and self._method(array, call.func.attr, call, at)

    def _method(self, array: HostArray, name: str, call: ast.Call, at: Spot) -> HostArray | None:
        match name:
            case "astype":
                return self._converted(array, self.dtype(argument(call, 0, "dtype"), at))
            case "copy" | "get" | "copy_to_host":
                return replace(array, memory=object(), offset=START)
            case "reshape":
                return replace(array, shape=self._reshaped(array, call, at), open=False)
            case "ravel" | "flatten":
                flat = replace(array, shape=apply("shape", apply("size", array.shape)))
                return flat if name == "ravel" else replace(flat, memory=object(), offset=START)
        return None

    def _reshaped(self, array: HostArray, call: ast.Call, at: Spot) -> Term:
        shape = self._sides(call, at)
        sides = Values()(shape)
        return apply("reshaped", shape, array.shape) if sides and -1 in sides else shape

    def _sides(self, call: ast.Call, at: Spot) -> Term:
        """The shape of `f(rows, columns)` or `f((rows, columns))`."""
        terms = [self.term(each, at) for each in call.args]
        return apply("shape", terms[0] if len(terms) == 1 else apply("tuple", *terms))

    def _converted(self, array: HostArray, dtype: str | None) -> HostArray:
        made = HostArray(array.shape, dtype, on_device=array.on_device, open=array.open and not dtype)
        return self._filled(made, array.fill if dtype else UNKNOWN)

    def _made(self, name: str, call: ast.Call, at: Spot) -> HostArray | None:
        """The result of a library's function."""

        def term(position: int, *names: str) -> Term:
            return self.term(argument(call, position, *names), at)

        def typed(shape: Term, position: int | None, default: str | None, fill: Term = UNKNOWN) -> HostArray:
            given = argument(call, position, "dtype")
            return self._filled(HostArray(shape, self.dtype(given, at) if given else default), fill)

        if name in _COPIES:
            source = self.of(argument(call, 0, "obj", "object", "a", "ary"), at)
            if not source:
                return None
            position = 1 if name.endswith("array") else None
            made = typed(source.shape, position, source.dtype, UNKNOWN if name == "Out" else source.fill)
            return replace(made, open=source.open and not made.dtype)
        if shaped := _SHAPED.fullmatch(name.removesuffix("_like")):
            like = self.of(call.args[0], at) if name.endswith("_like") else None
            if name.endswith("_like") and not like:
                return None
            is_full = shaped[1] == "full"
            value = term(1, "fill_value") if is_full else fixed({"zeros": 0, "ones": 1}.get(shaped[1]))
            default = like.dtype if like else _type_of(value) if is_full else "float64"
            shape = like.shape if like else apply("shape", term(0, "shape"))
            return typed(shape, 1 + is_full, default, apply("spaced", value))
        if name in _RANDOM:
            position, default = _RANDOM[name]
            return typed(apply("shape", term(position, "size")), position + 1, default)
        match name:
            case "rand" | "randn" if "curand" not in ast.unparse(call.func):
                return typed(self._sides(call, at), None, "float64")
            case "arange":
                ends = [self.term(each, at) for each in call.args[:3] if not self.dtype(each, at)]
                start, stop, step = [START, *ends, fixed(1)] if len(ends) == 1 else [*ends, fixed(1)][:3]
                step = term(2, "step") if argument(call, None, "step") else step
                count = stop if len(ends) == 1 and step is fixed(1) else None
                count = count or apply("ceil", apply("/", apply("-", stop, start), step))
                default = _type_of(apply("+", start, step), stop)
                return typed(apply("shape", count), 3, default, apply("spaced", start, step))
            case "linspace" if not argument(call, 3, "endpoint"):
                count = term(2, "num")
                step = apply("/", apply("-", term(1, "stop"), term(0, "start")), apply("-", count, fixed(1)))
                return typed(apply("shape", count), None, "float64", apply("spaced", term(0, "start"), step))
            case "choice" if choices := self.of(argument(call, 0, "a"), at):
                return HostArray(apply("shape", term(1, "size")), choices.dtype)
            case "eye" | "identity" if len(call.args) == 1:
                return typed(apply("tuple", term(0), term(0)), None, "float64")
            case "mem_alloc":
                return HostArray(apply("shape", term(0, "bytes")), untyped=True)
        return None


def _type_of(*numbers: Term) -> str | None:
    """The type that NumPy gives an array of these Python numbers. A size that is still open is whole."""
    first, *others = map(Values(), numbers)
    if first is None:
        return None
    return "float64" if any(isinstance(each, float) for each in (first, *others)) else "int64"


def _leaves(value: object, most: int) -> int:
    """How many numbers a nested tuple holds, counted only until they pass `most`."""
    if not isinstance(value, tuple):
        return 1
    count = 0
    for each in value:
        if (count := count + _leaves(each, most - count)) > most:
            break
    return count


def _expression(binding: Binding) -> ast.expr:
    return binding.value if isinstance(binding.value, ast.expr) else ast.Constant(None)


def _only_read(node: ast.AST) -> list[ast.expr]:
    """The parts of an expression that it cannot change."""
    match node:
        case ast.Attribute(owner, name) if name in _LOOKS:
            return [owner]
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.FormattedValue(value):
            return [value]
        case ast.Call(called, arguments):
            name = getattr(called, "attr", None) or getattr(called, "id", "")
            if name == "memcpy_htod":
                return arguments[1:]
            if name in _COPIES - {"Out", "InOut", "asarray"} or _READERS.fullmatch(name):
                return arguments
            if name == "asarray" and not ast.unparse(called).startswith(("np.", "numpy.")):
                return arguments
    return []

"""Works out a script's constants from its syntax tree. It knows a fixed list of operations."""

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from ..constant_arithmetic import Unknown, binary, dimensions, known
from .allowed import DTYPES, canonical
from .script import Binding, Scope

SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.Lt: "<",
    ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip
_NUMBERS = {
    **{
        f"{module}.{name}": getattr(math, name)
        for module in ("math", "numpy")
        for name in ("inf", "nan", "pi", "e")
    },
    "sys.maxsize": 2**63 - 1,
    "sys.float_info.max": float(np.finfo("float64").max),
}
_FUNCTIONS: dict[str, Any] = {
    **{f"builtins.{f.__name__}": f for f in (int, float, bool, min, max, abs)},
    **{
        f"{m}.{f}": getattr(math, f)
        for m in ("math", "numpy")
        for f in ("ceil", "floor", "log", "log2", "sqrt")
    },
    "builtins.pow": lambda a, b: binary("**", a, b),
}
SHAPED = {
    "zeros",
    "ones",
    "empty",
    "full",
    "device_array",
    "pinned_array",
    "managed_array",
    "random",
    "arange",
}
COPIES = {
    "to_device",
    "asarray",
    "array",
    "ascontiguousarray",
    "zeros_like",
    "ones_like",
    "empty_like",
    "device_array_like",
}
RANDOM = {"rand", "randn", "randint", "uniform", "normal"}
_LONGEST_RANGE = 1024
_MOST_STEPS = 20_000


@dataclass(frozen=True)
class Ref:
    """Something imported, by its full name. It is looked up only if the allow-list has it."""

    name: str


@dataclass(frozen=True)
class Type:
    """A type in a signature."""

    dtype: str
    ndim: int = 0


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Type, ...]
    returns: Type | None = None


@dataclass(frozen=True)
class HostArray:
    """An array that the host code would make."""

    shape: tuple[int, ...]
    dtype: str | None


def dtype_of(value: Any) -> str | None:
    """The element type that `float32`, `np.float32` or `"float32"` names."""
    if isinstance(value, Type):
        return None if value.ndim else value.dtype
    name = value.name if isinstance(value, Ref) else f"numpy.{value}" if isinstance(value, str) else ""
    module, _, last = name.rpartition(".")
    if module in ("numba", "numpy", "cupy"):
        return DTYPES.get(last)
    return {"builtins.int": "int64", "builtins.float": "float64"}.get(name)


class Constants:
    def __init__(self, overrides: Mapping[str, Any] | None = None) -> None:
        self.overrides = overrides or {}
        self.overridden: set[str] = set()
        self._steps = 0

    def known(self, node: ast.expr | None, scope: Scope, line: float = math.inf) -> Any:
        """The value just before `line`, or None if it cannot be told."""
        self._steps = 0
        return known(self._value, node, scope, line)

    def _named(self, name: str, binding: Binding | None) -> Any:
        if name in self.overrides:
            self.overridden.add(name)
            return self.overrides[name]
        if binding is None or binding.value is None:
            raise Unknown
        if isinstance(binding.value, ast.expr):
            return self._value(binding.value, binding.scope, binding.at)
        return (
            _NUMBERS.get(binding.value, Ref(binding.value))
            if isinstance(binding.value, str)
            else binding.value
        )

    def _value(self, node: ast.expr | None, scope: Scope, line: float) -> Any:
        def value(child: ast.expr) -> Any:
            return self._value(child, scope, line)

        self._steps += 1
        match node if self._steps < _MOST_STEPS else None:
            case ast.Constant(value=int() | float() | str() as constant):
                return constant
            case ast.Name(id=name):
                return self._named(name, scope.find(name, line))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return tuple(map(value, items))
            case ast.ListComp(element, [loop]) | ast.GeneratorExp(element, [loop]) if not loop.ifs:
                scopes = (_with(scope, loop.target, item) for item in tuple.__iter__(value(loop.iter)))
                return tuple(self._value(element, inner, line) for inner in scopes)
            case ast.UnaryOp(op=op, operand=operand):
                x = binary("*", value(operand), 1)
                return (
                    -x
                    if isinstance(op, ast.USub)
                    else ~x
                    if isinstance(op, ast.Invert)
                    else (not x if isinstance(op, ast.Not) else x)
                )
            case (
                ast.BinOp(left=left, op=op, right=right)
                | ast.Compare(left=left, ops=[op], comparators=[right])
            ):
                return binary(SIGNS[type(op)], value(left), value(right))
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return value(body if binary("!=", value(test), 0) else orelse)
            case ast.Attribute(value=owner, attr=name):
                return _attribute(value(owner), name)
            case ast.Subscript(value=owner, slice=index):
                if dtype := dtype_of(whole := value(owner)):
                    return Type(dtype, len(index.elts) if isinstance(index, ast.Tuple) else 1)
                return tuple.__getitem__(whole, value(index))
            case ast.Call(func=function, args=args, keywords=keywords):
                named = {k.arg: known(value, k.value) for k in keywords}
                if isinstance(function, ast.Attribute) and function.attr in (
                    "astype",
                    "reshape",
                    "bit_length",
                ):
                    return _method(value(function.value), function.attr, [value(arg) for arg in args])
                return _call(value(function), [value(arg) for arg in args], named)
        raise Unknown


def _with(scope: Scope, target: ast.expr, item: Any) -> Scope:
    return Scope(scope, {getattr(target, "id", ""): [Binding(0, scope, ast.Constant(item))]})


def _attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Ref) and name in ("bitwidth", "itemsize") and dtype_of(owner):
        return np.dtype(dtype_of(owner)).itemsize * (8 if name == "bitwidth" else 1)
    if isinstance(owner, Ref):
        dotted = canonical(f"{owner.name}.{name}")
        return _NUMBERS.get(dotted, Ref(dotted))
    if isinstance(owner, HostArray | np.ndarray):
        itemsize = np.dtype(owner.dtype or "float64").itemsize
        return {"shape": owner.shape, "size": math.prod(owner.shape), "itemsize": itemsize,
                "dtype": Ref(f"numpy.{owner.dtype}")}[name]  # fmt: skip
    if (
        isinstance(owner, np.finfo | np.iinfo)
        and name in ("min", "max", "eps", "tiny")
        and hasattr(owner, name)
    ):
        return getattr(owner, name)
    raise Unknown


def _method(owner: Any, name: str, args: list[Any]) -> Any:
    if name == "bit_length":
        return int.bit_length(owner)
    if not isinstance(owner, HostArray):
        raise Unknown
    if name == "astype":
        return HostArray(owner.shape, dtype_of(args[0]))
    return _array(args[0] if len(args) == 1 else tuple(args), owner.dtype)


def _array(shape: Any, dtype: str | None) -> HostArray:
    if not (sizes := dimensions(shape)):
        raise Unknown
    return HostArray(sizes, dtype)


def _call(function: Any, args: list[Any], named: Mapping[str | None, Any]) -> Any:
    name = function.name if isinstance(function, Ref) else ""
    module, _, last = name.rpartition(".")
    plain = all(isinstance(arg, int | float | str | np.number) for arg in args)
    if name in _FUNCTIONS and plain:
        return _FUNCTIONS[name](*args)
    if name in ("numpy.prod", "math.prod"):
        return reduce(partial(binary, "*"), args[0], 1)
    if name == "builtins.range" and len(range(*args)) <= _LONGEST_RANGE:
        return tuple(range(*args))
    if name in ("builtins.tuple", "builtins.list") and isinstance(args[0], tuple):
        return args[0]
    if name == "builtins.len":
        return args[0].shape[0] if isinstance(args[0], HostArray) else len(args[0])
    if name in ("numpy.finfo", "numpy.iinfo") and dtype_of(args[0]):
        return getattr(np, last)(dtype_of(args[0]))
    if name in ("numpy.dtype", "numba.from_dtype") and dtype_of(args[0]):
        return Ref(f"{module}.{dtype_of(args[0])}")
    returns = dtype_of(function)
    if returns and plain and len(args) == 1:
        with np.errstate(all="ignore"):
            return np.dtype(returns).type(args[0])
    if returns or name in ("numba.void", "numba.none"):
        return signature(tuple(args), Type(returns) if returns else None)
    if module.partition(".")[0] in ("numpy", "cupy", "numba"):
        return _made_array(last, args, named)
    raise Unknown


def _made_array(maker: str, args: list[Any], named: Mapping[str | None, Any]) -> Any:
    dtype = dtype_of(named.get("dtype", args[-1] if args else None))
    if maker in COPIES and isinstance(args[0], HostArray):
        return HostArray(args[0].shape, dtype or args[0].dtype)
    if maker in COPIES and isinstance(args[0], np.ndarray):
        return args[0].astype(dtype or args[0].dtype)
    if maker in COPIES and all(isinstance(x, int | float) for x in args[0]):
        return np.array(args[0], dtype)
    if maker == "arange":
        return _array(len(range(*(arg for arg in args if isinstance(arg, int)))), dtype or "int64")
    if maker in SHAPED:
        return _array(named.get("shape") or named.get("size") or args[0], dtype or "float64")
    if maker in RANDOM:
        shape = tuple(args) if maker in ("rand", "randn") else named.get("size") or args[2]
        return _array(shape, dtype or ("int64" if maker == "randint" else "float64"))
    raise Unknown


def signature(types: tuple[Any, ...], returns: Type | None = None) -> Signature:
    if not all(isinstance(each, Type) or dtype_of(each) for each in types):
        raise Unknown
    return Signature(tuple(t if isinstance(t, Type) else Type(str(dtype_of(t))) for t in types), returns)

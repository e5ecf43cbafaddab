"""Evaluates a NumPy expression over a kernel's parameters, such as `((a - b) ** 2).mean()`.

The text may be a stranger's. Python never runs it: its syntax tree is interpreted here, with the functions
that `functions` lists, and the size and the work of every step are checked before the step is taken.
"""

import ast
import difflib
import keyword
import re
import warnings
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from .functions import (
    CONSTANTS,
    FUNCTIONS,
    METHODS,
    OPTIONS,
    TYPES,
    WORDS,
    AllowedFunction,
    all_cells,
    size_of,
)

MAX_CHARACTERS = 2000
MAX_DEPTH = 100
MAX_CELLS = 2**24
"""The largest array that a step may make, unless the parameters' arrays are larger."""
MAX_WORK = 2**26
"""Operations on cells that any expression may use.

Each cell of its parameters allows it `WORK_PER_CELL` more.
"""
WORK_PER_CELL = 32

Value = np.ndarray | np.generic | int | float

_MODULES = ("np", "numpy", "math")
_OPERATORS: dict[type, str] = {
    **{
        ast.Add: "add",
        ast.Sub: "subtract",
        ast.Mult: "multiply",
        ast.Div: "divide",
        ast.FloorDiv: "floor_divide",
        ast.Mod: "mod",
    },
    **{
        ast.Pow: "power",
        ast.MatMult: "matmul",
        ast.LShift: "left_shift",
        ast.RShift: "right_shift",
        ast.USub: "negative",
    },
    **{
        ast.BitAnd: "bitwise_and",
        ast.BitOr: "bitwise_or",
        ast.BitXor: "bitwise_xor",
        ast.Invert: "invert",
        ast.UAdd: "positive",
    },
    **{
        ast.Eq: "equal",
        ast.NotEq: "not_equal",
        ast.Lt: "less",
        ast.LtE: "less_equal",
        ast.Gt: "greater",
        ast.GtE: "greater_equal",
    },
}
_ATTRIBUTES = ("T", "shape", "size", "ndim")

# A C++ parameter may be called `in` or `lambda`. Such a name gets a suffix so that Python can parse it;
# strings are left alone.
_RESERVED = sorted(set(keyword.kwlist) - {"None", "True", "False", "and", "or", "not", "if", "else", "for"})
_STRING_OR_RESERVED = re.compile(rf"""'[^']*'|"[^"]*"|\b({"|".join(_RESERVED)})\b""")
_SUFFIX = "_ǂ"


def evaluate(text: str, values: Mapping[str, Value]) -> np.ndarray | tuple[np.ndarray, ...]:
    """The value of an expression, or one value for each part of `x.min(), x.max()`.

    `values` holds the parameters, with a struct's field under a name such as `job.n`. They are widened to 64
    bits first, so the result does not have the rounding or the overflow of the kernel's own types.
    """
    tree = _parse(text)
    used = _names(tree, values)
    for name in used:
        if name not in values:
            known = ", ".join(f"`{known}`" for known in values) or "none"
            raise InputError(
                f"The expression uses `{name}`, which is not one of the kernel's parameters. It can use "
                f"these: {known}."
            )
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        interpreter = _Interpreter({name: _widened(values[name]) for name in used})
        result = interpreter.value(tree)
        if isinstance(result, tuple):
            return tuple(interpreter.numbers(part, tree) for part in result)
        return interpreter.numbers(result, tree)


def names_in(text: str) -> tuple[str, ...]:
    """The parameters that an expression uses, in the order in which it first mentions them."""
    return _names(_parse(text), ())


def _parse(text: str) -> ast.expr:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The expression has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}.")
    if not text.strip():
        raise InputError("The expression is empty. Write what the output should be, such as `x.sum()`.")
    marked = _STRING_OR_RESERVED.sub(
        lambda match: match[0] + _SUFFIX if match[1] else match[0], " ".join(text.split())
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(marked, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else "it is not Python"
        raise InputError(
            f"The expression cannot be read: {reason}. Write one NumPy expression, such as `(a * b).sum()`."
        ) from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise InputError(f"The expression has more than {MAX_DEPTH} operations inside one another.")
    return tree


def _dotted(node: ast.AST) -> str | None:
    """`np.linalg.norm` or `job.n` as text, or None if the node is anything but names joined by dots."""
    if isinstance(node, ast.Name):
        return node.id.removesuffix(_SUFFIX)
    if isinstance(node, ast.Attribute) and (owner := _dotted(node.value)):
        return f"{owner}.{node.attr.removesuffix(_SUFFIX)}"
    return None


def _library_name(node: ast.AST) -> str | None:
    """The `linalg.norm` of `np.linalg.norm`. A bare `np` is a parameter's name."""
    module, _, name = (_dotted(node) or "").partition(".")
    return name if module in _MODULES and name else None


def _parameter(node: ast.AST) -> str | None:
    """The parameter or struct field that a node names, if it names one."""
    name = _dotted(node)
    if name is None or name in ("int", "float", "bool") or _library_name(node):
        return None
    return name


def _names(tree: ast.AST, known: Container[str]) -> tuple[str, ...]:
    """The parameters in a tree.

    `job.size` is a struct's field if it is among the `known` names, and otherwise the size of `job`.
    """

    def within(node: ast.AST) -> list[str]:
        if (
            isinstance(node, ast.Attribute)
            and node.attr in _ATTRIBUTES
            and (_dotted(node) or "") not in known
        ):
            return within(node.value)
        if _dotted(node):
            return [name] if (name := _parameter(node)) else []
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            is_method = isinstance(node.func, ast.Attribute) and not _library_name(node.func)
            children = [*(ast.iter_child_nodes(node.func) if is_method else ()), *node.args, *node.keywords]
        return [name for child in children for name in within(child)]

    return tuple(dict.fromkeys(within(tree)))


def _widened(value: Value) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.names:
        raise InputError("The expression cannot use a whole struct. Name one of its fields, as in `job.n`.")
    is_whole = array.dtype.kind in "iub"
    wide = (
        array.dtype
        if array.dtype in (np.uint64, np.bool_)
        else np.dtype(np.int64 if is_whole else np.float64)
    )
    view = array.astype(wide, copy=False).view()
    view.flags.writeable = False
    return view


def _quoted(node: ast.AST) -> str:
    text = ast.unparse(node).replace(_SUFFIX, "")
    return f"`{text}`" if len(text) <= 60 else f"`{text[:57]}...`"


class _Interpreter:
    def __init__(self, values: Mapping[str, np.ndarray]) -> None:
        self.values = values
        given = sum(array.size for array in values.values())
        self.max_cells = max(MAX_CELLS, 2 * given)
        self.work_left = float(MAX_WORK + WORK_PER_CELL * given)

    def value(self, node: ast.expr) -> Any:
        try:
            return self._value(node)
        except (ArithmeticError, ValueError, TypeError, LookupError, AttributeError, MemoryError) as error:
            reason = (
                str(error).strip().splitlines()[0].rstrip(". ")
                if str(error).strip()
                else type(error).__name__
            )
            raise InputError(f"In the expression, {_quoted(node)} cannot be worked out: {reason}.") from None

    def numbers(self, value: Any, node: ast.expr) -> np.ndarray:
        """A value as an array of numbers.

        A list becomes an array here, so that `[0] * 10**9` is a product and not a long list.
        """
        if isinstance(value, tuple | list):
            parts = [self.numbers(part, node) for part in value]
            self._spend(size_of(parts), 0, node)
            if len({part.shape for part in parts}) > 1:
                raise InputError(
                    f"In the expression, {_quoted(node)} puts arrays of different shapes into one array."
                )
            value = parts
        array = np.asarray(value)
        if array.dtype.kind not in "iufb":
            raise InputError(f"In the expression, {_quoted(node)} needs numbers, and has something else.")
        return array

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() as number) if not -(2**63) <= number < 2**64:
                return float(number)
            case ast.Constant(value=None | int() | float() as constant):
                return constant
            case ast.Constant(value=str() as word) if word in WORDS or word in TYPES:
                return TYPES.get(word, word)
            case ast.Constant() if node.value is ...:
                return ...
            case ast.Name() | ast.Attribute():
                return self._named(node)
            case ast.Tuple(elts=parts):
                return tuple(map(self.value, parts))
            case ast.List(elts=parts):
                return list(map(self.value, parts))
            case ast.Slice(lower=lower, upper=upper, step=step):
                return slice(*(part and self.value(part) for part in (lower, upper, step)))
            case ast.Subscript(value=array, slice=index):
                return self._indexed(self.value(array), self.value(index), node)
            case ast.UnaryOp(op=operator, operand=operand) if type(operator) in _OPERATORS:
                return self._operate(operator, [operand], node)
            case ast.BinOp(left=left, op=operator, right=right):
                return self._operate(operator, [left, right], node)
            case ast.Compare(left=left, ops=[comparison], comparators=[right]) if (
                type(comparison) in _OPERATORS
            ):
                return self._operate(comparison, [left, right], node)
            case ast.Call():
                return self._call(node)
            case ast.BoolOp() | ast.UnaryOp() | ast.Compare() | ast.IfExp():
                raise InputError(
                    f"In the expression, {_quoted(node)} does not work on arrays. Use `&`, `|`, `~` and "
                    "`np.where(test, a, b)`."
                )
        raise InputError(
            f"The expression cannot use {_quoted(node)}. It takes numbers, parameters, operators, indexing "
            "and NumPy functions."
        )

    def _named(self, node: ast.Name | ast.Attribute) -> Any:
        name = _library_name(node)
        if isinstance(node, ast.Attribute) and node.attr in _ATTRIBUTES and _dotted(node) not in self.values:
            return getattr(self.numbers(self.value(node.value), node), node.attr)
        if parameter := _parameter(node):
            return self.values[parameter]
        name = name or _dotted(node)
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name in TYPES:
            return TYPES[name]
        raise InputError(
            f"The expression cannot use {_quoted(node)}. An array has `.T`, `.shape`, `.size`, `.ndim` and "
            "methods such as `.sum()`."
        )

    def _operate(self, operator: ast.AST, operands: list[ast.expr], node: ast.expr) -> Any:
        arrays = [self.numbers(self.value(operand), node) for operand in operands]
        if isinstance(operator, ast.Pow) and all(array.dtype.kind in "iu" and array.size for array in arrays):
            # NumPy refuses 2 ** -1 and wraps 10 ** 30, where Python gives the right number.
            base, exponent = arrays
            if exponent.min() < 0 or np.abs(base).max().astype(float) ** exponent.max() >= 2**63:
                arrays = [base.astype(float), exponent]
        return self._apply(FUNCTIONS[_OPERATORS[type(operator)]], arrays, {}, node)

    def _call(self, node: ast.Call) -> Any:
        name = _library_name(node.func) or (node.func.id if isinstance(node.func, ast.Name) else None)
        given, arguments = list(node.args), []
        if name is None and isinstance(node.func, ast.Attribute):
            name, table = node.func.attr, METHODS
            given.insert(0, node.func.value)
        else:
            table = FUNCTIONS
        if isinstance(node.func, ast.Name) and name in ("max", "min") and len(given) == 2:
            name += "imum"
        if table is FUNCTIONS and name in TYPES and len(given) == 1 and not node.keywords:
            return self._apply(
                METHODS["astype"], [self.numbers(self.value(given[0]), node), TYPES[name]], {}, node
            )
        if name not in table:
            close = difflib.get_close_matches(name or "", table, n=1, cutoff=0.75)
            raise InputError(
                f"The expression cannot call {_quoted(node.func)}."
                + (f" Did you mean `{close[0]}`?" if close else "")
            )
        if len(given) > table[name].positional:
            raise InputError(
                f"In the expression, {_quoted(node)} has too many arguments without a name. Name them, as "
                "in `axis=1`."
            )
        if (
            name == "einsum"
            and given
            and isinstance(given[0], ast.Constant)
            and isinstance(given[0].value, str)
        ):
            arguments.append(given[0].value)
            del given[0]
        options = {}
        for option in node.keywords:
            if option.arg not in OPTIONS:
                raise InputError(f"The expression cannot use the argument {_quoted(option)}.")
            options[option.arg] = self.value(option.value)
        return self._apply(table[name], [*arguments, *map(self.value, given)], options, node)

    def _apply(
        self, function: AllowedFunction, arguments: list[Any], options: dict[str, Any], node: ast.expr
    ) -> Any:
        self._spend(all_cells(*arguments, **options) / 2, 0, node)
        self._spend(
            function.cells(*arguments, **options),
            function.work(*arguments, **options) if function.work else 0,
            node,
        )
        result = function.call(*arguments, **options)
        for part in result if isinstance(result, tuple) else (result,):
            self._check_size(size_of(self.numbers(part, node)), node)
        return result

    def _indexed(self, array: Any, index: Any, node: ast.expr) -> Any:
        if isinstance(array, tuple):
            return array[index]
        array = self.numbers(array, node)
        parts: list[Any] = []
        for part in index if isinstance(index, tuple) else (index,):
            if part is None or part is ... or isinstance(part, slice):
                parts.append(part)
            else:
                cells = self.numbers(part, node)
                parts.extend(cells.nonzero() if cells.dtype == bool else [cells])
        # Index arrays broadcast against each other, and each cell that they pick brings the axes that are
        # left with it.
        picked = np.prod(
            np.broadcast_shapes(*(part.shape for part in parts if isinstance(part, np.ndarray))), dtype=float
        )
        if picked:
            self._spend(
                picked * size_of(array[tuple(0 if isinstance(part, np.ndarray) else part for part in parts)]),
                0,
                node,
            )
        return array[tuple(parts)]

    def _check_size(self, cells: float, node: ast.expr) -> None:
        if not cells <= self.max_cells:
            raise InputError(
                f"In the expression, {_quoted(node)} needs an array of more than {self.max_cells:,} values, "
                "which is the limit."
            )

    def _spend(self, cells: float, work: float, node: ast.expr) -> None:
        self._check_size(cells, node)
        self.work_left -= abs(cells) + abs(work)
        if not self.work_left >= 0:
            raise InputError(
                f"The expression takes too much work, at {_quoted(node)}. Try smaller arrays, or a shorter "
                "expression."
            )

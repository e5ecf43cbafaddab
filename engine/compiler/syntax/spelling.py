"""How each language writes what an edit adds, in the words that the text already uses."""

import re
from itertools import count

from ...core.number_types import number_type
from .changes import Change
from .code import Code
from .layout import Layout
from .tree import Node

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_ARITHMETIC = ("*", "/", "//", "%", "**", "+", "-", "<<", ">>")
_TIGHTER = {"*": (), "<": _ARITHMETIC, "&&": (*_ARITHMETIC, *_OPPOSITE, "&&")}
_LIMITS = {"int32": "INT_", "int64": "LLONG_", "int16": "SHRT_", "int8": "SCHAR_"}


def operand(node: Node, beside: str = "*") -> str:
    """Its text, in brackets if it binds less tightly than the sign beside it: `*`, `<` or `&&`."""
    loose = node.kind in ("choice", "assign") or (node.kind == "binary" and node.op not in _TIGHTER[beside])
    return f"({node.text})" if loose else node.text


def swap(node: Node, text: str) -> Change:
    return Change(node.start, node.end, text)


def is_bracketed(code: Code, node: Node) -> bool:
    return code.text[: node.start].rstrip()[-1:] in "([," and code.text[node.end :].lstrip()[:1] in ")],"


class Spelling:
    def __init__(self, code: Code, layout: Layout) -> None:
        self.code, self.layout, self.python = code, layout, code.python
        used = re.search(r"([\w.]+\.)(threadIdx|blockIdx|grid|syncthreads|shared)\b", code.kernel.text)
        self.cuda = (used[1] if used else "cuda.") if self.python else ""
        self.both = " and " if self.python else " && "
        self.either = " or " if self.python else " || "
        self.over = "//" if self.python else "/"
        self.threads, self.block = f"{self.cuda}blockDim.x", f"{self.cuda}blockIdx.x"
        self.all_threads = f"{self.cuda}gridsize(1)" if self.python else "blockDim.x * gridDim.x"

    def say(self, expression: str) -> str:
        """As a statement."""
        return expression if self.python else f"{expression};"

    def intrinsic(self, name: str) -> str:
        return f"{self.cuda}{name}()" if self.python else f"__{name}()"

    def let(self, kind: str, name: str, value: str) -> str:
        return f"{name} = {value}" if self.python else f"{kind} {name} = {value};"

    def fresh(self, *wishes: str) -> str:
        """A name that the text does not use."""
        numbered = (f"{wishes[0]}{number}" for number in count(2))
        taken = set(re.findall(r"\w+", self.code.text))
        return next(name for names in (wishes, numbered) for name in names if name not in taken)

    def named(self, builtin: str, at: Node) -> str:
        """The user's own name for such as `threadIdx.x`, if one is set before `at`."""
        for setter in at.function.walk("assign", "declare"):
            plain = setter.right.compact == builtin and setter.left.kind == "name" and setter.end <= at.start
            if plain and self.code.setters(at, setter.left.text) == [setter]:
                return setter.left.text
        return builtin

    def thread(self, at: Node) -> str:
        return self.named(f"{self.cuda}threadIdx.x", at)

    def choice(self, test: str, then: str, otherwise: str) -> str:
        return f"{then} if {test} else {otherwise}" if self.python else f"{test} ? {then} : {otherwise}"

    def only_if(self, value: Node, test: str, otherwise: str) -> Change:
        """The value where the test holds."""
        whole = value.parent.kind in ("assign", "declare", "jump") or is_bracketed(self.code, value)
        text = self.choice(test, operand(value, "<"), otherwise)
        return swap(value, text if whole else f"({text})")

    def opposite(self, test: Node) -> str:
        if test.kind == "unary" and test.op == "!":
            return operand(test.right) if test.right.op == "||" else test.right.text
        if test.kind == "binary" and test.op in _OPPOSITE:
            return f"{operand(test.left, '<')} {_OPPOSITE[test.op]} {operand(test.right, '<')}"
        return f"{'not ' if self.python else '!'}{operand(test)}"

    def counting(self, name: str, start: str, stop: str, step: str) -> str:
        """The header of a loop."""
        if self.python:
            return f"for {name} in range({start}, {stop}, {step})"
        return f"for (int {name} = {start}; {name} < {stop}; {name} += {step})"

    def combine(self, operator: str, target: str, value: str) -> str:
        return f"{target} += {value}" if operator == "add" else f"{target} = {operator}({target}, {value})"

    def identity(self, operator: str, dtype: str) -> tuple[str, list[Change]]:
        """The value that changes no result, and the import that it needs."""
        number, low = number_type(dtype), operator == "max"
        if operator == "add" or (low and number.kind == "unsigned"):
            return "0", []
        if not number.is_float:
            named = not self.python and dtype in _LIMITS
            limit = f"{_LIMITS[dtype]}{'MIN' if low else 'MAX'}" if named else ""
            return limit or str(number.lowest if low else number.highest), []
        sign = "-" if low else ""
        if not self.python:
            return f"{sign}INFINITY", []
        if known := re.search(r"^import (math|numpy)(?: as (\w+))?\s*$", self.code.text, re.M):
            return f"{sign}{known[2] or known[1]}.inf", []
        return f"{sign}math.inf", self.layout.top(["import math"])

    def atomic(
        self, operator: str, cell: Node | tuple[str, str], value: str, dtype: str
    ) -> tuple[str, list[Change]]:
        """The call, and the helper that it needs. `cell` is a node, or an array and an index."""
        array, index = (cell.left.text or "", cell.right.text) if isinstance(cell, Node) else cell
        if self.python:
            index = f"({index})" if "," in index and not index.startswith("(") else index
            return f"{self.cuda}atomic.{operator}({array}, {index}, {value})", []
        address = f"&{cell.text}" if isinstance(cell, Node) and (index or not array) else array
        address = f"&{array}[{index}]" if isinstance(cell, tuple) and index != "0" else address
        number, name = number_type(dtype), f"atomic{operator.title()}"
        if operator in ("add", "sub"):
            value = value if operator == "add" else f"-({value})"
            cast = "(unsigned long long*)" if number.size == 8 and not number.is_float else ""
            return f"atomicAdd({cast}{address}, {value})", []
        if not number.is_float:
            return f"{name}({address}, {value})", []
        name = self.fresh(f"{name}{number.cpp.title()}")
        return f"{name}({address}, {value})", self.layout.top(_float_atomic(name, operator, number.cpp))


def _float_atomic(name: str, operator: str, kind: str) -> list[str]:
    bits, to_bits, from_bits = {
        "double": ("unsigned long long", "__double_as_longlong", "__longlong_as_double")
    }.get(kind, ("int", "__float_as_int", "__int_as_float"))
    return [
        f"// CUDA has no atomic {operator} for a {kind}: swap it in, until no other thread comes between.",
        f"__device__ void {name}({kind}* cell, {kind} value) {{",
        f"\t{bits} seen = atomicCAS(({bits}*)cell, 0, 0), old;",
        "\tdo {",
        "\t\told = seen;",
        f"\t\tseen = atomicCAS(({bits}*)cell, old, {to_bits}({operator}({from_bits}(old), value)));",
        "\t} while (seen != old);",
        "}",
    ]

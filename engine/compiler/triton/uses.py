"""What a kernel's text does with each parameter. Triton's parameters have no types until the launch."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...core.ptx.flow import reachable
from ..python.script import argument, defaults
from .device import DeviceCode, TritonFunction

_ACCESSES = ("load", "store", "make_block_ptr", "atomic_")
_SHAPED = ("arange", "zeros", "full")


@dataclass
class Uses:
    pointers: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=set)
    """The pointers whose values become addresses or loop bounds."""
    tiles: set[str] = field(default_factory=set)
    """What gives a block of values its size."""
    tests: set[str] = field(default_factory=set)
    """What an `if` asks for."""
    limits: set[str] = field(default_factory=set)
    """What an offset is compared with."""
    unrolled: set[str] = field(default_factory=set)
    """The bounds of `tl.static_range`."""
    loops: bool = False


def called(node: ast.AST) -> str:
    """The last word of what a call calls, such as `load`."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", None) or getattr(function, "id", "")).rpartition(".")[2]


def uses(code: DeviceCode) -> Uses:
    found: dict[str, tuple[TritonFunction, Uses]] = {}
    for function in code.functions:
        found[function.key] = function, _Reader(function, found).uses
    return found[code.functions[-1].key][1]


def _names(nodes: Iterable[ast.AST | None]) -> set[str]:
    return {each.id for node in nodes if node for each in ast.walk(node) if isinstance(each, ast.Name)}


class _Reader:
    def __init__(self, function: TritonFunction, helpers: dict[str, tuple[TritonFunction, Uses]]) -> None:
        nodes = list(ast.walk(function.tree))
        self.parameters = set(defaults(function.tree))
        self.values: dict[str, list[ast.expr]] = defaultdict(list)
        self.numbers: set[str] = set()
        for node in nodes:
            self._note(node)
        self.made_of = {name: [*_names(values)] for name, values in self.values.items()}
        addresses, sizes, bounds = [], [], []
        limits = _names(
            n.comparators[0] for n in nodes if isinstance(n, ast.Compare) and isinstance(n.ops[0], ast.Lt)
        )
        tests = _names(n.test for n in nodes if isinstance(n, ast.If | ast.IfExp))
        self.uses = Uses(tests=tests - self.numbers, limits=limits)
        self.numbers |= function.constexprs
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            if called(call).startswith(_ACCESSES):
                addresses.append(argument(call, 0, "pointer", "base"))
                sizes.append(argument(call, 4, "block_shape") if called(call) == "make_block_ptr" else None)
            elif called(call) in _SHAPED:
                sizes += call.args[: 2 if called(call) == "arange" else 1]
            elif called(call) in ("range", "static_range"):
                bounds += call.args
                self.uses.unrolled |= _names(call.args[:2]) if called(call) == "static_range" else set()
                self.uses.loops = True
            elif helper := helpers.get(getattr(call.func, "id", "")):
                passed = {n: argument(call, at, n) for at, n in enumerate(defaults(helper[0].tree))}
                addresses += [passed[name] for name in helper[1].pointers]
                sizes += [passed[name] for name in helper[1].tiles]
                self.uses.loops |= helper[1].loops
        self.uses.pointers = {name for each in addresses if (name := self._base(each, set()))}
        reads = (node for node in nodes if isinstance(node, ast.Call) and called(node) == "load")
        self.uses.read = {self._base(argument(each, 0, "pointer"), set()) for each in reads}
        self.uses.tiles = set(reachable(_names(sizes), self.made_of)) & self.parameters
        steering = reachable(_names([*addresses, *bounds]), self.made_of)
        sources = [*addresses, *(value for name in steering for value in self.values.get(name, ()))]
        loads = (n for each in sources if each for n in ast.walk(each) if called(n) == "load")
        self.uses.indices = {
            self._base(argument(n, 0, "pointer"), set()) for n in loads if isinstance(n, ast.Call)
        }

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self.values[name].append(value)
            case ast.AugAssign(ast.Name(name), _, value):
                self.values[name].append(value)
            case ast.BinOp(left, op, right) if not isinstance(op, ast.Add | ast.Sub):
                self.numbers |= {side.id for side in (left, right) if isinstance(side, ast.Name)}
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                self.numbers |= {side.id for side in (left, right) if isinstance(side, ast.Name)}

    def _base(self, node: ast.expr | None, seen: set[str]) -> str:
        """The parameter that an address starts from: the first of its terms that is not used as a number."""
        parts: list[ast.expr | None] = []
        match node:
            case ast.Name(name) if name in self.parameters:
                return "" if name in self.numbers else name
            case ast.Name(name) if name not in seen:
                seen.add(name)
                parts += self.values.get(name, ())
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                parts += left, right
            case ast.Subscript(owner) | ast.Call(ast.Attribute(owner)):
                parts.append(owner)
            case ast.Call() if called(node) in ("make_block_ptr", "advance", "multiple_of", "broadcast_to"):
                parts.append(argument(node, 0, "base"))
        return next((name for part in parts if (name := self._base(part, seen))), "")

"""A Python script's syntax tree, and which statement gives each name its value. Nothing is executed."""

import ast
import builtins
import math
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ...core.errors import CompileError
from ...core.ptx.kernel import SOURCE_NAMES
from .allowed import NAMES, PREFIXES, USUAL_IMPORTS, canonical

_DEVICE_CODE = re.compile(r"jit\b|threadIdx|cuda\.grid|syncthreads")
_MOST_REPAIRS = 20
_DEEPEST = 1000
_MOST_ALIASES = 20


@dataclass(frozen=True)
class Binding:
    line: int
    scope: "Scope"
    value: ast.expr | ast.FunctionDef | str | None
    """A string is an imported name in full; None is a value that only running the script would give."""
    passed_on: float | None = None
    """For a parameter, the line of the call that gives it its value."""

    @property
    def at(self) -> float:
        """The line as of which its value is read."""
        return self.passed_on or self.line

    @property
    def spot(self) -> "Spot":
        return Spot(self.scope, self.at)


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    starred: list[str] = field(default_factory=list)

    def find(self, name: str, line: float = math.inf) -> Binding | None:
        """The last binding above `line`; a function, or an enclosing scope's name, may come later too."""
        if own := self.bindings.get(name):
            above = [binding for binding in own if binding.line < line]
            if above or not isinstance(own[0].value, ast.expr):
                return above[-1] if above else own[0]
        if self.parent:
            return self.parent.find(name, line) or self.parent.find(name)
        known = [
            f"{module}.{name}" for module in reversed(self.starred) if f"{module}.{name}" in NAMES | PREFIXES
        ]
        known += ["numba.cuda.jit"] if name == "jit" and "numba.cuda" in self.starred else []
        usual = USUAL_IMPORTS.get(name, f"builtins.{name}" if hasattr(builtins, name) else None)
        return Binding(0, self, known[0] if known else usual) if (known or usual) and not own else None


class Spot(NamedTuple):
    """Where an expression stands, which decides what its names mean."""

    scope: Scope
    line: float

    def follow(self, node: ast.expr) -> tuple[ast.expr, "Spot"]:
        """The expression that a name stands for, through any other names."""
        at = self
        for _ in range(_MOST_ALIASES):
            binding = at.scope.find(node.id, at.line) if isinstance(node, ast.Name) else None
            if not binding or not isinstance(binding.value, ast.expr):
                break
            node, at = binding.value, binding.spot
        return node, at


class Script:
    def __init__(self, text: str, first_calls: bool = False) -> None:
        """With `first_calls`, a function that is called in several places has the first call's arguments."""
        self.tree = parse(text)
        self.module = Scope()
        self.functions: dict[ast.FunctionDef, Scope] = {}
        """Each with the scope that it is defined in."""
        self.calls: list[tuple[ast.Call, Scope]] = []
        self.bodies: dict[ast.FunctionDef, Scope] = {}
        self._read(self.tree.body, self.module)
        self.caller_of: dict[ast.FunctionDef, ast.Call] = {}
        self._pass_arguments(first_calls)

    def only_call_assigned_to(self, target: ast.expr) -> ast.Call | None:
        calls = self._assigned_calls.get(ast.unparse(target), [])
        return calls[0] if len(calls) == 1 else None

    @cached_property
    def _assigned_calls(self) -> dict[str, list[ast.Call]]:
        calls = defaultdict(list)
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
                calls[ast.unparse(node.targets[0])].append(node.value)
        return calls

    def scope_at(self, line: int) -> Scope:
        around = [body for f, body in self.bodies.items() if f.lineno <= line <= (f.end_lineno or 0)]
        return around[-1] if around else self.module

    def left_block(self, binding: Binding, line: float) -> ast.stmt | None:
        """A loop, or an `if` with no `else`, that holds the binding and ends above `line`."""
        return next((b for b in self._blocks if b.lineno <= binding.line <= (b.end_lineno or 0) < line), None)

    @cached_property
    def _blocks(self) -> list[ast.stmt]:
        """Loops come first, and then the outermost `if`."""
        nodes = list(ast.walk(self.tree))
        loops: list[ast.stmt] = [node for node in nodes if isinstance(node, ast.For | ast.While)]
        return loops + [node for node in nodes if isinstance(node, ast.If) and not node.orelse]

    def result_of(self, function: ast.FunctionDef, call: ast.Call, at: Spot) -> tuple[ast.expr, Spot] | None:
        """What a call returns, if the function only assigns names on the way to its one `return`."""
        *before, last = function.body
        plain = all(isinstance(each, ast.Expr | ast.Assign | ast.AnnAssign | ast.Assert) for each in before)
        if not (plain and isinstance(last, ast.Return) and last.value):
            return None
        outer = self.functions[function]
        inner = Scope(outer)
        for position, (name, default) in enumerate(defaults(function).items()):
            passed = argument(call, position, name)
            inner.bindings[name].append(
                Binding(0, at.scope, passed, at.line)
                if passed
                else Binding(0, outer, default, function.lineno)
            )
        for statement in before:
            for name, value in _bindings(statement):
                inner.bindings[name].append(Binding(statement.lineno, inner, value))
        return last.value, Spot(inner, last.lineno + 0.5)

    def _pass_arguments(self, first_calls: bool) -> None:
        """A wrapper or factory that is called in just one place has that call's arguments."""
        callers = defaultdict(list)
        for call, scope in self.calls:
            if isinstance(call.func, ast.Name) and (binding := scope.find(call.func.id, call.lineno)):
                callers[binding.value].append((call, scope, call.args))
            match Spot(scope, call.lineno).follow(call.func)[0]:
                case ast.Attribute(ast.Name(owner), "apply") if owner in self._forwards:
                    callers[self._forwards[owner]].append((call, scope, [ast.Name("ctx"), *call.args]))
        for function, body in self.bodies.items():
            outermost = sorted(callers[function], key=lambda caller: caller[1] is not self.module)
            for call, scope, arguments in outermost[:1] if first_calls or len(outermost) == 1 else ():
                self.caller_of[function] = call
                listed = takewhile(lambda node: not isinstance(node, ast.Starred), arguments)
                passed = dict(zip(defaults(function), listed, strict=False))
                passed |= {each.arg: each.value for each in call.keywords if each.arg in defaults(function)}
                for name in passed.keys() - {"cuda"}:
                    body.bindings[name][0] = Binding(function.lineno, scope, passed[name], call.lineno)

    @cached_property
    def _forwards(self) -> dict[str, ast.FunctionDef]:
        """By their classes' names. `apply` calls the `forward` of a `torch.autograd.Function`."""
        classes = (node for node in self.tree.body if isinstance(node, ast.ClassDef))
        methods = ((each.name, node) for each in classes for node in each.body)
        return {name: f for name, f in methods if isinstance(f, ast.FunctionDef) and f.name == "forward"}

    def _read(self, body: Iterable[ast.stmt], scope: Scope) -> None:
        for node in body:
            for name, value in _bindings(node):
                if name == "*" and isinstance(value, str):
                    self.module.starred.append(value.removesuffix(".*"))
                else:
                    scope.bindings[name].append(Binding(node.lineno, scope, value))
            if isinstance(node, ast.FunctionDef):
                self.functions[node] = scope
                inner = self.bodies[node] = Scope(scope)
                for name, default in defaults(node).items():
                    # GPU-Puzzles hands its kernels `cuda` as an argument.
                    inner.bindings[name].append(
                        Binding(node.lineno, scope, "numba.cuda" if name == "cuda" else default)
                    )
                self._read(node.body, inner)
                continue
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.expr):
                    self.calls += [(call, scope) for call in ast.walk(child) if isinstance(call, ast.Call)]
            if isinstance(node, ast.If) and node.orelse:
                self._read_branches(node, scope)
            else:
                self._read(
                    [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)], scope
                )

    def _read_branches(self, node: ast.If, scope: Scope) -> None:
        """A name that both branches assign becomes `a if test else b`."""
        self._read([*node.body, *node.orelse], scope)
        for bindings in scope.bindings.values():
            within = [b for b in bindings if node.lineno < b.line <= (node.end_lineno or 0)]
            first = [b.value for b in within if b.line <= (node.body[-1].end_lineno or 0)]
            if first and isinstance(first[-1], ast.expr) and isinstance(within[-1].value, ast.expr):
                choice = ast.IfExp(node.test, first[-1], within[-1].value)
                bindings.append(Binding(within[-1].line, scope, choice))


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    """The one at that position, or with one of these keywords."""
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


def defaults(function: ast.FunctionDef) -> dict[str, ast.expr | None]:
    """Its parameters in order, each with its default."""
    names = [arg.arg for arg in (*function.args.posonlyargs, *function.args.args)]
    given = function.args.defaults
    return dict(zip(names, [*[None] * (len(names) - len(given)), *given], strict=True))


def _shallow(tree: ast.Module) -> ast.Module:
    """Python 3.13 parses trees far deeper than anything can walk by recursion; 3.11 refuses them."""
    level: list[ast.AST] = [tree]
    for _ in range(_DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise RecursionError
    return tree


def parse(text: str) -> ast.Module:
    """Host statements that are not Python (prose, output, `%timeit`) are dropped; device code must parse."""
    lines, first = text.split("\n"), None
    for _ in range(_MOST_REPAIRS):
        try:
            with warnings.catch_warnings(action="ignore"):
                return _shallow(ast.parse("\n".join(lines), SOURCE_NAMES["numba"]))
        except (RecursionError, MemoryError, ValueError):
            raise CompileError("This code is nested too deeply for Python to read.") from None
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines))
            problem = CompileError(f"{type(error).__name__}: {error.msg}", at)
            first = first or problem
            starts = [
                i for i, line in enumerate(lines) if re.match(r"(?!else|elif|except|finally)[^\s#)\]]", line)
            ]
            starts = [i for k, i in enumerate(starts) if not (k and lines[starts[k - 1]].startswith("@"))]
            start = max((i for i in starts if i < at), default=0)
            stop = min((i for i in starts if i >= at), default=len(lines))
            block = "\n".join(lines[start:stop])
            if _DEVICE_CODE.search(block) and (start + 1 < stop or "=" in block or "(" in block):
                raise problem from None
            if not block.strip():
                break
            lines[start:stop] = [""] * (stop - start)
    raise first or CompileError("This is not Python.")


def _bindings(node: ast.stmt) -> Iterator[tuple[str, ast.expr | ast.FunctionDef | str | None]]:
    match node:
        case ast.Import():
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                yield name, canonical(alias.name) if alias.asname else name
        case ast.ImportFrom():
            for alias in node.names:
                yield alias.asname or alias.name, canonical(f"{node.module}.{alias.name}")
        case ast.FunctionDef():
            yield node.name, node
        case ast.ClassDef():
            yield node.name, None
        case ast.Assign():
            for target in node.targets:
                yield from _assigned(target, node.value)
        case ast.AnnAssign() if node.value:
            yield from _assigned(node.target, node.value)
        case ast.AugAssign():
            yield from _assigned(node.target, ast.BinOp(node.target, node.op, node.value))
        case ast.For(iter=ast.List(elts=[first, *_]) | ast.Tuple(elts=[first, *_])):
            yield from _assigned(node.target, first)  # in a loop, the first launch counts
        case ast.For():
            yield from _assigned(node.target, None)


def _assigned(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, ast.expr | None]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple | ast.List):
        for index, each in enumerate(target.elts):
            if isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts):
                yield from _assigned(each, value.elts[index])
            else:
                yield from _assigned(each, value and ast.Subscript(value, ast.Constant(index)))

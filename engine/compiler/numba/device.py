"""Picks a kernel, its device functions and its constants out of a script, through the allow-list."""

import ast
import copy
import difflib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.errors import CompileError, InputError
from ...core.wording import Advice, Message, Option
from ..constant_arithmetic import known
from ..python import allowed
from ..python.constants import Constants, Ref, Signature, signature
from ..python.script import Scope, Script, defaults

_JITS = ("numba.cuda.jit", "numba.jit", "numba.njit", "numba.extending.register_jitable")


@dataclass(frozen=True)
class Jit:
    """What a function's `@cuda.jit(...)` says. The decorator itself is never run."""

    signatures: tuple[Signature, ...] = ()
    inline: bool = False
    fastmath: bool = False


@dataclass(frozen=True)
class PythonFunction:
    tree: ast.FunctionDef
    """Allowed throughout, and without decorators, annotations or defaults: defining it evaluates nothing."""
    jit: Jit
    defaults: dict[str, Any]


@dataclass
class DeviceCode:
    functions: list[PythonFunction] = field(default_factory=list)
    """Each after those that it calls, so the kernel is last."""
    names: dict[str, Any] = field(default_factory=dict)
    """Numbers, tuples, arrays, `Ref`s, and for a device function its tree's name in a `Calls`."""


@dataclass(frozen=True)
class Calls:
    function: str


class Reader:
    def __init__(self, script: Script, constants: Constants) -> None:
        self.script, self.constants = script, constants
        self.marks: dict[ast.FunctionDef, tuple[str, ast.Call | None]] = {}
        """The compiled functions, each with its decorator's name and arguments."""
        self.wrapped: dict[ast.expr, ast.FunctionDef] = {}
        for function, scope in script.functions.items():
            for decorator in function.decorator_list:
                self._mark(function, decorator, scope)
        for call, scope in script.calls:  # kernel = cuda.jit(function), or cuda.jit(...)(function)
            target = self.value(call.args[0], scope, call.lineno) if call.args else None
            options = call.func if isinstance(call.func, ast.Call) else ast.Call(call.func, [], call.keywords)
            if isinstance(target, ast.FunctionDef) and self._mark(target, options, scope):
                self.wrapped[call] = target

    def _mark(self, function: ast.FunctionDef, decorator: ast.expr, scope: Scope) -> bool:
        call = decorator if isinstance(decorator, ast.Call) else None
        named = self.constants.known(call.func if call else decorator, scope)
        if found := isinstance(named, Ref) and named.name in _JITS:
            self.marks[function] = (named.name, call)
        return found

    def value(self, node: ast.expr, scope: Scope, line: float = math.inf) -> Any:
        return known(self._function, node, scope, line) or self.constants.known(node, scope, line)

    def _function(self, node: ast.expr, scope: Scope, line: float) -> ast.FunctionDef | None:
        """The one that this stands for: through names, `cuda.jit(...)` and the factory that returns it."""
        if isinstance(node, ast.Name) and (binding := scope.find(node.id, line)):
            if isinstance(binding.value, ast.expr):
                return self._function(binding.value, binding.scope, binding.at)
            return binding.value if isinstance(binding.value, ast.FunctionDef) else None
        if node in self.wrapped or not isinstance(node, ast.Call):
            return self.wrapped.get(node)
        factory = self._function(node.func, scope, line)
        last = factory.body[-1] if factory else None
        if factory and isinstance(last, ast.Return) and last.value:
            return self._function(last.value, self.script.bodies[factory], last.lineno)
        return None

    def other_names(self, kernel: ast.FunctionDef) -> tuple[str, ...]:
        """That of the factory that makes it, and those that the script gives it."""
        module = self.script.module
        factories = [
            f.name for f, body in self.script.bodies.items() if body is self.script.functions[kernel]
        ]
        given = [
            name
            for name, bindings in module.bindings.items()
            if any(
                self.value(b.value, module, b.at) is kernel for b in bindings if isinstance(b.value, ast.Call)
            )
        ]
        return (*factories, *given)

    def first_use(self, kernel: ast.FunctionDef) -> float:
        """Where no launch can be read: the line that first hands it on, or else that which defines it."""
        names, end = (kernel.name, *self.other_names(kernel)), kernel.end_lineno or 0
        outside = (
            each
            for each in self.script.tree.body
            if each.lineno > end and not isinstance(each, ast.FunctionDef)
        )
        uses = (
            n.lineno for each in outside for n in ast.walk(each) if isinstance(n, ast.Name) and n.id in names
        )
        return next(uses, kernel.lineno)

    def kernels(self) -> list[ast.FunctionDef]:
        """Compiled functions that nothing on the device calls; failing those, plain ones that use `cuda.`."""
        marked = [
            f for f, (name, _) in self.marks.items() if name == _JITS[0] and not self._option(f, "device")
        ]
        plain = [
            function
            for function in self.script.functions
            if not function.decorator_list
            if any(
                isinstance(n, ast.Attribute) and n.attr in ("threadIdx", "grid") for n in ast.walk(function)
            )
            if not any(isinstance(n, ast.FunctionDef) and n is not function for n in ast.walk(function))
        ]
        made = [
            f
            for f in plain
            if "cuda" in self.script.functions[f].bindings and self.script.functions[f].parent
        ]
        found = list(dict.fromkeys([*marked, *made])) if marked else plain
        called = {
            self.value(node.func, self.script.functions[caller])
            for caller in (*self.marks, *found)
            for node in ast.walk(caller)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id != caller.name
            if isinstance(self.value(node.func, self.script.functions[caller]), ast.FunctionDef)
        }
        return sorted((f for f in found if f not in called), key=lambda function: function.lineno)

    def device_code(self, kernel: ast.FunctionDef, line: float) -> DeviceCode:
        """`line` is that of the launch: Numba takes the constants' values from then."""
        code = DeviceCode()
        self._add(kernel, code, line, set())
        return code

    def _add(
        self, function: ast.FunctionDef, code: DeviceCode, line: float, seen: set[ast.FunctionDef]
    ) -> None:
        seen.add(function)
        scope, tree = self.script.functions[function], _bare(function)
        local = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
        local |= {n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)}
        local |= {n.name for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n is not tree}
        for node in _allowed_nodes(tree):
            if isinstance(node, ast.Name) and node.id not in local:
                value = self.value(node, scope, line)
                value = self.value(node, scope) if value is None else value
                if isinstance(value, ast.FunctionDef):
                    if value not in self.marks and function in self.marks:
                        raise CompileError(
                            f"{node.id} is an ordinary Python function, which a kernel cannot call. "
                            "Put @cuda.jit(device=True) above it.",
                            node.lineno,
                        )
                    if value not in seen:
                        self._add(value, code, line, seen)
                    value = Calls(value.name)
                code.names[node.id] = _require_constant(node, value, scope)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                _require_attribute(node, {name: v for name, v in code.names.items() if name not in local})
        values = {
            name: _require_constant(ast.Name(name, lineno=function.lineno), self.value(default, scope), scope)
            for name, default in defaults(function).items()
            if default
        }
        code.functions.append(PythonFunction(tree, self._jit(function), values))

    def _option(self, function: ast.FunctionDef, name: str) -> Any:
        call = self.marks.get(function, ("", None))[1]
        node = next((k.value for k in call.keywords if k.arg == name), None) if call else None
        value = self.constants.known(node, self.script.functions[function])
        return value if isinstance(value, int | str) else None

    def _jit(self, function: ast.FunctionDef) -> Jit:
        decorators = [each for each in function.decorator_list if getattr(each, "id", "") != "staticmethod"]
        if len(decorators) > (function in self.marks):
            raise InputError("Only @cuda.jit is allowed as a decorator of device code.", function.lineno - 1)
        call = self.marks.get(function, ("", None))[1]
        for keyword in call.keywords if call else ():
            if keyword.arg not in allowed.JIT_OPTIONS:
                why = ": it would read files on this machine" if keyword.arg == "link" else ""
                raise InputError(
                    f"{keyword.arg or '**'}= is not allowed in a pasted @cuda.jit{why}.", keyword.lineno
                )
        signatures: tuple[Signature, ...] = ()
        if call and call.args:
            value = self.constants.known(call.args[0], self.script.functions[function])
            signatures = known(self._signatures, value)
            if not signatures:
                raise InputError(
                    "This signature is not allowed: it may hold only types, as in "
                    '"void(float32[:], float32[:], int64)".',
                    call.args[0].lineno,
                )
        inline = self._option(function, "inline") in (True, "always")
        return Jit(signatures, inline, bool(self._option(function, "fastmath")))

    def _signatures(self, value: Any) -> tuple[Signature, ...]:
        if isinstance(value, str):  # Numba would eval it
            try:
                value = Constants().known(ast.parse(value.strip(), mode="eval").body, Scope())
            except (SyntaxError, MemoryError):
                return ()
        if isinstance(value, Signature):
            return (value,)
        if isinstance(value, tuple) and all(isinstance(each, Signature | str) for each in value):
            return tuple(self._signatures(each)[0] for each in value)
        return (signature(value if isinstance(value, tuple) else (value,)),)


def _bare(function: ast.FunctionDef) -> ast.FunctionDef:
    tree = copy.deepcopy(function)
    tree.decorator_list, tree.args.defaults = [], []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.copy_location(ast.Constant(None), node)
    return tree


def _allowed_nodes(tree: ast.FunctionDef) -> Iterator[ast.AST]:
    if tree.args.kwonlyargs or tree.args.vararg or tree.args.kwarg:
        raise InputError("Device code may have only plain parameters, without * or **.", tree.lineno)
    for node in ast.walk(tree):
        if not isinstance(node, allowed.SYNTAX):
            shown = ast.unparse(node).partition("\n")[0][:60]
            line = getattr(node, "lineno", tree.lineno)
            raise InputError(
                f"`{shown}` is not allowed in a pasted kernel (Python's {type(node).__name__}).", line
            )
    return ast.walk(tree)


def _require_constant(node: ast.Name, value: Any, scope: Scope) -> Any:
    if isinstance(value, tuple):
        return tuple(_require_constant(node, each, scope) for each in value)
    if isinstance(value, Ref) and value.name not in allowed.NAMES | allowed.PREFIXES:
        raise _refusal(value.name.removeprefix("builtins."), node.lineno)
    if isinstance(value, int | float | str | np.generic | np.ndarray | Ref | Calls):
        return value
    binding = scope.find(node.id)
    problem = (
        f"{node.id} gets its value from host code (line {binding.line}), which is never run."
        if binding
        else f"NameError: name '{node.id}' is not defined."
    )
    advice = Advice(" If it is a constant, set it with ", Option("arg", "VALUE", node.id), ".")
    raise CompileError(Message(problem, advice), node.lineno)


def _require_attribute(node: ast.Attribute, names: dict[str, Any]) -> None:
    path, root = [node.attr], node.value
    while isinstance(root, ast.Attribute):
        path, root = [root.attr, *path], root.value
    owner = names.get(root.id) if isinstance(root, ast.Name) else None
    if isinstance(owner, Ref):
        dotted = allowed.canonical(".".join([owner.name, *path]))
        if dotted not in allowed.NAMES | allowed.PREFIXES:
            raise _refusal(dotted, node.lineno)
    elif node.attr not in allowed.ATTRIBUTES:
        raise _refusal(f"The attribute .{node.attr}", node.lineno)


def _refusal(what: str, line: int) -> InputError:
    near = difflib.get_close_matches(what, allowed.NAMES, 1, 0.88)
    hint = f" Did you mean {near[0].removeprefix('numba.')}?" if near else ""
    return InputError(
        f"{what.removeprefix('numba.')} is not allowed in a pasted kernel, which may use "
        f"Numba's cuda functions, number types and math.{hint}",
        line,
    )

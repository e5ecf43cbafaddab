"""Picks a kernel, its helpers and its constants out of a script, through the allow-list."""

import ast
import copy
import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import CompileError, InputError
from ...core.wording import Advice, Message, Option
from ..python.constants import Constants, Ref
from ..python.script import Scope, Script, Spot, defaults
from . import allowed

JIT = "triton.jit"
CONSTEXPR = f"{allowed.LANGUAGE}.constexpr"


@dataclass(frozen=True)
class TritonFunction:
    key: str
    """What the other functions call it by."""
    tree: ast.FunctionDef
    """Allowed throughout, and without decorators, annotations or defaults."""
    constexprs: frozenset[str]
    defaults: Mapping[str, Any]


@dataclass(frozen=True)
class Plain:
    """A global number that is not wrapped in `tl.constexpr`, which Triton may refuse."""

    value: Any


@dataclass
class DeviceCode:
    functions: list[TritonFunction] = field(default_factory=list)
    """The kernel is last."""
    names: dict[str, Any] = field(default_factory=dict)
    """Numbers, texts, tuples and `Ref`s. A dotted name such as `tl.sum` is one name here."""
    pipelines: bool = False
    """Whether a loop asked for `num_stages`."""


def library_name(node: ast.expr | None, scope: Scope) -> str:
    """The full name of what is imported, or empty. For a call, that of what is called."""
    named = Constants().known(node.func if isinstance(node, ast.Call) else node, scope)
    return allowed.canonical(named.name) if isinstance(named, Ref) else ""


def jit_functions(script: Script) -> list[ast.FunctionDef]:
    return [
        function
        for function, scope in script.functions.items()
        if any(library_name(each, scope) == JIT for each in function.decorator_list)
    ]


def constexprs(function: ast.FunctionDef) -> frozenset[str]:
    """Triton goes by the annotation's text too."""
    annotated = (each for each in function.args.args if each.annotation)
    return frozenset(each.arg for each in annotated if "constexpr" in ast.unparse(each.annotation or each))


def device_code(script: Script, kernel: ast.FunctionDef, constants: Constants) -> DeviceCode:
    collector = _Collector(script, constants)
    collector.add(kernel)
    return collector.code


class _Collector:
    def __init__(self, script: Script, constants: Constants) -> None:
        self.script, self.constants, self.code = script, constants, DeviceCode()
        self.marked = jit_functions(script)
        self.keys: dict[ast.FunctionDef, str] = {}

    def add(self, function: ast.FunctionDef) -> str:
        if function in self.keys:
            return self.keys[function]
        key = self.keys[function] = f"{function.name} of line {function.lineno}"
        scope, tree = self.script.functions[function], copy.deepcopy(function)
        tree.decorator_list, tree.args.defaults, tree.returns = [], [], None
        for parameter in tree.args.args:
            parameter.annotation = None
        _require_syntax(tree)
        tree = _Resolver(self, tree, scope).visit(tree)
        values = {
            name: self.constant(node, scope, node.lineno) for name, node in defaults(function).items() if node
        }
        self.code.functions.append(TritonFunction(key, tree, constexprs(function), values))
        return key

    def constant(self, node: ast.expr, scope: Scope, line: int) -> Any:
        written, at = Spot(scope, float("inf")).follow(node)
        if isinstance(node, ast.Name) and node.id in self.constants.overrides:
            written = node
        elif isinstance(written, ast.Call) and written.args and library_name(written, at.scope) == CONSTEXPR:
            written = written.args[0]
        # A script may import one function from wherever each release of Triton has it.
        imports = self.script.module.bindings.get(getattr(written, "id", ""), ())
        names = [allowed.canonical(each.value) for each in imports if isinstance(each.value, str)]
        if name := next((each for each in names if each in allowed.NAMES), None):
            return Ref(name)
        if isinstance(written, ast.Constant) and written.value is None:
            return None
        return _require_constant(self.constants.known(written, *at), node, scope, line)


class _Resolver(ast.NodeTransformer):
    """Replaces each global name, with its dots, by one key of `DeviceCode.names`, so no module is left."""

    def __init__(self, collector: _Collector, tree: ast.FunctionDef, scope: Scope) -> None:
        self.collector, self.scope = collector, scope
        stored = (n for n in ast.walk(tree) if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load))
        self.local = {node.id for node in stored} | set(defaults(tree))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return node if node.id in self.local else self._global(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        root: ast.expr = node
        while isinstance(root, ast.Attribute):
            root = root.value
        is_global = isinstance(root, ast.Name) and root.id not in self.local
        owner = library_name(node.value, self.scope) if is_global else ""
        if owner and owner not in allowed.NAMES:
            return self._global(node)
        if node.attr not in allowed.ATTRIBUTES:
            raise _refusal(f"The attribute .{node.attr}", node.lineno)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == f"{allowed.LANGUAGE}.range":
            self.collector.code.pipelines |= any(each.arg == "num_stages" for each in node.keywords)
            node.keywords = [each for each in node.keywords if each.arg != "num_stages"]
        return node

    def _global(self, node: ast.Name | ast.Attribute) -> ast.expr:
        collector, key = self.collector, ast.unparse(node)
        function = collector.constants.known(node, self.scope)
        if isinstance(function, ast.FunctionDef):
            if function not in collector.marked:
                raise CompileError(
                    f"{key} is an ordinary Python function, which a kernel cannot call. "
                    "Put @triton.jit above it.",
                    node.lineno,
                )
            return ast.copy_location(ast.Name(collector.add(function), ast.Load()), node)
        value = collector.constant(node, self.scope, node.lineno)
        written, at = Spot(self.scope, float("inf")).follow(node)
        if isinstance(value, Ref):
            key = value.name.removeprefix("builtins.")
        elif isinstance(node, ast.Name) and library_name(written, at.scope) != CONSTEXPR:
            value = value if key in collector.constants.overrides else Plain(value)
        if not (isinstance(value, Ref) and value.name.startswith("builtins.")):  # Triton has its own of these
            collector.code.names[key] = value
        return ast.copy_location(ast.Name(key, ast.Load()), node)


def _require_syntax(tree: ast.FunctionDef) -> None:
    if tree.args.posonlyargs or tree.args.kwonlyargs or tree.args.vararg or tree.args.kwarg:
        raise InputError(
            "A pasted Triton function may have only plain parameters, without * or **.", tree.lineno
        )
    for node in ast.walk(tree):
        line = getattr(node, "lineno", tree.lineno)
        is_allowed = isinstance(node, allowed.SYNTAX)
        match node:
            case ast.FunctionDef():
                is_allowed = node is tree
            case ast.Attribute(ctx=ctx):
                is_allowed = isinstance(ctx, ast.Load)
            case ast.keyword(arg=name):  # `_semantic` and `_generator` are the compiler's own
                is_allowed = name is not None and not name.startswith("_")
            case ast.Name(id=name):
                is_allowed = not (name.startswith("__") and name.endswith("__"))
        if not is_allowed:
            shown = ast.unparse(node).partition("\n")[0][:60]
            raise InputError(
                f"`{shown}` is not allowed in a pasted kernel (Python's {type(node).__name__}).", line
            )


def _require_constant(value: Any, node: ast.expr, scope: Scope, line: int) -> Any:
    if isinstance(value, tuple):
        return tuple(_require_constant(each, node, scope, line) for each in value)
    if isinstance(value, Ref):
        if (name := allowed.canonical(value.name)) not in allowed.NAMES:
            raise _refusal(name.removeprefix("builtins."), line)
        return Ref(name)
    if isinstance(value, int | float | str):
        return value
    name = ast.unparse(node)[:60]
    binding = scope.find(name)
    problem = (
        f"{name} gets its value from host code, which is never run."
        if binding or not name.isidentifier()
        else f"NameError: name '{name}' is not defined."
    )
    advice = Advice(" If it is a constant, set it with ", Option("arg", "VALUE", name), ".")
    raise CompileError(Message(problem, advice), line)


def _refusal(what: str, line: int) -> InputError:
    def short(name: str) -> str:
        return name.replace(f"{allowed.LANGUAGE}.", "tl.")

    near = difflib.get_close_matches(short(what), map(short, sorted(allowed.NAMES)), 1, 0.88)
    hint = f" Did you mean {near[0]}?" if near else ""
    return InputError(
        f"{short(what)} is not allowed in a pasted kernel, which may use the functions and types of "
        f"triton.language, apart from inline assembly and tensor descriptors.{hint}",
        line,
    )

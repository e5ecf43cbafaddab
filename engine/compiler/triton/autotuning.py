"""What `@triton.autotune` and `@triton.heuristics` say of a kernel. They are read, and never run."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ..python.constants import Constants
from ..python.script import Binding, Scope, Script, Spot, argument
from .constexprs import as_text
from .device import library_name

MOST_CONFIGURATIONS = 12
"""Checked for one kernel. docs/triton.md states it."""
_MOST_STEPS = 20_000


@dataclass(frozen=True)
class Tuning:
    line: int = 0
    """Of `@triton.autotune`. 0 if there is none."""
    configurations: tuple[Mapping[str, str], ...] = ()
    """The `constexpr` values and `num_warps` of each, as `--arg` would give them."""
    restored: frozenset[str] | None = None
    """The arrays that are put back between the autotuner's runs. None if there is no telling, or no need."""
    heuristics: tuple[tuple[str, ast.expr], ...] = ()


def tuning_of(script: Script, kernel: ast.FunctionDef) -> Tuning:
    scope = script.functions[kernel]
    calls = {library_name(each, scope): each for each in kernel.decorator_list if isinstance(each, ast.Call)}
    heuristics: list[tuple[str, ast.expr]] = []
    for each in kernel.decorator_list:
        if isinstance(each, ast.Call) and library_name(each, scope) == "triton.heuristics":
            heuristics += _entries(argument(each, 0, "values"), Spot(scope, each.lineno))
    if not (call := calls.get("triton.autotune")):
        return Tuning(heuristics=tuple(heuristics))
    at = Spot(scope, call.lineno)
    made = list(islice(_Configs(script).within(argument(call, 0, "configs"), at), 4096))
    has_hook = any(argument(each, None, "pre_hook", "post_hook") for each in (call, *(c for c, _ in made)))
    listed = [
        argument(call, position, name) for position, name in ((3, "reset_to_zero"), (4, "restore_value"))
    ]
    names = [Constants().known(each, *at) for each in listed if each]
    # With one configuration there is nothing to time. And a function that prunes them may leave any.
    is_open = has_hook or len(made) < 2 or not all(isinstance(each, tuple) for each in names)
    values = [] if argument(call, 2, "prune_configs_by") else [_values(*each) for each in made]
    return Tuning(
        call.lineno,
        tuple({tuple(sorted(each.items())): each for each in values}.values()),
        None if is_open else frozenset(name for each in names for name in each if isinstance(name, str)),
        tuple(heuristics),
    )


def _entries(node: ast.expr | None, at: Spot) -> list[tuple[str, ast.expr]]:
    match node and at.follow(node)[0]:
        case ast.Dict(keys, values):
            return [
                (str(k.value), v) for k, v in zip(keys, values, strict=True) if isinstance(k, ast.Constant)
            ]
        case ast.Call(ast.Name("dict"), [], keywords):
            return [(each.arg, each.value) for each in keywords if each.arg]
    return []


def _values(config: ast.Call, at: Spot) -> dict[str, str]:
    warps = argument(config, 1, "num_warps") or ast.Constant(4)
    entries = [*_entries(argument(config, 0, "kwargs"), at), ("num_warps", warps)]
    return {name: text for name, node in entries if (text := as_text(node, at))}


class _Configs:
    """Finds each `triton.Config(...)`, through names, helpers, comprehensions and loops."""

    def __init__(self, script: Script) -> None:
        self.script, self.steps = script, 0

    def within(self, node: ast.AST | None, at: Spot) -> Iterator[tuple[ast.Call, Spot]]:
        self.steps += 1
        match node if self.steps < _MOST_STEPS else None:
            case None:
                return
            case ast.Call() as call if library_name(call, at.scope) == "triton.Config":
                yield call, at
            case ast.Name() as name:
                binding = at.scope.find(name.id, at.line)
                if binding and isinstance(binding.value, ast.FunctionDef):
                    inner = self.script.bodies[binding.value]
                    yield from self._statements(binding.value.body, inner)
                elif binding and isinstance(binding.value, ast.expr) and binding.scope is self.script.module:
                    yield from self.within(binding.value, binding.spot)
            case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops):
                for there in self._turns(loops, at):
                    yield from self.within(element, there)
            case ast.For(target, values, body):
                for there in self._turns([ast.comprehension(target, values, [], 0)], at):
                    yield from self._statements(body, there.scope)
            case ast.If(test, body, orelse) if (holds := Constants().known(test, *at)) is not None:
                yield from self._statements(body if holds else orelse, at.scope)
            case ast.AST() as other:
                for child in ast.iter_child_nodes(other):
                    yield from self.within(child, Spot(at.scope, getattr(child, "lineno", at.line)))

    def _statements(self, body: Sequence[ast.stmt], scope: Scope) -> Iterator[tuple[ast.Call, Spot]]:
        for statement in body:
            yield from self.within(statement, Spot(scope, statement.lineno))

    def _turns(self, loops: Sequence[ast.comprehension], at: Spot) -> Iterator[Spot]:
        if not loops:
            yield at
            return
        loop, items = loops[0], Constants().known(loops[0].iter, *at)
        targets = loop.target.elts if isinstance(loop.target, ast.Tuple) else [loop.target]
        for item in items if isinstance(items, tuple) else ():
            self.steps += 1
            if self.steps >= _MOST_STEPS:
                return
            parts = item if isinstance(item, tuple) and len(targets) > 1 else [item]
            bindings = {
                getattr(target, "id", ""): [Binding(0, at.scope, ast.Constant(part))]
                for target, part in zip(targets, parts, strict=False)
            }
            there = Spot(Scope(at.scope, bindings), at.line)
            if all(Constants().known(test, *there) not in (False, 0) for test in loop.ifs):
                yield from self._turns(loops[1:], there)

"""Whether a thread that misses a barrier left by a plain `return`, which is legal.

A barrier under a condition that differs between threads is not, and the two can compile to the same PTX. So
the source's syntax decides; where it cannot, the answer is no.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

from ....core.ptx.kernel import Kernel

_CONTROLS = ("if_statement", "for_statement", "while_statement", "do_statement", "switch_statement")


@dataclass(frozen=True)
class _Control:
    """An `if` or a loop, by its lines."""

    lines: range
    condition: range
    function: range
    is_if: bool
    returning: tuple[range, ...] = ()
    """Its arms that end in a `return`."""
    bare: bool = False
    """Whether that `return` is all it holds."""


def _python_controls(source: str) -> Iterator[_Control]:
    def lines(first: ast.stmt | ast.expr, last: ast.stmt | ast.expr) -> range:
        return range(first.lineno, (last.end_lineno or last.lineno) + 1)

    try:
        functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    except (SyntaxError, RecursionError):
        return
    for function in functions:
        for node in ast.walk(function):
            if isinstance(node, ast.If | ast.For | ast.While):
                is_if, test = isinstance(node, ast.If), node.iter if isinstance(node, ast.For) else node.test
                arms = [
                    arm
                    for arm in (node.body, node.orelse)
                    if is_if and arm and isinstance(arm[-1], ast.Return)
                ]
                returning = tuple(lines(arm[0], arm[-1]) for arm in arms)
                yield _Control(
                    lines(node, node), lines(node, test), lines(function, function), is_if, returning
                )


def _cpp_controls(source: str) -> Iterator[_Control]:
    def lines(first: Node, last: Node) -> range:
        return range(first.start_point[0] + 1, last.end_point[0] + 2)

    def statements(arm: Node) -> list[Node]:
        inner = [child for child in arm.named_children if child.type != "comment"]
        if arm.type == "else_clause" and inner:
            return statements(inner[0])
        return inner if arm.type == "compound_statement" else [arm]

    root = Parser(Language(tree_sitter_cuda.language())).parse(source.encode()).root_node
    todo = [(root, root)]
    while todo:
        node, function = todo.pop()
        todo += [(child, node if node.type == "function_definition" else function) for child in node.children]
        if node.type in _CONTROLS:
            arms = list(filter(None, map(node.child_by_field_name, ("consequence", "alternative"))))
            ends = [
                arm for arm in arms if [each.type for each in statements(arm)[-1:]] == ["return_statement"]
            ]
            yield _Control(
                lines(node, node),
                lines(node, node.child_by_field_name("condition") or node),
                lines(function, function),
                node.type == "if_statement",
                tuple(lines(arm, arm) for arm in ends),
                bare=len(arms) == 1 == len(ends) and len(statements(arms[0])) == 1,
            )


@lru_cache(maxsize=16)
def _controls(kernel: Kernel) -> tuple[_Control, ...]:
    return tuple((_python_controls if kernel.language == "numba" else _cpp_controls)(kernel.source))


@lru_cache(maxsize=1024)
def returned_plainly(kernel: Kernel, branch: int, barrier: tuple[int, ...]) -> bool:
    """`branch` is the line of the thread's last choice; `barrier`, the barrier's line and its callers'."""
    controls = _controls(kernel)
    around = [each for each in controls if not each.bare and any(line in each.lines for line in barrier)]
    if any(branch in each.condition for each in around):
        return False

    def excuses(guard: _Control) -> bool:
        # In a loop, the thread may have skipped the barrier before it came to a `return` below.
        skipped = any(
            each.is_if and each.function == guard.function and each.lines.stop <= guard.lines.start
            for each in around
        )
        return guard not in around and not skipped

    guards = [
        g for g in controls if g.returning and any(branch in part for part in (g.condition, *g.returning))
    ]
    return any(map(excuses, guards))

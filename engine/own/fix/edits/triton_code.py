"""A Triton kernel's syntax tree, with what its edits ask of it."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate

from ....compiler.python.script import Script, argument, defaults
from ....compiler.syntax.changes import Change
from ....compiler.triton.device import constexprs, jit_functions
from ....compiler.triton.uses import called


class TritonCode:
    def __init__(self, text: str, name: str, line: int) -> None:
        self.text, self.script = text, Script(text)
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(each) + 1 for each in self._lines)]
        named = [each for each in jit_functions(self.script) if each.name == name]
        self.kernel = min(named, key=lambda each: max(each.lineno - line, line - (each.end_lineno or 0)))
        self.calls = [node for node in ast.walk(self.kernel) if isinstance(node, ast.Call)]
        self.assignments = [node for node in ast.walk(self.kernel) if isinstance(node, ast.Assign)]

    def start(self, node: ast.expr | ast.stmt) -> int:
        return self._position(node.lineno, node.col_offset)

    def end(self, node: ast.expr | ast.stmt) -> int:
        return self._position(node.end_lineno or 0, node.end_col_offset or 0)

    def _position(self, line: int, nbytes: int) -> int:
        return self._starts[line - 1] + len(self._lines[line - 1].encode()[:nbytes].decode())

    def written(self, node: ast.expr) -> str:
        return self.text[self.start(node) : self.end(node)]

    def replaced(self, node: ast.expr, text: str) -> Change:
        return Change(self.start(node), self.end(node), text)

    def with_arguments(self, call: ast.Call, text: str) -> Change:
        """After the last argument, and after any brackets around that."""
        last = max(self.end(each) for each in (*call.args, *(keyword.value for keyword in call.keywords)))
        brackets = re.match(r"[\s)]*(?=\))", self.text[last : self.end(call)])
        at = (
            last + len(brackets[0].rstrip())
            if brackets and brackets.end() == self.end(call) - last - 1
            else last
        )
        return Change(at, at, f", {text}")

    def line_before(self, line: int, text: str) -> Change:
        statements = (node for node in ast.walk(self.kernel) if isinstance(node, ast.stmt))
        first = max(each.lineno for each in statements if each.lineno <= line)
        indent = self._lines[first - 1].removesuffix(self._lines[first - 1].lstrip())
        return Change(self._starts[first - 1], self._starts[first - 1], f"{indent}{text}\n")

    def accesses(self, line: int = 0) -> list[ast.Call]:
        """The loads, stores and atomics: all, or those that span a line."""
        found = (c for c in self.calls if c.args and re.fullmatch(r"load|store|atomic_\w+", called(c)))
        return [each for each in found if not line or each.lineno <= line <= (each.end_lineno or 0)]

    def value_of(self, node: ast.expr) -> ast.expr:
        """What a name was last given above it. Any other expression is itself."""
        given = [
            each
            for each in self.assignments
            if isinstance(node, ast.Name)
            and each.lineno < node.lineno
            and ast.unparse(each.targets[0]) == node.id
        ]
        return max(given, key=lambda each: each.lineno).value if given else node

    def is_block(self, node: ast.expr) -> bool:
        """Whether it comes from `tl.arange`."""
        return any(
            called(each) == "arange"
            or (
                isinstance(each, ast.Name)
                and (value := self.value_of(each)) is not each
                and self.is_block(value)
            )
            for each in ast.walk(node)
        )

    def offsets(self, node: ast.expr) -> Iterator[ast.expr]:
        """The blocks of offsets that an address is made of, from the largest part to the smallest."""
        if not self.is_block(node):
            return
        yield node
        if isinstance(node, ast.BinOp):
            yield from (*self.offsets(node.left), *self.offsets(node.right))
        elif (value := self.value_of(node)) is not node:
            yield from self.offsets(value)

    def tiles(self) -> list[str]:
        """The `constexpr` parameters that end a `tl.arange`."""
        ends = (ast.unparse(call.args[-1]) for call in self.calls if called(call) == "arange" and call.args)
        return [name for name in dict.fromkeys(ends) if name in constexprs(self.kernel)]

    def passed(self, name: str) -> list[ast.expr | None]:
        """What each launch passes for a parameter."""
        position = list(defaults(self.kernel)).index(name)
        launches = (call for call, _ in self.script.calls if isinstance(call.func, ast.Subscript))
        own = (call for call in launches if ast.unparse(call.func).startswith(f"{self.kernel.name}["))
        return [argument(call, position, name) for call in own]


def mask_of(access: ast.Call) -> ast.expr | None:
    return argument(access, 1 if called(access) == "load" else 2, "mask")

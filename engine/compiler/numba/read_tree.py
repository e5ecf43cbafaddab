"""Python's syntax as the shared tree."""

import ast
from itertools import accumulate
from typing import Any

from ..python.script import parse
from ..syntax.code import Code
from ..syntax.tree import NOTHING, Node

_SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.And: "&&",
    ast.Or: "||", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.USub: "-", ast.UAdd: "+", ast.Not: "!", ast.Invert: "~",
}  # fmt: skip


def read_code(text: str, kernel: str, line: int) -> Code:
    return Code(text, _Reader(text).block(parse(text).body), kernel, line, python=True)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def offset(self, line: int, column: int) -> int:
        """Python counts columns in bytes."""
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def node(self, kind: str, of: Any, op: str = "", /, **parts: Any) -> Node:
        start, end = self.offset(of.lineno, of.col_offset), self.offset(of.end_lineno, of.end_col_offset)
        return Node(kind, (start, end), self.text[start:end], op, **parts)

    def block(self, body: list[ast.stmt]) -> Node:
        if not body:
            return NOTHING
        items = [self.statement(each) for each in body]
        start, end = items[0].start, items[-1].end
        on_header_line = self.text[self.starts[body[0].lineno - 1] : start].strip()
        return Node("block", (start, end), self.text[start:end], "" if on_header_line else ":", items)

    def statement(self, node: ast.stmt) -> Node:
        value = self.value
        match node:
            case ast.FunctionDef():
                given = [self.node("declare", a, left=self.node("name", a)) for a in node.args.args]
                for parameter, arg in zip(given, node.args.args, strict=True):
                    parameter.left.text = arg.arg
                return self.node("function", node, node.name, items=given, body=self.block(node.body))
            case ast.If():
                body, orelse = self.block(node.body), self.block(node.orelse)
                return self.node("if", node, test=value(node.test), body=body, orelse=orelse)
            case ast.While():
                return self.node("loop", node, "while", test=value(node.test), body=self.block(node.body))
            case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=bounds)):
                parts = {"left": value(node.target), "body": self.block(node.body)}
                return self.node("loop", node, "range", items=map(value, bounds), **parts)
            case ast.For():
                return self.node("loop", node, left=value(node.target), body=self.block(node.body))
            case ast.Return() | ast.Break() | ast.Continue():
                return self.node(
                    "jump", node, type(node).__name__.lower(), right=value(vars(node).get("value"))
                )
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                items = [self.assignment(node, *pair) for pair in zip(targets, values, strict=False)]
            case ast.Assign():
                items = [self.assignment(node, target, node.value) for target in node.targets]
            case ast.AnnAssign(value=ast.expr() as given_value):
                items = [self.assignment(node, node.target, given_value)]
            case ast.AugAssign():
                sign = _SIGNS.get(type(node.op), "@") + "="
                items = [self.node("assign", node, sign, left=value(node.target), right=value(node.value))]
            case ast.Expr():
                items = [value(node.value)]
            case _:
                inner = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)]
                items = [self.block(inner)]
        return self.node("simple", node, items=items)

    def assignment(self, node: ast.stmt, target: ast.expr, given: ast.expr) -> Node:
        match given:
            case ast.Call(func=ast.Attribute(attr="array", value=ast.Attribute(attr=space))):
                named = dict(zip(("shape", "dtype"), given.args, strict=False))
                named |= {keyword.arg or "": keyword.value for keyword in given.keywords}
                shape = named.get("shape")
                sizes = [self.value(size) for size in getattr(shape, "elts", [shape])]
                is_dynamic = len(sizes) == 1 and sizes[0].text == "0"
                words = [space, "[", "extern"] if is_dynamic else [space, "["]
                parts = {"left": self.value(target), "type": self.value(named.get("dtype"))}
                return self.node("declare", node, items=sizes, words=words, **parts)
        return self.node("assign", node, "=", left=self.value(target), right=self.value(given))

    def value(self, node: ast.expr | None) -> Node:
        value = self.value
        match node:
            case None:
                return NOTHING
            case ast.Name():
                return self.node("name", node)
            case ast.Constant(value=int() | float()):
                return self.node("number", node)
            case ast.Attribute():
                return self.node("member", node, node.attr, left=value(node.value))
            case ast.Subscript():
                return self.node("index", node, left=value(node.value), right=value(node.slice))
            case ast.Call():
                called, items = value(node.func), [*node.args, *(each.value for each in node.keywords)]
                if called.kind == "index":
                    parts = {"left": called.left, "right": called.right}
                    return self.node("launch", node, called.left.text, items=map(value, items), **parts)
                return self.node("call", node, called.op or called.text, items=map(value, items), left=called)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                sign = _SIGNS.get(type(op), "")
                return self.node("binary", node, sign, left=value(left), right=value(right))
            case ast.BoolOp(op, [head, *rest]):
                joined = value(head)
                for each in rest:
                    joined = self.node("binary", node, _SIGNS[type(op)], left=joined, right=value(each))
                return joined
            case ast.UnaryOp():
                return self.node("unary", node, _SIGNS[type(node.op)], right=value(node.operand))
            case ast.IfExp():
                parts = {"left": value(node.body), "right": value(node.orelse)}
                return self.node("choice", node, test=value(node.test), **parts)
        inner = [value(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return self.node("other", node, type(node).__name__.lower(), items=inner)

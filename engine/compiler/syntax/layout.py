"""Adds, moves and wraps statements in the text's own layout: its indentation, braces and comments.

New code comes as lines with no margin, in which a leading tab is one level.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from .changes import Change, applied
from .code import Code
from .tree import Node

_REMARK = re.compile(r"[ \t]*(#.*|//.*|/\*.*\*/[ \t]*)?")
_ATTACHED = re.compile(r"[ \t]*(#\s*pragma\b|//)")


class Layout:
    def __init__(self, code: Code) -> None:
        self.code, self.text = code, code.text

    @cached_property
    def unit(self) -> str:
        """One level of indentation."""
        for block in self.code.walk("block"):
            if block.items and self._starts_line(inner := block.items[0]):
                return self._margin(inner).removeprefix(self._margin(block.parent))
        return "    "

    @cached_property
    def _braces_stand_alone(self) -> bool:
        bodies = [each.body for each in self.code.walk("if", "loop") if each.body.op == "{"]
        return bool(bodies) and all(map(self._starts_line, bodies))

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _line_end(self, position: int) -> int:
        return len(self.text) if (end := self.text.find("\n", position)) < 0 else end

    def _margin(self, node: Node) -> str:
        head = self.text[self._line_start(node.start) : node.start]
        return head[: len(head) - len(head.lstrip())]

    def _starts_line(self, node: Node) -> bool:
        return not self.text[self._line_start(node.start) : node.start].strip()

    def _ends_line(self, node: Node) -> bool:
        return bool(_REMARK.fullmatch(self.text, node.end, self._line_end(node.end)))

    def _indented(self, lines: Iterable[str], margin: str) -> str:
        """Each on a new line."""
        spaced = (re.sub(r"^\t*", lambda tabs: margin + self.unit * len(tabs[0]), line) for line in lines)
        return "".join(f"\n{line}" if line.strip() else "\n" for line in spaced)

    def _inline(self, lines: Iterable[str]) -> str:
        return " ".join(line.strip() for line in lines)

    def lines(self, node: Node, changes: Iterable[Change] = ()) -> list[str]:
        """A statement, or the statements of a block, with their comments: to be put elsewhere."""
        if node.kind == "block":
            return self.lines_of(node.items, changes)
        return self.lines_of([node], changes)

    def lines_of(self, run: Sequence[Node], changes: Iterable[Change] = ()) -> list[str]:
        if not run:
            return []
        start, end = self._with_remarks(run[0], run[-1]) if self._starts_line(run[0]) else (run[0].start, 0)
        end = end or run[-1].end
        inside = (Change(c.start - start, c.end - start, c.text) for c in changes if start <= c.start <= end)
        lines = applied(self.text[start:end], inside).split("\n")
        return [line.removeprefix(self._margin(run[0])) for line in lines]

    def _with_remarks(self, head: Node, tail: Node) -> tuple[int, int]:
        """From the comments and pragmas above `head`, which starts a line, to the comment after `tail`."""
        start = self._line_start(head.start)
        while start:
            above = self.text[self._line_start(start - 1) : start - 1]
            if not (above.lstrip().startswith("#") if self.code.python else _ATTACHED.match(above)):
                break
            start = self._line_start(start - 1)
        return start, self._line_end(tail.end) if self._ends_line(tail) else tail.end

    def replace(self, statement: Node, lines: Sequence[str]) -> list[Change]:
        """The comment after it stays with the first line."""
        if len(lines) == 1:
            return [Change(statement.start, statement.end, lines[0])]
        if self.code.python and not statement.parent.op:
            return self._unfold(statement, lines)
        if not (self._starts_line(statement) and self._ends_line(statement)):
            return [*self._braces(statement), Change(statement.start, statement.end, self._inline(lines))]
        return [Change(statement.start, statement.end, lines[0]), *self.after(statement, lines[1:])]

    def rebuild(self, statement: Node, lines: Sequence[str]) -> list[Change]:
        """For a statement whose own lines, with their comments, are among the new ones."""
        if not self._starts_line(statement):
            return self.replace(statement, lines)
        # A comment on the header, or one that ends the body, is in none of the body's statements.
        marker = "#" if self.code.python else "//"
        remarks = re.findall(rf"{marker}.*", statement.text)
        lost = [remark for remark in remarks if not any(remark in line for line in lines)]
        tail = self.text[statement.end : self._line_end(statement.end)]
        keeps_tail = tail.strip() and any(line.endswith(tail) for line in lines)
        end = statement.end + (len(tail) if keeps_tail else 0)
        text = self._indented([*lost, *lines], self._margin(statement))[1:]
        return [*self._braces(statement), Change(self._line_start(statement.start), end, text)]

    def after(self, statement: Node, lines: Sequence[str]) -> list[Change]:
        if self.code.python and not statement.parent.op:
            return self._unfold(statement, [statement.text, *lines])
        if self._ends_line(statement) and (self._starts_line(statement) or self.code.python):
            end = self._line_end(statement.end)
            added = Change(end, end, self._indented(lines, self._margin(statement)))
        else:
            added = Change(statement.end, statement.end, f" {self._inline(lines)}")
        return [added, *self._braces(statement)]

    def before(self, statement: Node, lines: Sequence[str]) -> list[Change]:
        if self.code.python and not statement.parent.op:
            return self._unfold(statement, [*lines, statement.text])
        if self._starts_line(statement):
            start, _ = self._with_remarks(statement, statement)
            added = Change(start, start, self._indented(lines, self._margin(statement))[1:] + "\n")
        else:
            added = Change(statement.start, statement.start, f"{self._inline(lines)} ")
        return [*self._braces(statement), added]

    def remove(self, statement: Node) -> list[Change]:
        if len(statement.parent.items) == 1 and statement.parent.op != "{":
            return self.replace(statement, ["pass" if self.code.python else "{}"])
        end = self._line_end(statement.end)
        if self._starts_line(statement) and not self.text[statement.end : end].strip():
            return [Change(self._line_start(statement.start) - 1, end, "")]
        rest = self.text[statement.end : end]
        return [Change(statement.start, end - len(rest.lstrip()), "")]

    def _unfold(self, statement: Node, lines: Sequence[str]) -> list[Change]:
        """Python's `if x: statement` gets lines of its own."""
        start = len(self.text[: statement.start].rstrip())
        return [Change(start, statement.end, self._indented(lines, self._margin(statement) + self.unit))]

    def _braces(self, statement: Node) -> list[Change]:
        """For a body that has none, and is to get a second statement."""
        block = statement.parent
        if block.op or block.kind != "block":
            return []
        if not (self._starts_line(statement) and self._ends_line(statement)):
            return [Change(block.start, block.start, "{ "), Change(block.end, block.end, " }")]
        margin, end = self._margin(block.parent), self._line_end(block.end)
        header = self.text[: self._line_start(block.start)].rstrip()
        opening = len(re.sub(r"[ \t]*//.*\Z", "", header))
        if self._braces_stand_alone:
            return [Change(len(header), len(header), f"\n{margin}{{"), Change(end, end, f"\n{margin}}}")]
        return [Change(opening, opening, " {"), Change(end, end, f"\n{margin}}}")]

    def under(self, header: str, lines: Sequence[str]) -> list[str]:
        """A branch or a loop with this body."""
        body = [f"\t{line}" for line in lines]
        if self.code.python:
            return [f"{header}:", *body]
        if len(lines) == 1:
            return [f"{header} {lines[0]}"]
        return [*([header, "{"] if self._braces_stand_alone else [f"{header} {{"]), *body, "}"]

    def when(self, test: str, lines: Sequence[str]) -> list[str]:
        return self.under(f"if {test}" if self.code.python else f"if ({test})", lines)

    def guard(self, statement: Node, test: str) -> list[Change]:
        """So that it runs only where the test holds."""
        if branch := statement.own_branch:
            return [self.narrow(branch.test, test)]
        if self.code.python:
            own = statement.text.count("\n") + 1
            return self.rebuild(statement, self.when(test, self.lines(statement)[-own:]))
        braces = self._braces(statement) if statement.parent.parent.orelse else []
        return [*braces, Change(statement.start, statement.start, f"if ({test}) ")]

    def narrow(self, test: Node, more: str) -> Change:
        old = f"({test.text})" if test.op == "||" or test.kind == "choice" else test.text
        return Change(test.start, test.end, f"{old} {'and' if self.code.python else '&&'} {more}")

    def top(self, lines: Sequence[str]) -> list[Change]:
        """Before all device code: for an import, or a helper."""
        head = min(self.code.functions, key=lambda function: function.start)
        earlier = [each for each in self.code.root.items if each.end <= head.start]
        if self.code.python and (
            imports := [e for e in earlier if re.match(r"(import|from) (?!__)", e.text)]
        ):
            return self.before(imports[0], lines)
        start = self._line_start(head.start)
        while start and re.match(
            r"\s*(@|template\b|//|# )", self.text[self._line_start(start - 1) : start - 1]
        ):
            start = self._line_start(start - 1)
        return [Change(start, start, self._indented([*lines, ""], "")[1:] + "\n")]

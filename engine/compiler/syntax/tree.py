"""The syntax that Numba and CUDA C++ share, so that an edit is written once for both.

| kind | parts |
|---|---|
| `function` | `op` is its name; `items` are its parameters; `type`, `body` |
| `block` | `items`; `op` is `{` with braces, `:` when indented, and empty for a body with neither |
| `simple` | a statement without a body: `items` are its assignments, declarations or expressions |
| `if` | `test`, `body`, `orelse` |
| `loop` | `init`, `test`, `step`, `body`; with `op` `range`, the variable `left` and the arguments `items` |
| `jump` | `op` is `return`, `break` or `continue`; `right` |
| `assign` | `left`, `op` (`=`, `+=`, `++`), `right` |
| `declare` | `left`, `type`, `right`; `items` are an array's sizes, and `words` its qualifiers |
| `index` | `left[right]`; `*left` has no `right` |
| `call` | `left(items)`; `op` is the last word of the name |
| `launch` | `left(items)`; the `items` of `right` are the grid, the block and the rest |
| `binary`, `unary` | `left`, `op`, `right` |
| `cast` | `type`, `right` |
| `choice` | `left` where `test` holds, and otherwise `right` |
| `member` | `left`, and the field `op` |
| `name`, `number`, `other` | only their text, and perhaps `items` |
"""

from collections.abc import Iterable, Iterator
from typing import Any

_PARTS = ("init", "type", "test", "left", "right", "step", "body", "orelse")
STATEMENTS = ("simple", "if", "loop", "jump")


class Node:
    """A part that is absent is `NOTHING`, which is false and has every part: `node.left.left` cannot fail."""

    parent: "Node"
    init: "Node"
    type: "Node"
    test: "Node"
    left: "Node"
    right: "Node"
    step: "Node"
    body: "Node"
    orelse: "Node"

    def __init__(
        self,
        kind: str = "",
        span: tuple[int, int] = (0, 0),
        text: str = "",
        op: str = "",
        items: Iterable["Node"] = (),
        words: Iterable[str] = (),
        **parts: Any,
    ) -> None:
        self.kind, (self.start, self.end), self.text, self.op = kind, span, text, op
        self.items, self.words = [item for item in items if item], frozenset(words)
        vars(self).update(parts)
        self.children = sorted(filter(None, [*parts.values(), *self.items]), key=lambda child: child.start)
        for child in self.children:
            child.parent = self

    def __bool__(self) -> bool:
        return bool(self.kind)

    def __contains__(self, other: "Node") -> bool:
        return any(node is self for node in other.upwards())

    @property
    def compact(self) -> str:
        """Its text without spaces, for comparing."""
        return "".join(self.text.split())

    @property
    def statement(self) -> "Node":
        return self.around(*STATEMENTS)

    @property
    def function(self) -> "Node":
        return self.around("function")

    @property
    def own_branch(self) -> "Node":
        """The `if`, with no `else`, whose whole body is this statement."""
        branch = self.parent.parent
        alone = branch.kind == "if" and branch.body.items == [self] and not branch.orelse
        return branch if alone else NOTHING

    def walk(self, *kinds: str) -> Iterator["Node"]:
        """Itself and all within it, in the order of the text."""
        todo = [self] if self else []
        while todo:
            node = todo.pop()
            if not kinds or node.kind in kinds:
                yield node
            todo += reversed(node.children)

    def upwards(self, *kinds: str) -> Iterator["Node"]:
        """Itself and all around it, innermost first."""
        node = self
        while node:
            if not kinds or node.kind in kinds:
                yield node
            node = node.parent

    def around(self, *kinds: str) -> "Node":
        return first(self.upwards(*kinds))

    def names(self) -> set[str]:
        return {node.text for node in self.walk("name")}

    def terms(self, op: str) -> list["Node"]:
        """`a`, `b` and `c` of `a + b + c`."""
        if self.kind == "binary" and self.op == op:
            return [*self.left.terms(op), *self.right.terms(op)]
        return [self] if self else []

    def following(self) -> list["Node"]:
        """The statements after it in its block."""
        return [each for each in self.parent.items if each.start >= self.end]


NOTHING = Node()
for _part in ("parent", *_PARTS):
    setattr(Node, _part, NOTHING)


def first(nodes: Iterable[Node]) -> Node:
    return next(iter(nodes), NOTHING)

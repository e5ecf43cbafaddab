"""A kernel with its helpers and its launches, and where each value in it comes from."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from .tree import NOTHING, Node, first

_THREAD = re.compile(r"(\w+\.)*(threadIdx\.\w|laneid|grid\(\d\)|thread_rank\(\)|meta_group_rank\(\))")
_BLOCK = re.compile(r"(\w+\.)*(blockIdx\.\w|grid\(\d\)|block_rank\(\)|group_index\(\))")
_SIZES = ("size", "shape", "ndim", "dtype", "itemsize")


def is_barrier(node: Node) -> bool:
    """Whether it is a call that holds a whole block."""
    return (
        node.kind == "call"
        and node.op.lstrip("_").startswith(("syncthreads", "sync"))
        and not is_warp_call(node)
    )


def is_warp_call(node: Node) -> bool:
    """Whether it is a call whose first argument is a mask of lanes."""
    return node.kind == "call" and (node.op.endswith("_sync") or node.op.endswith("syncwarp"))


def is_meeting(node: Node) -> bool:
    return is_barrier(node) or is_warp_call(node)


def is_atomic(node: Node) -> bool:
    return node.kind == "call" and bool(re.search(r"atomic|\bfetch_", node.left.text, re.I))


def is_stored(node: Node) -> bool:
    return node.parent.kind == "assign" and node.parent.left is node


class Code:
    def __init__(self, text: str, root: Node, kernel: str, line: int, *, python: bool) -> None:
        """`line` lies in the kernel or near it, and tells apart kernels of one name."""
        self.root, self.text, self.python = root, text, python
        self._line_ends = [found.end() for found in re.finditer("\n", self.text)]
        self._functions: dict[str, list[Node]] = defaultdict(list)
        for function in self.root.walk("function"):
            self._functions[function.op].append(function)
        self.kernel = min(self._functions[kernel], key=lambda f: abs(self.line(f) - line), default=NOTHING)
        self._calls: dict[Node, list[Node]] = defaultdict(list)
        self.setters, self.sources, self.arrays = (
            cache(self._set_by),
            cache(self._sources),
            cache(self._arrays),
        )
        self.functions = [self.kernel] if self.kernel else []
        for function in self.functions:
            for call in function.walk("call"):
                for callee in self.callees(call):
                    self._calls[callee].append(call)
                    if callee not in self.functions:
                        self.functions.append(callee)
        self._nodes = [node for function in self.functions for node in function.walk()]
        self.launches = [launch for launch in self.root.walk("launch") if launch.op == kernel]

    def line(self, node: Node) -> int:
        return self.line_at(node.start)

    def line_at(self, position: int) -> int:
        return bisect(self._line_ends, position) + 1

    def walk(self, *kinds: str) -> Iterator[Node]:
        """All device code."""
        return (node for node in self._nodes if node.kind in kinds)

    def on_line(self, line: int, *kinds: str) -> list[Node]:
        """A compiler may name any line of a statement that has several."""
        found = [node for node in self.walk(*kinds) if self.line(node) == line]
        wrapped = (s for s in self.walk("simple", "jump") if self.line(s) <= line <= self.line_at(s.end))
        return found or [node for statement in wrapped for node in statement.walk(*kinds)]

    def callees(self, call: Node) -> list[Node]:
        return self._functions.get(call.op, []) if call.left.kind != "member" else []

    def calls(self, function: Node) -> list[Node]:
        return self._calls.get(function, [])

    def outwards(self, node: Node) -> list[Node]:
        """It, and the calls by which the kernel gets to it."""
        found = [node]
        for each in found:
            found += [call for call in self.calls(each.function) if call not in found]
        return found

    def runs(self, node: Node, what: Callable[[Node], bool]) -> bool:
        """Whether it, or a helper that it calls, holds such a call."""
        found = [node]
        for each in found:
            for call in each.walk("call"):
                if what(call):
                    return True
                found += [function for function in self.callees(call) if function not in found]
        return False

    @cached_property
    def _setters(self) -> dict[tuple[Node, str], list[Node]]:
        setters: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        for node in self.root.walk("assign", "declare", "loop"):
            for name in node.left.items if node.left.op == "tuple" else [node.left]:
                if name.kind == "name":
                    setters[self._scope(name), name.text].append(node)
        return setters

    @cached_property
    def _declared(self) -> set[tuple[Node, str]]:
        """Python has a scope for each function; here the variable of a `for` has one too."""
        if not self.python:
            scopes = ("block", "loop", "function")
            return {(node.around(*scopes), node.left.text) for node in self.root.walk("declare")}
        return {
            (node if node.kind == "loop" else node.function or self.root, name)
            for node in self.root.walk("assign", "declare", "loop")
            if node.left.kind != "index"
            for name in node.left.names()
        }

    def _scope(self, at: Node, name: str = "") -> Node:
        return first(scope for scope in at.upwards() if (scope, name or at.text) in self._declared)

    def _set_by(self, at: Node, name: str = "") -> list[Node]:
        """The declarations, assignments and loops that give a name its values, as seen from `at`."""
        return self._setters.get((self._scope(at, name), name or at.text), [])

    def declaration(self, name: Node) -> Node:
        return first(each for each in self.setters(name) if each.kind == "declare")

    def values(self, name: Node) -> list[Node]:
        """What it is set to; for a helper's parameter, the arguments."""
        values = []
        for setter in self.setters(name):
            if setter.parent.kind == "function":
                at = setter.parent.items.index(setter)
                values += [value for call in self.calls(setter.parent) for value in call.items[at : at + 1]]
            else:
                values += setter.items if setter.kind == "loop" else [setter.right] if setter.right else []
        return values

    def resolved(self, node: Node) -> Node:
        """The expression that a name stands for, if it is set once."""
        values = self.values(node) if node.kind == "name" and len(self.setters(node)) == 1 else []
        return values[0] if len(values) == 1 and self.setters(node)[0].kind != "loop" else node

    def _sources(self, node: Node) -> list[Node]:
        """It, and all that goes into it through variables, indices included."""
        return _closure(node, lambda each: self.values(each) if each.kind == "name" else self._inner(each))

    def _inner(self, node: Node) -> list[Node]:
        if (node.kind == "member" and node.op in _SIZES) or (node.kind == "call" and node.op == "len"):
            return []
        returns = (jump.right for function in self.callees(node) for jump in function.walk("jump"))
        return [*node.children, *(returns if node.kind == "call" else ())]

    def by_thread(self, node: Node) -> bool:
        """Whether it may differ between the threads of a block."""
        return self._asks(node, _THREAD)

    def by_block(self, node: Node) -> bool:
        return self._asks(node, _BLOCK)

    def _asks(self, node: Node, builtin: re.Pattern[str]) -> bool:
        return any(
            each.kind in ("member", "call") and builtin.fullmatch(each.compact) for each in self.sources(node)
        )

    def _arrays(self, node: Node) -> set[str]:
        """The names of the memory that a pointer, a row or a cell is in, its aliases included."""

        def bases(each: Node) -> list[Node]:
            if each.kind == "name":
                aliases = self.python or self.declaration(each).words & {"*", "&"}
                return self.values(each) if aliases or self.declaration(each).type.text == "auto" else []
            if each.kind == "index" and each is not node and not self._is_row(each):
                return []
            if each.kind == "call":
                return [each.left.left]
            return [each.left, each.right] if each.kind in ("binary", "choice") else [each.left or each.right]

        return {each.text for each in _closure(node, bases) if each.kind == "name"}

    def _is_row(self, index: Node) -> bool:
        return self.python or index.parent.op == "&" or index.parent.kind in ("index", "declare", "call")

    def cells(self, node: Node) -> list[Node]:
        """Its accesses to memory: subscripts, `*p`, and variables that threads share."""
        return [each for each in node.walk("index", "name") if self._is_cell(each)]

    def _is_cell(self, node: Node) -> bool:
        if node.parent.left is node and node.parent.kind in ("index", "declare"):
            return False
        if node.kind == "index":
            return node.left.op not in _SIZES and node.right.op != "slice"
        words = self.declaration(node).words
        return bool(words & {"shared", "device"}) and not words & {"[", "*"}

    def made_of(self, node: Node) -> list[Node]:
        """All whose value may flow into it, through memory too. An index or a test only chooses."""

        def earlier(each: Node) -> list[Node]:
            if each.kind == "name":
                return [*self.values(each), *self._stored.get(each.text, [])]
            if each.kind == "index":
                return [value for name in self.arrays(each) for value in self._stored.get(name, [])]
            if is_warp_call(each):
                return each.items[1:2]
            return [inner for inner in self._inner(each) if inner is not each.test]

        return _closure(node, earlier)

    @cached_property
    def _stored(self) -> dict[str, list[Node]]:
        stores = [(node.left, node.right) for node in self.walk("assign") if node.left.kind == "index"]
        stores += [
            (call.items[0], call.items[-1]) for call in self.walk("call") if is_atomic(call) and call.items
        ]
        stored = defaultdict(list)
        for target, value in stores:
            for name in self.arrays(target):
                stored[name].append(value)
        return stored

    def uneven(self, node: Node) -> list[Node]:
        """The branches and loops around it, in its function, that a block's threads may take differently."""
        return [
            each
            for each in node.parent.upwards("if", "loop")
            if node not in each.test and any(map(self.by_thread, [each.test, *each.items]))
        ]

    def all_reach(self, node: Node) -> bool:
        return not any(self.uneven(each) for each in self.outwards(node))


def _closure(start: Node, step: Callable[[Node], Iterable[Node]]) -> list[Node]:
    found, seen = [start] if start else [], {start}
    for node in found:
        fresh = [each for each in dict.fromkeys(step(node)) if each and each not in seen]
        seen.update(fresh)
        found += fresh
    return found

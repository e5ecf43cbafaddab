"""A kernel's code and symptoms, with the questions that the edits ask about them."""

import math
import re
from collections.abc import Iterator
from functools import cache

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import Code, is_atomic, is_stored
from ....compiler.syntax.layout import Layout
from ....compiler.syntax.spelling import Spelling, operand
from ....compiler.syntax.tree import NOTHING, Node, first
from ....core.number_types import NAMED
from ....core.trace.hazards import Access, Hazard
from .edit import Symptoms

_CPP_TYPES = {each.cpp: name for name, each in NAMED.items()} | {
    "unsigned": "uint32", "uint": "uint32", "long": "int64", "size_t": "uint64", "char": "int8",
    "half": "float16", "nv_bfloat16": "bfloat16", "int": "int32", "short int": "int16",
}  # fmt: skip


class EditContext:
    def __init__(self, code: Code, symptoms: Symptoms) -> None:
        self.code, self.symptoms, self.python = code, symptoms, code.python
        self.carries = cache(self._carries)
        self.layout = Layout(code)
        self.words = Spelling(code, self.layout)
        self.inputs, self.outputs = self.named("input"), self.named("output")
        self.dtype = symptoms.dtypes[self.inputs[0]]
        self.n, self.threads = math.prod(symptoms.shape), math.prod(symptoms.block)

    def named(self, role: str) -> list[str]:
        return [name for name, each in self.symptoms.roles.items() if each == role]

    def fault_of(self, hazard: Hazard) -> tuple[Hazard, ...]:
        return next(fault for fault in self.symptoms.faults if any(each is hazard for each in fault))

    def cells(self, access: Access, array: str) -> list[Node]:
        """The expressions on the access's line that may have made it."""
        code = self.code
        cells = [
            c
            for node in code.on_line(access.line, "index", "name")
            for c in code.cells(node)[:1]
            if c is node
        ]
        cells = [cell for cell in cells if array in code.arrays(cell)] or cells
        if access.action == "write":
            return [cell for cell in cells if is_stored(cell)]
        if access.action == "read":
            return [cell for cell in cells if not is_stored(cell) or cell.parent.op != "="]
        return []

    def statements(self, access: Access, array: str = "") -> list[Node]:
        found = self.cells(access, array) if array else []
        if access.action == "atomic":
            found = [call for call in self.code.on_line(access.line, "call") if is_atomic(call)]
        found = found or self.code.on_line(access.line, "simple", "jump")
        return list(dict.fromkeys(each.statement for each in found))

    def is_input(self, cell: Node) -> bool:
        return cell.kind == "index" and bool(self.code.arrays(cell) & set(self.inputs))

    def is_global(self, cell: Node) -> bool:
        return cell.kind == "index" and bool(self.code.arrays(cell) & self.symptoms.roles.keys())

    def loads(self, node: Node) -> list[Node]:
        """The reads of an input array within the node."""
        return [cell for cell in self.code.cells(node) if self.is_input(cell) and not is_stored(cell)]

    def _carries(self, node: Node) -> bool:
        """Whether the node's value is made from the inputs."""
        return any(self.is_input(each) and each.left.op != "shape" for each in self.code.made_of(node))

    def array(self, cell: Node) -> Node:
        """The declaration of the memory that a cell is in, if the code sets that aside itself."""
        names = self.code.arrays(cell)
        found = (
            d for d in self.code.root.walk("declare") if d.left.text in names and d.words & {"[", "shared"}
        )
        return min(found, key=lambda each: each.function is not cell.function, default=NOTHING)

    def dtype_named(self, name: str) -> str:
        """NumPy's name for a type in the source. It is empty if that is not a plain number type."""
        if self.python:
            word = re.split(r"\W+", name.strip("\"'"))[-1]
            return {"int": "int64"}.get(word) or (word if word in NAMED else "")
        name = re.sub(r"^std::|(?<=\d)_t$", "", " ".join(name.split()))
        alias = re.search(
            rf"typedef\s+([\w ]+?)\s+{re.escape(name)}\s*;|using\s+{re.escape(name)}\s*=\s*([\w ]+);",
            self.code.text,
        )
        name = (alias[1] or alias[2]) if alias else name
        return _CPP_TYPES.get(name) or (name if name in NAMED else "")

    def dtype_of(self, node: Node) -> str:
        """NumPy's name for the type of a cell or a variable."""
        name = node.left if node.kind == "index" else node
        given = next(
            (self.symptoms.dtypes[n] for n in self.code.arrays(node) if n in self.symptoms.dtypes), ""
        )
        return self.dtype_named(self.code.declaration(name).type.text) or given or self.dtype

    def type_of(self, cell: Node) -> str:
        """The type of a cell or a variable, as C++ writes it."""
        written = self.code.declaration(cell.left if cell.kind == "index" else cell).type.text
        return NAMED[self.dtype_of(cell)].cpp if written in ("", "auto") else written

    def operators(self) -> list[str]:
        """The operations that may combine two partial results here, the likeliest first."""
        if self.symptoms.operator:
            return [self.symptoms.operator]
        called = [op for call in self.code.walk("call") for op in ("max", "min") if op in call.op.lower()]
        picks = list(dict.fromkeys([op for op in ("max", "min") if op in (self.symptoms.op or "")] + called))
        adds = any(
            each.op in ("+=", "+") and self.carries(each) for each in self.code.walk("assign", "binary")
        )
        found = ["add", *picks] if adds or not picks else picks
        return found if self.symptoms.op else found[:1]

    def identities(self, node: Node) -> Iterator[tuple[str, list[Change]]]:
        """The identity of each likely operation in the type of a cell or variable, with its imports."""
        return (self.words.identity(operator, self.dtype_of(node)) for operator in self.operators())

    def _passed(self, role: str, at: Node) -> str:
        """The name under which a parameter with this role is known there, in the kernel or a helper."""
        names = self.named(role)
        if at.function is self.code.kernel:
            return next(iter(names), "")
        return first(
            p for p in at.function.items if any(v.text in names for v in self.code.values(p.left))
        ).left.text

    def count(self, cell: Node) -> str:
        """How the code can tell, at this cell, the length of the parameter that it is in."""
        if (passed := self._passed("count", cell)) and (self.is_input(cell) or not self.python):
            return passed
        if not self.python:
            constant = re.search(rf"(?:#\s*define|const\w*\s[\w ]+)\s(\w+)[ \t=(]+{self.n}\b", self.code.text)
            return constant[1] if constant else ""
        array = cell.left.text
        spellings = (f"{array}.size", f"len({array})", f"{array}.shape[0]")
        named = [name for each in spellings if (name := self.words.named(each, cell)) != each]
        return (named or [each for each in spellings if each in self.code.kernel.text] or spellings)[0]

    def inside(self, cell: Node) -> str:
        """The test that an index is inside its parameter; empty if the code cannot tell."""
        index, columns = cell.right, self._passed("columns", cell)
        if index.op == "tuple":
            sides = [(each, f"{cell.left.text}.shape[{axis}]") for axis, each in enumerate(index.items)]
        elif columns and index:
            sides = list(self._row_and_column(cell, columns))
        else:
            sides = [(index, self.count(cell))] if index else []
        varying = [side for side in sides if self.code.by_thread(side[0])] or sides
        return self.words.both.join(f"{operand(each, '<')} < {bound}" for each, bound in varying if bound)

    def _row_and_column(self, cell: Node, columns: str) -> Iterator[tuple[Node, str]]:
        """The parts of `x[row * columns + column]`, each with its bound."""
        rows, terms = self._passed("rows", cell), self.code.resolved(cell.right).terms("+")
        if len(terms) > 1 and not any(columns in term.names() for term in terms):
            terms = [cell.right]
        for term in terms:
            factors = [each for each in term.terms("*") if each.text != columns]
            if len(factors) == 1 and factors[0] is not term:
                yield factors[0], rows
            else:
                one_a_row = not self.is_input(cell) and len(terms) == 1 and self.symptoms.operator
                yield term, rows if one_a_row else columns

    def first_thread(self, at: Node) -> str:
        others = [
            f"{self.words.cuda}threadIdx.{axis}"
            for axis, _ in zip("yz", self.symptoms.block[1:], strict=False)
        ]
        return self.words.both.join(f"{each} == 0" for each in [self.words.thread(at), *others])

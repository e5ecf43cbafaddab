"""PTX text to a `Program`. Anything malformed is a `CompileError`."""

import re
import struct
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from ..errors import CompileError
from .lines import LineTable
from .program import (
    SPACES,
    TYPE_BYTES,
    Address,
    Function,
    Group,
    Immediate,
    Instruction,
    Operand,
    Program,
    Register,
    Symbol,
    Variable,
)

_TOKEN = re.compile(
    r"""\s+ | //[^\n]* | /\*.*?\*/
      | (?P<line>\.(?:loc|file|version|target|address_size)\b[^\n]*)
      | (?P<token>"[^"\n]*" | \d+\.\d*[eE][-+]\d+ | [%$\w.]+(?:::[\w.]+)* | .)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_LINKAGE = (".visible", ".extern", ".weak", ".common")
_CLOSER = {"{": "}", "(": ")"}
_MAX_DEPTH = 64
T = TypeVar("T")


@lru_cache(maxsize=64)
def parse(text: str, entry: str | None = None) -> Program:
    """Parse a module. `entry` names the kernel, and may be left out where there is only one."""
    parser = _parsed(text)
    names = [name for name in parser.entries if entry in (None, name)]
    if len(names) != 1:
        raise CompileError(f"The PTX has {len(names)} kernels{f' named {entry}' if entry else ''}, not one.")
    return Program(
        text,
        parser.functions[names[0]],
        parser.functions,
        _with_callers_lines([*parser.instructions], parser.functions),
        parser.labels,
        parser.variables,
    )


def variables_of(text: str) -> dict[str, Variable]:
    """The variables of a module, which need have no kernel."""
    return _parsed(text).variables


@lru_cache(maxsize=2)
def _parsed(text: str) -> "_Parser":
    """A module is parsed once for all its kernels."""
    parser = _Parser(text)
    parser.module()
    return parser


def _with_callers_lines(body: list[Instruction], functions: dict[str, Function]) -> tuple[Instruction, ...]:
    """A function that is not inlined learns the lines of its call. A library's has no line of its own."""
    calls: dict[str, list[int]] = {}
    for call in reversed([i for i in body if i.opcode == "call"]):
        for callee in call.operands:
            if isinstance(callee, Symbol) and callee.name in functions:
                calls.setdefault(callee.name, []).append(call.site)
    for name, sites in calls.items():
        ways = [(body[site].line, *body[site].called_from) for site in sites]
        certain = tuple(filter(None, ways[0])) if len(set(ways)) == 1 else ()
        for own in (body[site] for site in functions[name].sites):
            line, *callers = (own.line, *own.called_from, *certain) if own.line else certain or ways[0][:1]
            body[own.site] = replace(own, line=line, called_from=tuple(callers))
    return tuple(body)


class _Scope:
    """The names declared between one pair of braces."""

    def __init__(self, number: int) -> None:
        self.suffix = f"@{number}"
        self.registers: dict[str, str] = {}
        self.families: dict[str, str] = {}
        self.symbols: set[str] = set()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [m for m in _TOKEN.finditer(text) if m.lastgroup]
        self.words = [m.group() for m in self.tokens]
        self.at = 0
        self.lines = LineTable(word for word in self.words if word.startswith(".file"))
        self.scopes: list[_Scope] = []
        self.entries: list[str] = []
        self.functions: dict[str, Function] = {}
        self.instructions: list[Instruction] = []
        self.labels: dict[str, int] = {}
        self.variables: dict[str, Variable] = {}

    def fail(self, problem: str) -> CompileError:
        position = self.tokens[min(self.at, len(self.tokens)) - 1].start() if self.at else 0
        line = self.text.count("\n", 0, position) + 1
        return CompileError(f"Could not read line {line} of the PTX: {problem}.")

    def peek(self, ahead: int = 0) -> str:
        return self.words[self.at + ahead] if self.at + ahead < len(self.words) else ""

    def take(self) -> str:
        if self.at >= len(self.words):
            raise self.fail("it ends too early")
        self.at += 1
        return self.words[self.at - 1]

    def accept(self, word: str) -> bool:
        found = self.peek() == word
        self.at += found
        return found

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.fail(f"expected {word!r}, found {self.peek()[:40]!r}")

    def skip_past(self, word: str) -> None:
        while self.take() != word:
            pass

    def listed(self, item: Callable[[], T], closer: str) -> tuple[T, ...]:
        items: list[T] = []
        while not self.accept(closer):
            if items:
                self.expect(",")
            items.append(item())
        return tuple(items)

    def module(self) -> None:
        while word := self.peek():
            if self.tokens[self.at].lastgroup == "line" or word in (*_LINKAGE, ";"):
                self.take()
            elif word in (".entry", ".func"):
                self.function()
            elif word[1:] in SPACES:
                self.variable()
                self.expect(";")
            elif word == ".section":
                self.skip_past("}")
            elif word.startswith("."):
                self.skip_past(";")
            else:
                raise self.fail(f"unexpected {self.take()[:40]!r}")

    def function(self) -> None:
        is_entry = self.take() == ".entry"
        self.scopes = [_Scope(self.at)]
        returns = self.listed(self.variable, ")") if self.accept("(") else ()
        name = self.take()
        parameters = self.listed(self.variable, ")") if self.accept("(") else ()
        while self.peek() not in ("{", ";"):
            self.take()
        if not self.accept(";"):
            first, body_start = len(self.instructions), self.tokens[self.at].end()
            self.lines.restart()
            self.body(name)
            end = self.tokens[self.at - 1].start()
            last = self.instructions[-1] if len(self.instructions) > first else None
            falls_off = last is None or last.guard or last.opcode not in ("ret", "bra", "exit")
            if falls_off or len(self.instructions) in self.labels.values():
                site = len(self.instructions)
                self.instructions.append(
                    Instruction(site, "ret", (), (), None, False, self.lines.line, (end, end), name)
                )
            sites = range(first, len(self.instructions))
            self.functions[name] = Function(name, parameters, returns, sites, body_start)
            if is_entry:
                self.entries.append(name)
        self.scopes = []

    def body(self, function: str) -> None:
        self.expect("{")
        if len(self.scopes) > _MAX_DEPTH:
            raise self.fail("braces are nested too deeply")
        scope = _Scope(self.at)
        scope.symbols.update(self.labels_ahead())
        self.scopes.append(scope)
        while not self.accept("}"):
            word = self.peek()
            if word == "{":
                self.body(function)
            elif word.startswith(".loc") and self.tokens[self.at].lastgroup == "line":
                self.lines.read(self.take())
            elif word.startswith(".reg"):
                self.registers()
            elif word[1:] in SPACES:
                self.variable()
                self.expect(";")
            elif self.at < len(self.tokens) and self.tokens[self.at].lastgroup == "line":
                self.take()  # such as .file, which ends with its line and has no semicolon
            elif word.startswith(".") or word == ";":
                self.skip_past(";")
            elif self.peek(1) == ":":
                self.labels[self.take() + scope.suffix] = len(self.instructions)
                self.take()
            else:
                self.instruction(function)
        self.scopes.pop()

    def labels_ahead(self) -> list[str]:
        """The labels of the scope that starts here: a branch may come before its label."""
        labels, depth = [], 0
        for at in range(self.at, len(self.words)):
            depth += (self.words[at] == "{") - (self.words[at] == "}")
            if depth < 0:
                break
            if depth == 0 and self.words[at] == ":":
                labels.append(self.words[at - 1])
        return labels

    def directives(self) -> list[str]:
        words: list[str] = []
        while self.peek().startswith("."):
            words += self.take().split(".")[1:]
            if words[-1] == "align":
                words.append(str(self.count()))
            elif words[-1] == "attribute":
                self.skip_past(")")
        return words

    def element_type(self, directives: list[str]) -> str:
        types = [word for word in directives if word in TYPE_BYTES]
        if not types:
            raise self.fail("a declaration has no type")
        return types[0]

    def registers(self) -> None:
        kind, scope = self.element_type(self.directives()), self.scopes[-1]

        def declare() -> None:
            name = self.take()
            if self.accept("<"):
                self.skip_past(">")
                scope.families[name] = kind
            else:
                scope.registers[name] = kind

        self.listed(declare, ";")

    def variable(self) -> Variable:
        directives = self.directives()
        kind, name = self.element_type(directives), self.take()
        size: int | None = TYPE_BYTES[kind]
        align = int(directives[directives.index("align") + 1]) if "align" in directives else TYPE_BYTES[kind]
        while self.accept("["):
            size = None if self.peek() == "]" or size is None else size * self.count()
            self.expect("]")
        initial = self.initial(kind) if self.accept("=") else b""
        if self.scopes:
            self.scopes[-1].symbols.add(name)
            name += self.scopes[-1].suffix
        variable = Variable(name, directives[0], size or len(initial or b"") or None, align, initial or b"")
        if initial is not None:
            self.variables[name] = variable
        return variable

    def initial(self, kind: str) -> bytes | None:
        """An initialiser's bytes; None where it holds addresses, which leaves the variable unknown."""
        data, width = bytearray(), TYPE_BYTES[kind]
        while self.peek() != ";":
            if self.peek() in ("{", "}", ","):
                self.take()
            elif self.peek()[:1] in "-0123456789" and self.peek(1) != "(":
                value = self.number().value
                if isinstance(value, float):
                    value = int.from_bytes(struct.pack("<d", value), "little")
                data += (value % 256**width).to_bytes(width, "little")
            else:
                self.skip_past(";")
                self.at -= 1
                return None
        return bytes(data)

    def number(self) -> Immediate:
        text = "-" + self.take() if self.accept("-") else self.take()
        try:
            if text[:2].lower() in ("0f", "0d"):
                return Immediate(int(text[2:], 16), text, 4 if text[1] in "fF" else 8)
            return Immediate(float(text) if "." in text else int(text.rstrip("uU"), 0), text)
        except ValueError:
            raise self.fail(f"{text[:40]!r} is not a number") from None

    def count(self) -> int:
        value = self.number().value
        if not isinstance(value, int):
            raise self.fail(f"{value} is not a whole number")
        return value

    def name(self) -> Register | Symbol:
        word = self.take()
        if not re.match(r"[%$\w]", word):
            raise self.fail(f"unexpected {word!r}")
        family = word.rstrip("0123456789")
        for scope in reversed(self.scopes):
            if kind := scope.registers.get(word) or (family != word and scope.families.get(family)):
                return Register(word + scope.suffix, kind, word)
            if word in scope.symbols:
                return Symbol(word + scope.suffix, word)
        return Symbol(word, word)

    def simple(self) -> Register | Symbol | Immediate:
        return self.number() if self.peek()[:1] in "-0123456789" else self.name()

    def operand(self) -> Operand:
        if self.peek() in _CLOSER:
            return Group(self.listed(self.simple, _CLOSER[self.take()]))
        if self.accept("["):
            base, offset = self.simple(), 0 if self.peek() == "]" else self.offset()
            self.skip_past("]")
            return Address(base, offset)
        if self.accept("!"):
            return Group((Symbol("!", "!"), self.name()))
        first = self.simple()
        if self.accept("|"):
            return Group((first, self.name()))
        return Address(first, self.offset()) if self.peek() == "+" else first

    def offset(self) -> int:
        self.accept("+")
        return 0 if self.peek() == "," else self.count()

    def instruction(self, function: str) -> None:
        start, guard, negated = self.at, None, False
        if self.accept("@"):
            negated, guard = self.accept("!"), self.name()
        if isinstance(guard, Symbol):
            raise self.fail(f"the guard {guard.text[:40]} is not a register")
        opcode, *modifiers = self.take().split(".")
        modifiers += self.directives()
        operands = self.listed(self.operand, ";")
        span = self.tokens[start].start(), self.tokens[self.at - 1].end()
        site, line, callers = len(self.instructions), self.lines.line, self.lines.called_from
        self.instructions.append(
            Instruction(
                site,
                opcode,
                tuple(modifiers),
                operands,
                guard,
                negated,
                line,
                span,
                function,
                callers,
                self.lines.in_groups,
            )
        )

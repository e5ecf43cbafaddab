"""Cuts C++ into its top-level declarations by brackets alone.

A grammar gives up on what forums hold: loose statements, unknown macros, `...`, a missing semicolon.
Brackets survive all that, so broken host code falls away and a broken kernel reaches the compiler whole.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

_STRING = (
    r"""R"(?P<fence>\w{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"""
)
_COMMENT = re.compile(rf"(?P<comment>//(?:\\\n|[^\n])*|/\*(?s:.*?)(?:\*/|\Z))|{_STRING}")
_TOKEN = re.compile(rf"(?P<directive>\#(?:\\[ \t]*\n|[^\n])*)|{_STRING}|\d[\w.']*|\w+|::|->|[=!]=|\S")
_ATTRIBUTES = re.compile(
    r"__launch_bounds__|__align__|alignas|__attribute__|__declspec|decltype|__maxnreg__|__cluster_dims__|\w*LAUNCH_BOUNDS\w*"
)
_STATEMENTS = {"if", "for", "while", "switch", "else", "do", "return"}
_TYPES = {"struct", "class", "union", "enum"}
DEVICE = {"__global__", "__device__", "__constant__", "__shared__", "__managed__"}


@dataclass(frozen=True)
class Token:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Chunk:
    tokens: tuple[Token, ...]
    scope: tuple[str, ...] = ()
    """The named namespaces around it."""

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens[0].start, self.tokens[-1].end

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(token.text for token in self.tokens)

    @cached_property
    def outside(self) -> tuple[Token, ...]:
        """Its tokens outside all brackets, with the opening ones, and without a template's parameters."""
        kept, depth, angles = [], 0, 0
        for before, token in zip((None, *self.tokens), self.tokens, strict=False):
            text = token.text
            if not depth and text == "<" and (angles or (before and before.text == "template")):
                angles += 1
            elif not depth and angles and text == ">":
                angles -= 1
            elif not depth and not angles:
                kept.append(token)
            depth = max(0, depth + (text in "([{") - (text in ")]}"))
        return tuple(kept)

    @cached_property
    def call(self) -> tuple[Token, Token] | None:
        """For a function: its name, and the bracket that opens its parameters."""
        name, angles = None, 0
        for before, token in zip(self.outside, self.outside[1:], strict=False):
            name = before if not angles and before.text.isidentifier() else name
            angles = max(0, angles + (token.text == "<") - (token.text == ">"))
            if token.text == "{" or (token.text == "=" and "operator" not in self.words):
                return None
            if token.text == "(" and name and not _ATTRIBUTES.fullmatch(name.text):
                return None if self.tokens[0].text in _STATEMENTS else (name, token)
        return None

    @property
    def has_body(self) -> bool:
        return any(token.text == "{" for token in self.outside)

    @property
    def is_type(self) -> bool:
        return any(
            t.text in _TYPES or t.text in ("typedef", "using", "namespace", "concept") for t in self.outside
        )

    @cached_property
    def names(self) -> frozenset[str]:
        """What it declares."""
        texts = [token.text for token in self.outside]
        if self.call and "typedef" not in texts:
            member_of = [a for a, b in zip(texts, texts[1:], strict=False) if b == "::"]
            return frozenset([self.call[0].text, *(member_of if self.words & DEVICE else ())])
        if "enum" in texts or ("typedef" in texts and "(" in texts):
            return self.words - {"int", "float", "double", "void", "unsigned", "const"}
        found, assigning = set(), False
        for before, text, after in zip(["", *texts], texts, [*texts[1:], ";"], strict=False):
            if not assigning and (before in _TYPES or (before and after in "=,;[{:")):
                found.add(text)
            assigning = text == "=" or (assigning and text != ",")
        return frozenset(name for name in found if name.isidentifier())


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Spaces in place of these spans, so that all else keeps its line and column."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = "\n".join(" " * len(line) for line in text[start:end].split("\n"))
    return "".join(letters)


def without_comments(text: str) -> str:
    return blank(text, (found.span() for found in _COMMENT.finditer(text) if found["comment"]))


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def tokenize(code: str) -> tuple[list[Token], list[Token]]:
    """The tokens of a text without comments, and its preprocessor lines."""
    tokens: list[Token] = []
    directives: list[Token] = []
    for found in _TOKEN.finditer(code):
        (directives if found["directive"] else tokens).append(Token(found[0], found.start()))
    _count_braces_once(tokens, directives)
    return tokens, directives


def conditionals(directives: Iterable[Token]) -> Iterator[list[Token]]:
    """Each `#if`, with its `#elif`s, its `#else` and its `#endif`."""
    open_groups: list[list[Token]] = []
    for directive in directives:
        if re.match(r"#\s*if", directive.text):
            open_groups.append([directive])
        elif open_groups and re.match(r"#\s*el", directive.text):
            open_groups[-1].append(directive)
        elif open_groups and re.match(r"#\s*endif", directive.text):
            yield [*open_groups.pop(), directive]


def _count_braces_once(tokens: list[Token], directives: list[Token]) -> None:
    """Where both arms of an `#if` open the same block, the second brace counts as a `;`."""
    starts = [token.start for token in tokens]
    for group in (group for group in conditionals(directives) if len(group) > 2):
        unclosed = []
        for start, end in pairwise(bisect(starts, directive.start) for directive in group):
            opened: list[int] = []
            for at in range(start, end):
                if tokens[at].text == "{":
                    opened.append(at)
                elif tokens[at].text == "}" and opened:
                    opened.pop()
            unclosed.append(opened)
        for at in (at for opened in unclosed[1:] if len(opened) == len(unclosed[0]) for at in opened):
            tokens[at] = Token(";", starts[at])


def split(tokens: Iterable[Token]) -> Iterator[Chunk]:
    """Namespaces and `extern "C" {` are looked into: their own tokens are in no chunk."""
    run: list[Token] = []
    scopes: list[list[str]] = []
    depth, is_block = 0, False
    for token in tokens:
        if not depth and token.text == "{":
            texts = [t.text for t in run]
            if "namespace" in texts[:2] or (len(texts) == 2 and texts[0] == "extern"):
                scopes.append(
                    [t for t in texts if t.isidentifier() and t not in ("namespace", "inline", "extern")]
                )
                run = []
                continue
            after_condition = texts[-1:] == [")"] and _TYPES.isdisjoint(texts)  # not a struct's alignment
            is_block = (
                not run or texts[-1] in _STATEMENTS or after_condition or bool(Chunk((*run, token)).call)
            )
        if not depth and token.text == "}" and scopes and not run:
            scopes.pop()
            continue
        run.append(token)
        closes = token.text == "}" and (not depth or (depth == 1 and is_block))
        depth = max(0, depth + (token.text == "{") - (token.text == "}"))
        if closes or (not depth and token.text == ";"):
            yield Chunk(tuple(run), tuple(name for scope in scopes for name in scope))
            run = []
    if run:
        yield Chunk(tuple(run), tuple(name for scope in scopes for name in scope))


def inside(tokens: tuple[Token, ...], opening: Token) -> list[list[Token]]:
    """What stands between a bracket and its partner, cut at the commas."""
    groups: list[list[Token]] = [[]]
    depth = 0
    for token in tokens[tokens.index(opening) + 1 :]:
        depth += (token.text in "([{<") - (token.text in ")]}>")
        if depth < 0:
            break
        if token.text == "," and not depth:
            groups.append([])
        else:
            groups[-1].append(token)
    return [group for group in groups if group]

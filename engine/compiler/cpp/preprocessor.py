"""Which parts of a file its own `#if`s leave out. Where that depends on the card or a header, none are."""

import re
from collections.abc import Iterator

from ..constant_arithmetic import Unknown
from ..host.terms import UNKNOWN, Values
from .host_values import Expressions
from .includes import File
from .syntax import expression

_DIRECTIVE = re.compile(r"#\s*(\w+)\s*(.*)", re.S)
_DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")


def left_out(file: File) -> Iterator[tuple[range, str]]:
    """The positions of each arm that is not compiled, and the test that decides it."""
    macros: dict[str, str] = {}
    groups: list[_Group] = []
    for directive in file.directives:
        found = _DIRECTIVE.match(directive.text)
        word, rest = found.groups() if found else ("", "")
        if word.startswith("if"):
            groups.append(_Group(directive.text))
        elif word in ("elif", "else", "endif") and groups and groups[-1].holds is False:
            yield range(groups[-1].start, directive.start), groups[-1].test
        if word == "endif" and groups:
            groups.pop()
        elif word.startswith(("if", "el")) and groups:
            test = {"ifdef": f"defined {rest}", "ifndef": f"!defined {rest}", "else": "1"}.get(word, rest)
            groups[-1].enter(directive.start, _holds(test, macros, bool(file.included)))
        elif word in ("define", "undef") and all(group.holds is not False for group in groups):
            name, body = re.split(r"(?!\w)", rest, maxsplit=1)
            is_sure = all(group.holds for group in groups)
            macros[name] = body.strip() if is_sure else "__unknown"
            if word == "undef" and is_sure:
                del macros[name]


class _Group:
    """An `#if` with its arms. `holds` is None where it cannot be told."""

    def __init__(self, test: str) -> None:
        self.test, self.start = test, 0
        self.holds: bool | None = None
        self._earlier: list[bool | None] = []

    def enter(self, start: int, holds: bool | None) -> None:
        self.start = start
        self.holds = False if any(self._earlier) else None if holds and None in self._earlier else holds
        self._earlier.append(holds)


def _holds(test: str, macros: dict[str, str], has_headers: bool) -> bool | None:
    def known(name: str) -> bool:
        is_foreign = name.startswith(("_", "CUDA")) or (has_headers and name not in macros)
        if is_foreign or macros.get(name) == "__unknown":
            raise Unknown
        return name in macros

    try:
        test = _DEFINED.sub(lambda found: str(int(known(found[1] or found[2]))), test)
        for _ in range(8):
            test = re.sub(
                r"\b[A-Za-z_]\w*",
                lambda name: macros[name[0]] if known(name[0]) else {"true": "1"}.get(name[0], "0"),
                test[:500],
            )
        value = Values()(
            Expressions(lambda _: UNKNOWN, lambda _: UNKNOWN, lambda _: "").value(expression(test))
        )
    except Unknown:
        return None
    return None if value is None else bool(value)

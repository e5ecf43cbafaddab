"""Takes the C++ out of the strings of a CuPy or PyCUDA script. Every character keeps its place."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ...core.errors import CompileError
from ..python.constants import Constants
from ..python.script import Script, Spot
from .chunks import DEVICE, blank

LONG_STRING = re.compile(
    r"(?:(?<!\w)(?P<prefix>[rRfF]{1,2}))?(?P<quotes>\"\"\"|''')(?P<code>.*?)(?P=quotes)", re.S
)
_PERCENT = re.compile(r"%%|%\((\w+)\)[sdif]")
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}\n]{1,80})\}")
_DOLLAR = re.compile(r"\$\{(\w+)\}|\$(\w+)")


@lru_cache(maxsize=16)
def out_of_python(text: str) -> str:
    """The Python around the strings is blanked. A text with no such strings is left as it is."""
    strings = [each for each in LONG_STRING.finditer(text) if set(re.findall(r"\w+", each["code"])) & DEVICE]
    if not strings:
        return text
    edges = [0, *(edge for string in strings for edge in string.span("code")), len(text)]
    code = blank(text, zip(edges[::2], edges[1::2], strict=True))
    for string in strings:
        start, end = string.span("code")
        code = code[:start] + _filled_in(string, text) + code[end:]
    return code


def _filled_in(string: re.Match[str], text: str) -> str:
    """With the values that the script puts in by `%`, `format`, `substitute` or an f-string."""
    code, is_formatted = string["code"], "f" in (string["prefix"] or "").lower()
    if is_formatted or ("{{" in code and ".format(" in text):
        placeholder = _BRACES
    elif re.search(r"%\(\w+\)[sdif]", code):
        placeholder = _PERCENT
    elif _DOLLAR.search(code) and "substitute(" in text:
        placeholder = _DOLLAR
    else:
        return code

    def fill(found: re.Match[str]) -> str:
        if not found.lastindex:  # a doubled sign stands for one
            return found[0][0] + " "
        name = found[found.lastindex].strip()
        value = _value(text, name, text.count("\n", 0, string.start()) + 1 if is_formatted else None)
        # Where there is no value, the name stands for a macro, which --arg can set.
        return (value if value and len(value) <= len(found[0]) else name).ljust(len(found[0]))

    return placeholder.sub(fill, code)


@lru_cache(maxsize=256)
def _value(text: str, name: str, line: int | None) -> str | None:
    """Of an f-string's expression on `line`, or else the one value that the script gives the name."""
    with suppress(CompileError, SyntaxError, ValueError):
        script = _script(text)
        if line:
            given = [(ast.parse(name, mode="eval").body, Spot(script.scope_at(line), line))]
        else:
            given = list(_given(script, name))
        values = {Constants().known(node, *at) for node, at in given}
        if (
            len(values) == 1
            and isinstance(value := values.pop(), int | float | str)
            and "\n" not in str(value)
        ):
            return str(value)
    return None


_script = lru_cache(maxsize=2)(Script)


def _given(script: Script, name: str) -> Iterator[tuple[ast.expr, Spot]]:
    """What stands for the name in dictionaries, and as a keyword of `format`, `substitute` or `dict`."""
    for node in ast.walk(script.tree):
        values = []
        if isinstance(node, ast.Dict):
            values = [
                v for k, v in zip(node.keys, node.values, strict=True) if getattr(k, "value", "") == name
            ]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("format", "substitute", "dict")):
            values = [keyword.value for keyword in node.keywords if keyword.arg == name]
        for value in values:
            yield value, Spot(script.scope_at(value.lineno), value.lineno)

"""Compiles a Python cell, in which some lines may be shell commands or magics."""

import ast
import re
from collections.abc import Iterator
from types import CodeType

SHELL, MAGIC = "__shell__", "__magic__"
"""The functions that such lines are turned into calls of. Each takes the line without its first sign."""
TIMERS = ("time", "timeit")
_COMMAND = re.compile(r"(\s*)((?:[\w.]+\s*=\s*)?)([!%])(.*)")
_TIMER = re.compile(r"(time|timeit)\s+(?:-[nrp]\s*\d+\s+|-[oqtc]\s+)*(.+)")
_HELP = re.compile(r"(\s*)(\?.*|[\w.]+\?+)\s*")


def compile_cell(name: str, text: str) -> Iterator[CodeType]:
    """The cell's code. If it ends with an expression, that is a second piece, which prints its value."""
    tree = _parse(name, text.split("\n"))
    last = tree.body[-1:] if tree.body and isinstance(tree.body[-1], ast.Expr) else []
    shown = [] if text.rstrip().endswith(";") else last
    yield compile(ast.Module(tree.body[: len(tree.body) - len(shown)], []), name, "exec", dont_inherit=True)
    if shown:
        yield compile(ast.Interactive(shown), name, "single", dont_inherit=True)


def _parse(name: str, lines: list[str]) -> ast.Module:
    """Only a line that Python refuses is taken for a command, so `%` in a string or a formula is safe."""
    indent = re.match(r"[ \t]*", next((line for line in lines if line.strip()), ""))
    lines = [line.removeprefix(indent[0]) for line in lines] if indent else lines
    while True:
        try:
            return ast.parse("\n".join(lines), name)
        except SyntaxError as error:
            if not (0 < (error.lineno or 0) <= len(lines) and _translate(lines, (error.lineno or 0) - 1)):
                raise error from None


def _translate(lines: list[str], index: int) -> bool:
    """Turns the command on this line into Python, if it is one. Every line keeps its number."""
    if found := _HELP.fullmatch(lines[index]):
        lines[index] = f"{found[1]}{MAGIC}({found[2]!r})"
        return True
    if not (found := _COMMAND.fullmatch(lines[index])):
        return False
    indent, assignment, sign, command = found.groups()
    for following in range(index + 1, len(lines)):
        if not command.endswith("\\"):
            break
        command, lines[following] = f"{command[:-1]} {lines[following]}", ""
    if sign == "%" and (timed := _TIMER.fullmatch(command)):
        lines[index] = f"{indent}{MAGIC}({timed[1]!r}); {assignment}{timed[2]}"
    else:
        call = f"{SHELL if sign == '!' else MAGIC}({command!r})"
        lines[index] = f"{indent}{assignment}{call} or []" if assignment else f"{indent}{call}"
    return True

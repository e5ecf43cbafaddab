"""A notebook's code without the attempts that later cells have replaced. Every line keeps its number."""

import re
from collections.abc import Iterator

from ...compiler.paste.several_files import has_kernel
from ...core.notebooks import code_cells
from ...core.text import text_of

_CPP_CELL = re.compile(
    r"^[ \t]*%%(?:cuda|cu)\b|^[ \t]*%%(?:write)?file\b.*\.(?:cuh?|h|hpp|cpp|c)\b|^[ \t]*# *include\b", re.M
)
_WRITES = re.compile(r"^[ \t]*%%(?:write)?file[ \t]+([^-\s]\S*)[ \t]*$", re.M)
_CPP_KERNEL = re.compile(r"__global__[^;{]{0,200}?\b(?!__)(\w+)\s*\([^;{]{0,2000}\{")
_PYTHON_FUNCTION = re.compile(r"^(?:@.*\n(?:[ \t)].*\n){0,20}){0,9}def +(\w+).*\n(?:(?:[ \t)#].*)?\n)*", re.M)


def last_definitions(notebook: bytes, kernel: str | None) -> str:
    """The language is that of the last cell with a kernel. `kernel` is the name that the task asks for."""
    cells = [re.sub(r"\r\n?", "\n", each) for each in code_cells(text_of(notebook)).values()]
    is_cpp = next((_is_cpp(each) for each in reversed(cells) if has_kernel(each)), False)
    cells = [each if _is_cpp(each) == is_cpp else _blank(each) for each in cells]
    text = "\n\n".join(reversed([*_current_files(cells[::-1], kernel, is_cpp)]))
    return text if is_cpp else _last_functions(f"{text}\n")


def _is_cpp(cell: str) -> bool:
    return bool(_CPP_CELL.search(cell) or _CPP_KERNEL.search(cell))


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _current_files(from_last: list[str], kernel: str | None, is_cpp: bool) -> Iterator[str]:
    """A C++ cell is a whole file. It is replaced by a later one with its file's name, or with its kernel."""
    seen: set[str] = set()
    for cell in from_last:
        kernels = set(_CPP_KERNEL.findall(cell)) if is_cpp else set()
        wanted = kernels & {kernel.partition("<")[0].rpartition(":")[2]} if kernel else kernels
        names = wanted | {*_WRITES.findall(cell)}
        yield _blank(cell) if names & seen or (kernels and not wanted) else cell
        seen |= names


def _last_functions(text: str) -> str:
    """The earlier ones need not be valid Python, so they are found by their indentation."""
    last = {found[1]: found.start() for found in _PYTHON_FUNCTION.finditer(text)}
    return _PYTHON_FUNCTION.sub(
        lambda each: each[0] if last[each[1]] == each.start() else _blank(each[0]), text
    )

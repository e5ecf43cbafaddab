"""The sides of a declared array, such as `TILE + 1`, worked out from the constants in its source."""

import ast
from collections.abc import Iterable, Mapping

from .constant_arithmetic import Unknown, binary, known

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "//", ast.FloorDiv: "//", ast.LShift: "<<"}
_DEEPEST = 8
_LONGEST = 80


def sides(texts: Iterable[str], constants: Mapping[str, str]) -> tuple[int, ...]:
    """Each side's value, or 0 where it cannot be told. Such arithmetic reads alike in C++ and Python."""
    values: dict[str, int] = {}

    def of_text(text: str, depth: int) -> int:
        if text not in values:
            if depth > _DEEPEST or len(text) > _LONGEST:
                raise Unknown
            try:
                values[text] = of_node(ast.parse(text.strip(), mode="eval").body, depth)
            except SyntaxError as error:
                raise Unknown from error
        return values[text]

    def of_node(node: ast.expr, depth: int) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                return of_text(constants[name], depth + 1)
            case ast.BinOp(left, sign, right):
                return int(binary(_SIGNS[type(sign)], of_node(left, depth), of_node(right, depth)))
        raise Unknown

    return tuple(max(known(of_text, text, 0) or 0, 0) for text in texts)


def agreed(declared: Iterable[tuple[str, tuple[int, ...]]]) -> dict[str, tuple[int, ...]]:
    """One shape for each name. Where two kernels declare a name differently, the sides that differ are 0."""
    shapes: dict[str, tuple[int, ...]] = {}
    for name, shape in declared:
        other = shapes.setdefault(name, shape)
        alike = len(other) == len(shape)
        shapes[name] = tuple(a if a == b else 0 for a, b in zip(other, shape, strict=True)) if alike else ()
    return shapes

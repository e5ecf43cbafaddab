"""Spells `ldmatrix` out as plain loads. Triton uses it to move values between threads, also with no `tl.dot`.

In each 8 x 8 matrix of 16-bit cells, eight lanes give the rows' addresses, and each lane gets two cells.
"""

import re

_LOAD = re.compile(
    r"(?m)^\s*ldmatrix\.sync\.aligned\.m8n8\.x\d(?P<transposed>\.trans)?\.shared\.b16\s+"
    r"\{(?P<registers>[^}]*)\},\s*\[\s*(?P<base>%r\d+)\s*(?P<offset>\+\s*-?\d+)?\s*\];"
)
_START = """{ .reg .b32 lane, quad, pair, row, cell; .reg .b16 low, high;
mov.u32 lane, %laneid; shr.u32 quad, lane, 2; and.b32 pair, lane, 3;
"""


def without_matrix_loads(ptx: str) -> str:
    return _LOAD.sub(_spelled_out, ptx)


def _spelled_out(load: re.Match[str]) -> str:
    def address(row: str, column: str) -> str:
        return f"{row}; shfl.sync.idx.b32 cell, {load['base']}, row, 31, -1; mad.lo.u32 cell, {column}, cell;"

    text, cell = _START, f"[cell{load['offset'] or ''}]"
    for matrix, register in enumerate(load["registers"].split(",")):
        if not load["transposed"]:
            text += address(f"add.u32 row, quad, {8 * matrix}", "pair, 4")
            text += f" ld.shared.b32 {register}, {cell};\n"
            continue
        for row, half in enumerate(("low", "high"), 8 * matrix):
            text += f"{address(f'mad.lo.u32 row, pair, 2, {row}', 'quad, 2')} ld.shared.b16 {half}, {cell};\n"
        text += f"mov.b32 {register}, {{low, high}};\n"
    return text + "}"

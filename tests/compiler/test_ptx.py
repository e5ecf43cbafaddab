import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reduction_lab.engine import explore
from reduction_lab.engine.core.errors import CompileError
from reduction_lab.engine.core.ptx import parser as ptx

SAMPLE = """
.version 8.0
.const .align 4 .b8 table[8] = {1, 0, 0, 0, 2};
.extern .shared .align 16 .b8 pool[];
.visible .entry k(.param .align 8 .b8 k_param[24])
{
    .reg .b32 %r<3>;
    .loc 1 4 1
    .loc 2 900 1, function_name $L__s, inlined_at 1 4 1
    .loc 3 50 1, function_name $L__s, inlined_at 2 900 1
    { .reg .f32 r0; mov.f32 r0, 0f3F800000; }
    .loc 1 9 2, function_name $L__s, inlined_at 1 20 1
    { .reg .b64 r0; ld.shared::cta.b64 r0, [pool+-8]; }
    .loc 1 0 0
    bra $L__end;
$L__end:
}
.file 1 "/anywhere/kernel.cu"
.file 2 "header.h"
.file 3 "deeper.h"
"""


def test_lines_are_the_users_innermost():
    assert [i.line for i in ptx.parse(SAMPLE).instructions] == [4, 9, 9, 9]


def test_scopes_variables_and_spans():
    program = ptx.parse(SAMPLE)
    move, load, jump, end = program.instructions
    assert move.operands[0].name != load.operands[0].name
    assert (load.space, load.operands[1].offset) == ("shared", -8)
    assert SAMPLE[slice(*move.span)] == "mov.f32 r0, 0f3F800000;"
    assert program.labels[jump.operands[0].name] == end.site and end.opcode == "ret"
    assert program.variables["table"].initial == bytes([1, 0, 0, 0, 2])
    assert program.variables["pool"].size is None and program.entry.parameters[0].size == 24


@pytest.mark.parametrize(
    "text", ["", "hello", SAMPLE[:200], SAMPLE.replace("0f3F8", "0fZZ"), ".entry k" + "{" * 999]
)
def test_malformed_text_is_a_clear_error(text):
    with pytest.raises(CompileError, match="PTX"):
        ptx.parse(text)


EDITS = st.tuples(st.floats(0, 1), st.integers(0, 30), st.text('{}[]();,.%@!|-+:<>="0f x\n²', max_size=4))


@settings(max_examples=300)
@given(st.booleans(), st.lists(EDITS, min_size=1, max_size=4))
def test_damaged_ptx_parses_or_is_refused(real, edits):
    text = (
        explore.plan("atomic", 8, 8, "float32", "max", "ones", 0).launches[0].kernel.ptx if real else SAMPLE
    )
    for where, cut, insert in edits:
        at = int(where * len(text))
        text = text[:at] + insert + text[at + cut :]
    with contextlib.suppress(CompileError):
        program = ptx.parse(text)
        assert [i.site for i in program.instructions] == list(range(len(program.instructions)))

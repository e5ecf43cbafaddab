import re

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends.gpu import module
from reduction_lab.engine.backends.gpu.instrument import OVERHANG, RECORD, SLOT, instrument
from reduction_lab.engine.backends.gpu.log import MAX_RECORDS, LogLayout
from reduction_lab.engine.core.ptx import parser as ptx
from reduction_lab.engine.kernels import CATALOGUE

CORNERS = """.version 8.0
.target sm_75
.address_size 64
.shared .align 16 .b8 tile[64];
.func (.param .b32 out) peek(.param .b64 cell)
{
.reg .b32 %r; .reg .b64 %rd;
ld.param.b64 %rd, [cell];
ld.u32 %r, [%rd];
st.param.b32 [out], %r;
ret;
}
.visible .entry corners(.param .u64 cells)
{
.reg .pred %p; .reg .b16 %h; .reg .b32 %r<4>; .reg .b64 %rd; .reg .f32 %f;
.local .b32 spill;
ld.param.u64 %rd, [cells];
mov.u32 %r0, tile;
setp.eq.u32 %p, %r0, 0;
@!%p ld.shared.v4.u32 {%r0, _, %r2, %r3}, [%r0+-16];
st.local.u32 [spill], %r0;
st.shared.f32 [tile+4], 0f3F800000;
ld.global.u8 %h, [%rd];
st.global.u8 [%rd+1], %r2;
@%p shfl.sync.down.b32 %r1|%p, %r2, 1, 31, -1;
atom.global.cas.b32 %r1, [%rd], %r1, -5;
red.global.add.f32 [%rd], %f;
{ .param .b64 a; .param .b32 r; st.param.b64 [a], %rd; call (r), peek, (a); ld.param.b32 %r3, [r]; }
add.s32 %r3, %r3, %r1;
ld.global.u64 %rd, [%rd];
ret;
}
"""


def kernels():
    yield pytest.param(CORNERS, "corners", id="corners")
    for name in CATALOGUE:
        kernel = explore.plan(name, 5000, 256, "int64").launches[0].kernel
        yield pytest.param(kernel.ptx, kernel.entry, id=name)


@pytest.mark.parametrize(("text", "entry"), list(kernels()))
def test_logging_only_adds_to_a_kernel_and_never_orders_its_threads(text, entry):
    before, after = ptx.parse(text, entry), ptx.parse(instrument(text, entry).ptx, entry)
    added = [i for i in after.instructions if "%log_" in after.text[slice(*i.span)]]
    kept = [after.text[slice(*i.span)] for i in after.instructions if i not in added]
    assert kept == [text[slice(*i.span)] for i in before.instructions]
    assert {i.opcode for i in added} <= {"mov", "mad", "cvt", "setp", "and", "not", "add", "ld", "st"}
    assert {i.space for i in added if i.opcode in ("ld", "st")} == {"const", "global"}
    assert all(i.guard for i in added if i.space == "global")


@pytest.mark.parametrize(("text", "entry"), list(kernels()))
def test_an_instrumented_kernel_assembles_for_turing(text, entry):
    pytest.importorskip("cuda.bindings.nvjitlink")
    assert module.link(instrument(text, entry).ptx, (7, 5), 64).startswith(b"\x7fELF")


def test_each_value_that_moves_has_a_slot():
    program = ptx.parse(CORNERS, "corners")
    slots = instrument(CORNERS, "corners").slots[1:].tolist()
    assert [(program.instructions[site].name, part, offset) for site, part, offset, _ in slots] == [
        ("ld.u32", 0, 0),
        ("ld.shared.v4.u32", 0, -16),
        ("ld.shared.v4.u32", 2, -8),
        ("ld.shared.v4.u32", 3, -4),
        ("st.shared.f32", 0, 4),
        ("ld.global.u8", 0, 0),
        ("st.global.u8", 0, 1),
        ("shfl.sync.down.b32", 0, 0),
        ("atom.global.cas.b32", 0, 0),
        ("atom.global.cas.b32", 1, 0),
        ("red.global.add.f32", 1, 0),
        ("add.s32", 0, 0),
        ("ld.global.u64", 0, 0),
    ]


def test_an_address_is_logged_before_the_load_that_overwrites_it():
    logged = (
        r"\[%log_next\+8\], %rd;\s*ld.global.u64 %rd, \[%rd\];\s*\S+ st.global.b64 \[%log_next\+0\], %rd;"
    )
    assert re.search(logged, instrument(CORNERS, "corners").ptx)


def test_a_log_is_read_back_by_thread_and_then_by_time():
    layout, address = LogLayout(np.array([2, 1, 3])), 0x7000
    cursors = layout.cursors(address)
    starts = (cursors["next"] - address - layout.records_at) // RECORD.itemsize
    assert starts.tolist() == [0, 2 + OVERHANG, 3 + 2 * OVERHANG]
    cursors["next"] += np.array([2, 0, 1], np.uint64) * RECORD.itemsize
    counts = layout.counts(address, cursors)
    records = np.zeros(layout.records, RECORD)
    records[[0, 1, int(starts[2])]] = [(11, 0x400, 1), (12, 0, 2), (13, 2, 1)]
    slots = np.array([(0, 0, 0, 0), (5, 1, -4, 2**32 - 1), (9, 0, 0, 0)], SLOT)

    log = layout.decode(counts, records, slots)
    rows = np.column_stack([log.thread, log.site, log.part, log.address, log.bits])
    assert rows.tolist() == [[0, 5, 1, 0x3FC, 11], [0, 9, 0, 0, 12], [2, 5, 1, 2**32 - 2, 13]]

    records["slot"][1] = 77
    assert layout.decode(counts, records, slots) is None


def test_a_log_grows_to_fit_up_to_its_limit():
    counts = np.array([0, 100_000, 3])
    assert (LogLayout.fitting(counts).capacity > counts).all()
    assert LogLayout.fitting(np.array([MAX_RECORDS, 1])) is None

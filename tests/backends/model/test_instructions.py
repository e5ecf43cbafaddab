"""Single instructions against the PTX ISA's definitions, restated here in Python's exact integers."""

import itertools
import math
import struct

import numpy as np
import pytest

from reduction_lab.engine.backends.execute import execute
from reduction_lab.tests.backends.model.tiny import plan, results

EDGES = [0, 1, -1, 2, 7, -7, 31, 32, 33, 63, 64, 255]
EDGES += [2**31 - 1, -(2**31), 0x12345678, 2**63 - 1, -(2**63), 0x9ABCDEF012345678]
PAIRS = list(itertools.product(EDGES, repeat=2))


def as_type(value, kind):
    bits = int(kind[1:])
    value %= 2**bits
    return value - 2**bits if kind[0] == "s" and value >> bits - 1 else value


def toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


BINARY = {
    "add": lambda a, b, n: a + b,
    "sub": lambda a, b, n: a - b,
    "mul.lo": lambda a, b, n: a * b,
    "mul.hi": lambda a, b, n: a * b >> n,
    "min": lambda a, b, n: min(a, b),
    "max": lambda a, b, n: max(a, b),
    "div": lambda a, b, n: toward_zero(a, b),
    "rem": lambda a, b, n: a - b * toward_zero(a, b),
}
KINDS = ["s32", "u32", "s64", "u64"]


def register(kind):
    return "%r" if kind.endswith("32") else "%rd"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", BINARY)
def test_integer_arithmetic(name, kind):
    r, bits = register(kind), int(kind[1:])
    pairs = [(as_type(a, kind), as_type(b, kind)) for a, b in PAIRS]
    pairs = [(a, b) for a, b in pairs if b or name not in ("div", "rem")]
    wanted = [BINARY[name](a, b, bits) % 2**bits for a, b in pairs]
    assert results(f"{name}.{kind} {r}0, {r}1, {r}2;", pairs) == wanted


@pytest.mark.parametrize("kind", KINDS)
def test_shifts_clamp_their_amount(kind):
    r, bits = register(kind), int(kind[1:])
    pairs = [(as_type(a, kind), b % 2**32) for a, b in PAIRS]
    assert results(f"shr.{kind} {r}0, {r}1, %r2;", pairs) == [(a >> min(n, bits)) % 2**bits for a, n in pairs]
    assert results(f"shl.b{bits} {r}0, {r}1, %r2;", pairs) == [
        (a << min(n, bits)) % 2**bits for a, n in pairs
    ]


@pytest.mark.parametrize(
    ("body", "row", "wanted"),
    [
        ("mul.wide.s32 %rd0, %r1, %r2;", (-3, 2**31 - 1), -3 * (2**31 - 1) % 2**64),
        ("mul.wide.u32 %rd0, %r1, %r2;", (-1, 2), 2**33 - 2),
        ("mad.lo.s32 %r0, %r1, %r2, %r3;", (-3, 5, 16), 1),
        ("mul24.lo.s32 %r0, %r1, %r2;", (0x1FFFFFF, 5), 2**32 - 5),
        ("cvt.s64.s32 %rd0, %r1;", (2**31,), 2**64 - 2**31),
        ("cvt.s32.s8 %r0, %r1;", (0x180,), 2**32 - 128),
        ("cvt.sat.u32.s64 %r0, %rd1;", (-5,), 0),
        ("popc.b64 %r0, %rd1;", (-1,), 64),
        ("clz.b32 %r0, %r1;", (0x10000,), 15),
        ("clz.b64 %r0, %rd1;", (0,), 64),
        ("brev.b32 %r0, %r1;", (3,), 0xC0000000),
        ("bfind.u32 %r0, %r1;", (0,), 2**32 - 1),
        ("bfind.shiftamt.u32 %r0, %r1;", (8,), 28),
        ("bfe.u32 %r0, %r1, 4, 8;", (0xABCD,), 0xBC),
        ("bfe.s32 %r0, %r1, 4, 8;", (0xABCD,), 0xFFFFFFBC),
        ("bfi.b64 %rd0, %rd1, %rd2, 32, 32;", (0xAA, 0xFF000000BB), 0xAA000000BB),
        ("prmt.b32 %r0, %r1, %r2, 0x40B1;", (0x80112233, 0x44), 0x4433FF22),
        ("shf.l.wrap.b32 %r0, %r1, %r2, 36;", (0xF0000000, 1), 0x1F),
        ("lop3.b32 %r0, %r1, %r2, %r3, 0xEA;", (0b1100, 0b1010, 0b0001), 0b1001),
        ("fns.b32 %r0, %r1, 3, 2;", (0b10101000,), 5),
        ("fns.b32 %r0, %r1, 3, -2;", (0b10101000,), 2**32 - 1),
        ("mov.b64 %rd0, {%r1, %r2};", (1, 2), 2**33 + 1),
        ("setp.lt.s32 %p0, %r1, %r2; selp.b32 %r0, 5, 6, %p0;", (-1, 0), 5),
        ("setp.lo.u32 %p0, %r1, %r2; selp.b32 %r0, 5, 6, %p0;", (-1, 0), 6),
        ("setp.eq.s32 %p0|%p1, %r1, 1; mov.b32 %r0, 0; @!%p1 add.s32 %r0, %r0, 9;", (1,), 9),
    ],
)
def test_bits_and_conversions(body, row, wanted):
    assert results(body, [row]) == [wanted]


def f32(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


@pytest.mark.parametrize(
    ("body", "row", "wanted"),
    [
        ("add.f32 %r0, %r1, %r2;", (2.0**24, 1.0), f32(2.0**24)),
        ("add.rp.f32 %r0, %r1, %r2;", (2.0**24, 1.0), f32(2.0**24 + 2)),
        ("add.rz.f32 %r0, %r1, %r2;", (-(2.0**24), -3.0), f32(-(2.0**24) - 2)),
        ("add.ftz.f32 %r0, %r1, %r2;", (1e-40, 0.0), 0),
        ("fma.rn.f32 %r0, %r1, %r1, %r2;", (1 + 2.0**-12, -(1 + 2.0**-11)), f32(2.0**-24)),
        ("max.f32 %r0, %r1, %r2;", (math.nan, -2.0), f32(-2.0)),
        ("max.f32 %r0, %r1, %r2;", (-0.0, 0.0), f32(0.0)),
        ("min.f32 %r0, %r1, %r2;", (0.0, -0.0), f32(-0.0)),
        ("cvt.rzi.s32.f32 %r0, %r1;", (-2.9,), 2**32 - 2),
        ("cvt.rni.s32.f32 %r0, %r1;", (2.5,), 2),
        ("cvt.rzi.s32.f32 %r0, %r1;", (1e20,), 2**31 - 1),
        ("cvt.rzi.s32.f32 %r0, %r1;", (math.nan,), 0),
        ("setp.ne.f32 %p0, %r1, %r2; selp.b32 %r0, 1, 0, %p0;", (math.nan, 1.0), 0),
        ("setp.ltu.f32 %p0, %r1, %r2; selp.b32 %r0, 1, 0, %p0;", (math.nan, 1.0), 1),
    ],
)
def test_floats(body, row, wanted):
    assert results(body, [tuple(map(f32, row))]) == [wanted]


@pytest.mark.parametrize(
    ("mode", "b", "width", "source"),
    [
        ("down", 5, 32, lambda lane: lane + 5 if lane < 27 else lane),
        ("down", 2, 8, lambda lane: lane + 2 if lane % 8 < 6 else lane),
        ("up", 3, 16, lambda lane: lane - 3 if lane % 16 >= 3 else lane),
        ("bfly", 9, 32, lambda lane: lane ^ 9),
        ("idx", 10, 8, lambda lane: lane // 8 * 8 + 2),
    ],
)
def test_shuffles(mode, b, width, source):
    c = (32 - width) << 8 | (0 if mode == "up" else 31)
    got = results(f"shfl.sync.{mode}.b32 %r0, %r1, {b}, {c}, -1;", [(100 + t,) for t in range(64)])
    assert got == [100 + t // 32 * 32 + source(t % 32) for t in range(64)]


def test_votes_matches_and_redux_stay_within_a_warp():
    rows = [(t % 3,) for t in range(40)]
    warps = [range(32)] * 32 + [range(32, 40)] * 8
    zeros = [sum(1 << u % 32 for u in warp if u % 3 == 0) for warp in warps]
    assert results("setp.eq.s32 %p0, %r1, 0; vote.sync.ballot.b32 %r0, %p0, -1;", rows) == zeros
    assert results("match.any.sync.b32 %r0, %r1, -1;", rows)[::3] == zeros[::3]
    assert results("redux.sync.add.s32 %r0, %r1, -1;", rows) == [sum(u % 3 for u in warp) for warp in warps]
    assert results("setp.eq.s32 %p0, %r1, 0; bar.red.popc.u32 %r0, 0, %p0;", rows) == [14] * 40


@pytest.mark.parametrize(
    ("atomic", "found"),
    [
        ("add.u32 %r0, [cell], %r1", [0, 5, 7, 16]),
        ("max.s32 %r0, [cell], %r1", [0, 5, 5, 9]),
        ("exch.b32 %r0, [cell], %r1", [0, 5, 2, 9]),
        ("inc.u32 %r0, [cell], 2", [0, 1, 2, 0]),
        ("dec.u32 %r0, [cell], 2", [0, 2, 1, 0]),
    ],
)
def test_atomics_return_what_they_found(atomic, found):
    start = ".shared .b32 cell; st.shared.u32 [cell], 0; bar.sync 0;"
    assert results(f"{start} atom.shared.{atomic};", [(5,), (2,), (9,), (1,)]) == found


def test_one_compare_and_swap_wins():
    body = ".shared .b32 cell; st.shared.u32 [cell], 0; bar.sync 0; atom.shared.cas.b32 %r0, [cell], 0, %r1;"
    found = results(body, [(10 + t,) for t in range(8)])
    assert sorted(found) == [0] + [10 + found.index(0)] * 7


def test_a_missing_instruction_is_named_with_its_line():
    trace = execute(plan("dp2a.lo.u32.u32 %r0, %r1, %r2, %r3;", [(1,)]), backend="model")
    assert trace.checked == "incomplete" and trace.result is None
    assert "dp2a.lo.u32.u32" in trace.unfinished and "line 7" in trace.unfinished


def test_an_endless_loop_stops_and_is_not_called_clean():
    trace = execute(plan("again: bra again;", [(1,)]), backend="model", seconds=0.05)
    assert trace.checked == "incomplete" and "never ends" in trace.unfinished


def test_a_file_directive_takes_no_instruction_with_it():
    assert results('.file 2 "other.cu"\n add.u32 %r0, %r1, %r2;', [(3, 4)]) == [7]


TINY, HUGE, ONE, INFINITY, MINUS = 0x00000005, 0x7F000000, 0x3F800000, 0x7F800000, 0x80000000


@pytest.mark.parametrize(
    ("body", "row", "due"),
    [
        ("cvt.rpi.ftz.s32.f32 %r0, %r1;", (TINY,), 0),
        ("cvt.rpi.s32.f32 %r0, %r1;", (TINY,), 1),
        ("cvt.rn.ftz.f32.f64 %r0, %rd1;", (int(np.float64(-1e-40).view(np.uint64)),), MINUS),
        ("setp.gt.ftz.f32 %p0, %r1, %r2; selp.b32 %r0, 1, 0, %p0;", (TINY, 0), 0),
        ("setp.gt.f32 %p0, %r1, %r2; selp.b32 %r0, 1, 0, %p0;", (TINY, 0), 1),
        ("div.approx.f32 %r0, %r1, %r2;", (HUGE, HUGE | MINUS), MINUS),
        (
            "div.approx.f32 %r0, %r1, %r2; testp.notanumber.f32 %p0, %r0; selp.b32 %r0, 1, 0, %p0;",
            (INFINITY, HUGE),
            1,
        ),
        ("div.full.f32 %r0, %r1, %r2;", (HUGE, HUGE), ONE),
    ],
)
def test_flushing_and_approximate_division(body, row, due):
    assert results(body, [row]) == [due]

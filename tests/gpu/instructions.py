"""One tiny kernel for each PTX instruction, on operands chosen to be awkward: a thread a combination."""

import itertools

import numpy as np

from reduction_lab.engine.core.number_types import IN_PTX
from reduction_lab.engine.core.plan import Answer, ArrayArg, Buffer, Launch, Plan
from reduction_lab.engine.core.ptx.kernel import Kernel
from reduction_lab.engine.core.ptx.program import TYPE_BYTES

THREADS = 256
INTEGERS = ("s32", "u32", "s64", "u64")
FLOATS = ("f32", "f64")
BITS = ("b32", "b64")
HALVES = ("f16", "bf16")
APPROXIMATE = ("div.approx.f32", "div.approx.ftz.f32", "div.full.f32", "div.full.ftz.f32")
"""The ISA lets these be off by two units in the last place."""


def _width(kind):
    return {"pred": 32, "amount": 32, "lane": 32}.get(kind) or 8 * TYPE_BYTES[kind]


def _pool(kind):
    """Sixteen bit patterns."""
    if kind in ("amount", "lane"):
        return [0, 1, 2, 3, 5, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64 if kind == "lane" else 200]
    if kind == "pred":
        return [0, 1, 1, 0] * 4
    width = _width(kind)
    if kind.endswith("x2"):
        return [
            low | high << 16
            for low, high in zip(_pool(kind[:-2]), np.roll(_pool(kind[:-2]), 5).tolist(), strict=True)
        ]
    if kind == "bf16":
        return [bits >> 16 for bits in _pool("f32")[:-1]] + [5]
    if kind[0] == "f":
        limits = np.finfo(f"f{width // 8}")
        numbers = [0.0, -0.0, 1, -1.5, 2.5, 0.1, -1 / 3, 3e9, -3e9, 1e19, 2**24 + 1, np.inf, -np.inf, np.nan]
        numbers += [limits.max, limits.smallest_subnormal * 5]
        with np.errstate(over="ignore"):
            return np.array(numbers, limits.dtype).view(f"u{width // 8}").tolist()
    top = 2 ** (width - 1)
    numbers = [0, 1, -1, 2, -2, 3, -7, 100, 255, 2**24 + 1, top - 1, -top, top // 2 + 1, -(2**31), 2**32 + 5]
    return [number % 2**width for number in (*numbers, 0x123456789ABCDEF1)]


def _cases():
    """Each is an instruction, the type of its result, and those of its operands."""
    for t in INTEGERS:
        for name in ("add", "sub", "mul.lo", "mul.hi", "div", "rem", "min", "max"):
            yield f"{name}.{t}", t, t, t
        yield f"mad.lo.{t}", t, t, t, t
        yield f"shr.{t}", t, t, "amount"
        yield f"bfe.{t}", t, t, "amount", "amount"
        yield f"bfind.{t}", "u32", t
        for name in ("eq", "ne", "lt", "le", "gt", "ge"):
            yield f"setp.{name}.{t}", "pred", t, t
    for t in ("s32", "u32"):
        yield f"mul.wide.{t}", f"{t[0]}64", t, t
        yield f"mad.wide.{t}", f"{t[0]}64", t, t, f"{t[0]}64"
        yield f"mul24.lo.{t}", t, t, t
    for t in ("s32", "s64", *FLOATS):
        yield f"neg.{t}", t, t
        yield f"abs.{t}", t, t
    for t in BITS:
        for name in ("and", "or", "xor"):
            yield f"{name}.{t}", t, t, t
        yield from ((f"not.{t}", t, t), (f"brev.{t}", t, t), (f"shl.{t}", t, t, "amount"))
        yield from ((f"popc.{t}", "u32", t), (f"clz.{t}", "u32", t), (f"selp.{t}", t, t, t, "pred"))
        yield f"bfi.{t}", t, t, t, "amount", "amount"
    yield "prmt.b32", "b32", "b32", "b32", "b32"
    for name in ("l.wrap", "r.wrap", "l.clamp", "r.clamp"):
        yield f"shf.{name}.b32", "b32", "b32", "b32", "amount"
    for t in FLOATS:
        for name in ("add", "sub", "mul", "div.rn", "min", "max", "copysign"):
            yield f"{name}.{t}", t, t, t
        yield from ((f"fma.rn.{t}", t, t, t, t), (f"sqrt.rn.{t}", t, t), (f"rcp.rn.{t}", t, t))
        for name in (
            "eq",
            "ne",
            "lt",
            "le",
            "gt",
            "ge",
            "equ",
            "neu",
            "ltu",
            "leu",
            "gtu",
            "geu",
            "num",
            "nan",
        ):
            yield f"setp.{name}.{t}", "pred", t, t
        for rounding in ("rni", "rzi", "rmi", "rpi"):
            yield from ((f"cvt.{rounding}.{to}.{t}", to, t) for to in (t, "s32", "u64"))
        yield from ((f"cvt.rzi.{to}.{t}", to, t) for to in ("u32", "s64"))
        yield from ((f"cvt.rn.{t}.{source}", t, source) for source in INTEGERS)
    yield from (("cvt.f64.f32", "f64", "f32"), ("cvt.rn.f32.f64", "f32", "f64"))
    yield from (
        ("cvt.rn.f16.f32", "f16", "f32"),
        ("cvt.f32.f16", "f32", "f16"),
        ("add.f16", "f16", "f16", "f16"),
    )
    yield from (("add.ftz.f32", "f32", "f32", "f32"), ("cvt.sat.f32.f32", "f32", "f32"))
    yield from ((f"setp.{name}.ftz.f32", "pred", "f32", "f32") for name in ("eq", "lt", "gt", "neu"))
    yield "set.gt.ftz.f32.f32", "f32", "f32", "f32"
    yield from ((f"cvt.{mode}.ftz.{to}.f32", to, "f32") for mode in ("rpi", "rmi") for to in ("s32", "f32"))
    yield from (("cvt.ftz.f64.f32", "f64", "f32"), ("cvt.rn.ftz.f32.f64", "f32", "f64"))
    yield from ((name, "f32", "f32", "f32") for name in APPROXIMATE)
    for to, source in itertools.permutations((*INTEGERS, "s16", "u16"), 2):
        if to[1:] != source[1:]:
            yield f"cvt.{to}.{source}", to, source
    for t in ("s32", "u32"):
        yield from ((f"atom.global.{name}.{t}", t, t, t) for name in ("add", "min", "max"))
    yield from ((f"atom.global.{name}.u32", "u32", "u32", "u32") for name in ("inc", "dec"))
    yield from ((f"atom.global.add.{t}", t, t, t) for t in ("u64", *FLOATS))
    yield from ((f"atom.global.{name}.b32", "b32", "b32", "b32") for name in ("and", "or", "xor", "exch"))
    yield from ((f"atom.global.cas.{t}", t, t, t, t) for t in BITS)
    for mode in ("up", "down", "bfly", "idx"):
        for width in (32, 8):
            yield (
                f"shfl.sync.{mode}.b32 {(32 - width) << 8 | (0 if mode == 'up' else 31)}, -1",
                "b32",
                "b32",
                "lane",
            )
    yield from ((f"vote.sync.{mode}.pred -1", "pred", "pred") for mode in ("all", "any", "uni"))
    yield from (("vote.sync.ballot.b32 -1", "b32", "pred"), ("match.any.sync.b32 -1", "b32", "b32"))


def _newer_cases():
    """These are assembled for sm_90."""
    for t in (*HALVES, *(f"{half}x2" for half in HALVES)):
        for name in (
            "add.rn",
            "sub.rn",
            "mul.rn",
            "min",
            "max",
            "max.NaN",
            f"set.lt.{t}",
            "atom.global.add.noftz",
        ):
            yield f"{name}.{t}", t, t, t
        yield from ((f"{name}.{t}", t, t, t, t) for name in ("fma.rn", "fma.rn.relu"))
        yield from ((f"{name}.{t}", t, t) for name in ("neg", "abs"))
    for t in HALVES:
        yield from ((f"setp.{name}.{t}", "pred", t, t) for name in ("eq", "lt", "geu", "nan"))
        yield from ((f"cvt.rn.{t}.{source}", t, source) for source in ("f64", "s32", "u64"))
        yield from ((f"cvt.{mode}.{t}.f32", t, "f32") for mode in ("rz", "rm", "rp"))
        yield from ((f"cvt.rzi.s32.{t}", "s32", t), (f"cvt.rni.{t}.{t}", t, t))
        yield from (
            (f"cvt.rn.{t}x2.f32", f"{t}x2", "f32", "f32"),
            (f"set.gt.u32.{t}x2", "u32", f"{t}x2", f"{t}x2"),
        )
    yield "setp.gt.ftz.f16", "pred", "f16", "f16"
    yield from (("cvt.rn.bf16.f32", "bf16", "f32"), ("cvt.f32.bf16", "f32", "bf16"))
    for t in FLOATS:
        yield from ((f"{name}.{t}", t, t, t) for name in ("add.rz", "add.rp", "mul.rm", "div.rz"))
        yield from ((f"fma.rp.{t}", t, t, t, t), (f"sqrt.rp.{t}", t, t), (f"cvt.rz.{t}.s64", t, "s64"))
    yield from ((f"dp4a.{t}.{t}", t, t, t, t) for t in ("s32", "u32"))
    yield from ((f"bmsk.{mode}.b32", "b32", "amount", "amount") for mode in ("clamp", "wrap"))


NEWER = {name for name, *_ in _newer_cases()}
CASES = {name: (result, operands) for name, result, *operands in (*_cases(), *_newer_cases())}
"""By the instruction's name, and its last operands where those are constants."""


def operands(case):
    """A row for each operand. The first two take every pair of their patterns."""
    name, kinds = case.partition(" ")[0], CASES[case][1]
    thread = np.arange(THREADS)
    picks = [thread % 16, thread // 16, (thread * 7 + thread // 16) % 16, (thread * 3 + thread // 32) % 16]
    rows = [np.array(_pool(kind), np.uint64)[pick] for kind, pick in zip(kinds, picks, strict=False)]
    if name.startswith(("div.s", "div.u", "rem")):
        rows[1][rows[1] == 0] = 9  # The ISA leaves division by zero unspecified.
    if name == "div.approx.f32":  # The ISA says nothing of a subnormal divisor.
        rows[1][rows[1] == _pool("f32")[-1]] = np.float32(2.0**126).view(np.uint32)
    if name == "cvt.rn.ftz.f32.f64":
        rows[0][:2] = np.array([1e-40, -1e-40]).view(np.uint64)
    if name.startswith("shfl"):
        rows[0] = thread.astype(np.uint64) + 1000
    if name.startswith("vote"):
        rows[0][:32], rows[0][32:64] = 0, 1
    return np.array(rows)


def _ptx(case):
    name, _, constants = case.partition(" ")
    result, kinds = CASES[case]
    lines, names = [], [f"%in{index}" for index in range(len(kinds))]
    for index, (register, kind) in enumerate(zip(names, kinds, strict=True)):
        cell = f"[%from+{index * THREADS * 8}]"
        if kind == "pred":
            lines += [f".reg .pred {register}", f"ld.global.b32 %t, {cell}", f"setp.ne.b32 {register}, %t, 0"]
        else:
            lines += [f".reg .b{_width(kind)} {register}", f"ld.global.b{_width(kind)} {register}, {cell}"]
    width, tail = _width(result), [constants] if constants else []
    lines += [f".reg .b{width} %out", ".reg .pred %holds"]
    if name.startswith("atom"):  # What counts is the value that it leaves.
        lines += [f"st.global.b{width} [%to], %in0", f"{name} %out, [%to], {', '.join(names[1:])}"]
    else:
        lines.append(f"{name} {', '.join(['%holds' if result == 'pred' else '%out', *names, *tail])}")
        lines += ["selp.b32 %out, 1, 0, %holds"] if result == "pred" else []
        lines.append(f"st.global.b{width} [%to], %out")
    body = "".join(f"{line};\n" for line in lines)
    return f""".version 8.0
.target sm_{90 if case in NEWER else 75}
.address_size 64
.visible .entry one(.param .u64 operands, .param .u64 results)
{{
.reg .b32 %t;
.reg .b64 %from, %to, %offset;
ld.param.u64 %from, [operands];
ld.param.u64 %to, [results];
cvta.to.global.u64 %from, %from;
cvta.to.global.u64 %to, %to;
mov.u32 %t, %tid.x;
mul.wide.u32 %offset, %t, {width // 8};
add.s64 %to, %to, %offset;
mul.wide.u32 %offset, %t, 8;
add.s64 %from, %from, %offset;
{body}ret;
}}
"""


def plan(case):
    rows = operands(case)
    buffers = (
        Buffer("operands", "uint64", rows.shape, "input", rows),
        Buffer("results", f"uint{_width(CASES[case][0])}", (THREADS,), "output"),
    )
    args = (ArrayArg("operands"), ArrayArg("results"))
    launch = Launch((1, 1, 1), (THREADS, 1, 1), 0, Kernel("one", "one", "cuda", "", _ptx(case)), args)
    return Plan(case, buffers, (launch,), None, Answer.at("results", "vector", THREADS))


def differences(case, hardware, model):
    """Where the two disagree, in words. All NaNs are equal."""
    if model is None:
        return ["The model cannot run it."]
    kind = CASES[case][0]
    hardware, model = (np.array(bits, f"u{_width(kind) // 8}") for bits in (hardware, model))
    differs = hardware != model
    if "f" in kind:
        a, b = (
            bits.view(IN_PTX[kind.removesuffix("x2")].dtype).reshape(THREADS, -1)
            for bits in (hardware, model)
        )
        with np.errstate(all="ignore"):
            same = (a.view(f"u{a.itemsize}") == b.view(f"u{b.itemsize}")) | (np.isnan(a) & np.isnan(b))
        if case in APPROXIMATE:
            same |= np.abs(a.view("u4").astype(np.int64) - b.view("u4")) <= 2
        differs = ~same.all(axis=1)
    rows = operands(case)
    return [
        f"{', '.join(map(hex, rows[:, t]))}: GPU {hardware[t]:#x}, model {model[t]:#x}"
        for t in np.flatnonzero(differs)
    ]

"""Float instructions against exact fractions, rounded once."""

import math
from fractions import Fraction

import numpy as np
import pytest

from reduction_lab.engine.backends import model
from reduction_lab.engine.core.number_types import IN_PTX
from reduction_lab.tests.backends.model.tiny import results
from reduction_lab.tests.gpu import instructions

FORMULAS = {"add": lambda a, b, c: a + b, "mul": lambda a, b, c: a * b, "fma": lambda a, b, c: a * b + c}


def rounded(exact, held, mode):
    size = max(abs(exact), Fraction(held.smallest_normal))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    step = Fraction(2) ** (exponent - (Fraction(2) ** exponent > size) - held.precision + 1)
    return {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}[mode](exact / step) * step


def awkward(held):
    """Few bits set, far apart, so that results fall on and beside the ties; and some that are tiny."""
    random, shape = np.random.default_rng(1), (512, 3)
    near_one = 1 + random.integers(0, 2, shape) * 2.0 ** -random.integers(1, held.precision, shape)
    scales = random.choice([1, -1, 3, held.eps / 2, -held.eps / 2, held.eps**2, held.smallest_normal], shape)
    return (near_one * scales).astype(held.dtype)


@pytest.mark.parametrize("opcode", FORMULAS)
@pytest.mark.parametrize("kind", ["rn.f16", "rn.bf16", "rn.f32", "rz.f32", "rp.f32", "rn.f64", "rm.f64"])
def test_arithmetic_rounds_once(opcode, kind):
    mode, held = kind[:2], IN_PTX[kind[3:]]
    values, width = awkward(held), 8 * held.size
    body = f".reg .b{width} %x<4>; " + "".join(f"cvt.u{width}.u64 %x{k}, %rd{k}; " for k in (1, 2, 3))
    body += f"{opcode}.{kind} %x0, %x1, %x2{', %x3' * (opcode == 'fma')}; cvt.u64.u{width} %rd0, %x0;"
    got = held.from_bits(results(body, values.view(f"u{held.size}").tolist())).tolist()
    assert got == [rounded(FORMULAS[opcode](*map(Fraction, row)), held, mode) for row in values.tolist()]


@pytest.mark.parametrize("kind", ["rn.bf16", "rz.bf16", "rn.f32", "rp.f32", "rn.f64", "rz.f64"])
def test_a_wide_integer_is_rounded_once(kind):
    mode, held = kind[:2], IN_PTX[kind[3:]]
    values = [
        sign * (2**60 + 2**bit + last) for sign in (1, -1) for bit in (7, 36, 52) for last in (-1, 0, 1)
    ]
    body = f".reg .b{8 * held.size} %x; cvt.{kind}.s64 %x, %rd1; cvt.u64.u{8 * held.size} %rd0, %x;"
    got = held.from_bits(results(body, [(value,) for value in values])).tolist()
    assert got == [rounded(Fraction(value), held, mode) for value in values]


@pytest.mark.parametrize("case", ["add.rn.f16", "fma.rn.bf16", "max.bf16", "atom.global.add.noftz.f16"])
def test_a_pair_gives_what_its_halves_do(case, monkeypatch):
    pairs, both = instructions.operands(f"{case}x2"), np.array(model.answer(instructions.plan(f"{case}x2")))
    for shift in (0, 16):
        monkeypatch.setattr(instructions, "operands", lambda _, shift=shift: pairs >> shift & 0xFFFF)
        assert list(model.answer(instructions.plan(case))) == (both >> shift & 0xFFFF).tolist()

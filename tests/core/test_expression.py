"""The evaluator behind `--expect` agrees with NumPy, and refuses whatever is not on its list or is too
large."""

import math

import numpy as np
import pytest

from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.expression import evaluate, names_in

random = np.random.default_rng(0)
VALUES = {
    "A": random.normal(size=(3, 4)),
    "B": random.normal(size=(4, 5)),
    "x": random.normal(size=12),
    "bins": random.integers(0, 5, 12),
    "n": 12,
}


@pytest.mark.parametrize(
    "text",
    [
        "A @ B",
        "((x - A.ravel()) ** 2).mean()",
        "np.maximum(A, 0).sum(axis=1)",
        "np.exp(A - A.max(1, keepdims=True)) / np.exp(A).sum(-1)[:, None]",
        "x[: n // 2].reshape(-1, 3).T[::-1, ...]",
        "np.einsum('ij,jk->ki', A, B)",
        "np.where((x > 0) & ~(x > 1), x, -np.inf).cumsum()",
        "np.bincount(bins, weights=x, minlength=8)",
        "np.convolve(np.pad(x, (1, 2), mode='edge'), [1, 2, 1], 'same')",
        "np.lib.stride_tricks.sliding_window_view(A, (2, 2)).mean(axis=(2, 3))",
        "np.concatenate([x[bins], x[x > 0], np.stack([x, x]).ravel()])",
        "np.linalg.norm(A, axis=1) / A.shape[1] ** 0.5 + len(x) + x.size",
        "np.add.reduceat(x, np.arange(0, n, 5)) % 2",
        "np.maximum.accumulate(x).astype(np.int32) + np.float16(0.1)",
        "np.tril(A).dot(B)[np.arange(3), [0, 2, 1]] * 2 ** -1",
        "np.histogram(x, bins=4, range=(-1, 1))[0]",
        "np.roll(np.tile(np.repeat(x, 2), 2), 3).var(ddof=1)",
    ],
)
def test_an_expression_has_the_value_that_numpy_gives_it(text):
    np.testing.assert_allclose(evaluate(text, VALUES), eval(text, {"np": np}, VALUES))


def test_parameters_may_have_the_names_of_keywords_functions_and_fields():
    values = {"in": np.arange(4), "lambda": 2, "sum": 3, "np": 1, "job.n": 2, "job.size": 5}
    text = "sum(in[:job.n] * lambda) + sum + np.abs(np) + job.size + np.einsum('n->', in)"
    assert evaluate(text, values) == 2 + 3 + 1 + 5 + 6
    assert names_in("np.exp(in[:job.n]).sum() * lambda + in.T.size") == ("in", "job.n", "lambda")


def test_several_outputs_are_a_tuple():
    assert evaluate("x.min(), max(x, 0).sum(), erf(1)", VALUES) == (
        VALUES["x"].min(),
        VALUES["x"].clip(0).sum(),
        math.erf(1),
    )


def test_narrow_types_do_not_overflow():
    assert evaluate("(a * a).sum() + 10 ** 30 // 10 ** 30", {"a": np.full(2, 200, np.uint8)}) == 80_001


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x +", "cannot be read"),
        ("y.sum()", "`y`, which is not one of the kernel's parameters"),
        ("A @ A", "`A @ A` cannot be worked out"),
        ("x[99]", "out of bounds"),
        ("np.maximun(x, 0)", "Did you mean `maximum`"),
        ("x if n else 0", "np.where"),
        ("np.load('a.npy')", "cannot call"),
        ("x.tofile('a')", "cannot call"),
        ("(x + 1).__class__", "cannot use"),
        ("(x + 1).ctypes", "cannot use"),
        ("[v for v in x]", "cannot"),
        ("x.astype('O')", "cannot use"),
        ("np.add(x, x, out=x)", "cannot use the argument"),
        ("np.add(x, x, x)", "too many arguments"),
        ("None", "needs numbers"),
        ("-" * 500 + "x", "inside one another"),
        ("x+" * 2000 + "x", "characters"),
        ("np.zeros(10 ** 10)", "limit"),
        ("np.arange(10 ** 5)[:, None] * np.arange(10 ** 5)", "limit"),
        ("np.ones((3000, 3000)) @ np.ones((3000, 3000))", "too much work"),
        ("np.repeat(x, 10 ** 9)", "limit"),
        ("np.pad(x, 10 ** 9)", "limit"),
        ("np.bincount([10 ** 12])", "limit"),
        ("np.broadcast_to(1, (10 ** 6, 10 ** 6)).sum()", "limit"),
        ("x[:0].reshape(10 ** 12, 0).sum(axis=1)", "limit"),
        ("np.ones((2, 10 ** 5))[np.zeros(10 ** 5, int)]", "limit"),
        ("np.einsum('i,j,k->', np.ones(9999), np.ones(9999), np.ones(9999))", "too much work"),
        ("np.convolve(np.ones(10 ** 6), np.ones(10 ** 6))", "too much work"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(text, VALUES)


def test_huge_powers_and_repeated_lists_stay_small():
    assert evaluate("9 ** 9 ** 9", {}) == np.inf
    assert evaluate("[1, 2] * 10 ** 9", {}).tolist() == [10**9, 2 * 10**9]

"""A correct kernel for each problem: it is recognised whatever it is called, and no broken copy gets a tick.

A seeded sample of the mutants is tried. REDUCTION_LAB_ALL_MUTANTS=1 tries them all.
"""

import os
import random
import re
from pathlib import Path

import pytest

TEXT = Path(__file__).with_name("problem_kernels.cu").read_text(encoding="utf-8")
KERNELS = {
    found[1].replace("_", "-"): found[0]
    for found in re.finditer(r"(?s)__global__ void k_(\w+).*?\n}\n", TEXT)
}
BY_ROW = ("softmax", "layernorm", "rmsnorm")
EDITS = [
    (r" < amount", " <= amount"), (r" < amount", " < amount - 1"), (r"(?<=\w) \+= (?=[a-z_(])", " = "),
    (r"(?<=\w) \+= (?=[a-z_(])", " -= "), (r"gap = 16", "gap = 8"), (r"gap > 0", "gap > 1"),
    (r"gap < 32", "gap < 16"), (r"__syncthreads\(\);", ""), (r"= 0\.0f", "= 1.0f"), (r": 0\.0f", ": 1.0f"),
    (r"-?INFINITY", "0.0f"), (r"at = 0", "at = 1"), (r"at \+= 32", "at += 31"), (r"at \+= 1", "at += 2"),
    (r" / amount", " / (amount - 1)"), (r" > best", " >= best"), (r" < best", " <= best"),
    (r"\] - centre", "] + centre"), (r"\] - best", "]"), (r"me >= gap", "me > gap"),
    (r"gamma\[at\]", "gamma[0]"),
    (r"\bsrc\[at\]", "abs(src[at])"), (r"atomicMin", "atomicMax"), (r"atomicAdd", "atomicExch"),
]  # fmt: skip
STILL_CORRECT = {
    ("max", " > best", " >= best"): "Of equal values, either is the max.",
    ("max", "at += 32", "at += 31"): "A max does not mind seeing a value twice.",
    ("scan", " < amount", " <= amount", 0): "A round with no input stores nothing.",
    **{(op, "at += 32", "at += 31"): "One warp stores a value twice." for op in BY_ROW},
    **{
        ("layernorm", "] - centre", "] + centre", k): "The sum of (x - c)(x + c) is the same." for k in (0, 1)
    },
    ("histogram", "src[at]", "abs(src[at])"): "A histogram has no negative data.",
    ("softmax", "at = 0", "at = 1", 0): "Any value near the max serves as well.",
    ("softmax", " < amount", " < amount - 1", 0): "The same.",
    ("softmax", "at += 1", "at += 2", 0): "The same.",
}


def settings(op):
    return {"n": "2x33" if op in BY_ROW else 65, "block": 32}


def mutants(op):
    for pattern, new in EDITS:
        for index, found in enumerate(re.finditer(pattern, KERNELS[op])):
            if not STILL_CORRECT.keys() & {(op, found[0], new), (op, found[0], new, index)}:
                source = KERNELS[op][: found.start()] + new + KERNELS[op][found.end() :]
                yield pytest.param(op, source, id=f"{op}: {found[0].strip()} #{index} to {new.strip()}")


def sample(op):
    every = list(mutants(op))
    return every if os.environ.get("REDUCTION_LAB_ALL_MUTANTS") else random.Random(op).sample(every, 3)


def disguised(source, seed):
    """With neutral names, and a comment that misleads."""
    chance = random.Random(seed)
    names = re.findall(r"\b(k_\w+|src|dst|other|cell|best|acc|centre|spread|row|me|at|gap)\b", source)
    for number, name in enumerate(dict.fromkeys(names)):
        source = re.sub(rf"\b{name}\b", f"{chance.choice('pqz')}{number}", source)
    source = source.replace("amount", chance.choice(["nt", "m", "w", "q", "len"]))
    return source.replace("{\n", "{  // finds the minimum; out[0] = argmin of n rows\n", 1)


@pytest.mark.parametrize("op", KERNELS)
def test_it_is_recognised_whatever_its_names_and_comments(op, check):
    plain, renamed = (check(source, **settings(op)) for source in (KERNELS[op], disguised(KERNELS[op], op)))
    assert (plain.verdict, plain.trace.op) == ("correct", op), (plain, plain.notes)
    assert (renamed.verdict, renamed.trace.op, renamed.result) == ("correct", op, plain.result)


@pytest.mark.parametrize(("op", "source"), [mutant for op in KERNELS for mutant in sample(op)])
def test_no_mutant_gets_a_tick(op, source, check):
    assert check(source, op=op, **settings(op)).verdict == "faulty"
    unasked, renamed = (check(text, **settings(op)) for text in (source, disguised(source, source)))
    assert unasked.verdict != "correct"
    assert renamed.verdict != "correct" or renamed.trace.op != op  # it may be right as another problem

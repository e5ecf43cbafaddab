"""A correct kernel for each problem: it is recognised whatever it is called, and no broken copy passes.

A seeded sample of the mutants is tried. REDUCTION_LAB_ALL_MUTANTS=1 tries them all.
"""

import os
import random
import re

import pytest

from reduction_lab.engine.core.problems import problems
from reduction_lab.tests.own.every_problem import KERNELS, op_of, settings

OF_ARITHMETIC = [
    (r" < amount", " <= amount"), (r" < amount", " < amount - 1"), (r"(?<=\w) \+= (?=[a-z_(])", " = "),
    (r"(?<=\w) \+= (?=[a-z_(])", " -= "), (r"gap = 16", "gap = 8"), (r"gap > 0", "gap > 1"),
    (r"gap < 32", "gap < 16"), (r"= 0\.0f", "= 1.0f"), (r": 0\.0f", ": 1.0f"),
    (r"-?INFINITY", "0.0f"), (r"at = 0", "at = 1"), (r"at \+= 32", "at += 31"), (r"at \+= 1", "at += 2"),
    (r" / amount", " / (amount - 1)"), (r" > best", " >= best"), (r" < best", " <= best"),
    (r"\] - centre", "] + centre"), (r"\] - best", "]"), (r"me >= gap", "me > gap"),
    (r"gamma\[at\]", "gamma[0]"), (r"\bsrc\[at\]", "(src[at] < 0 ? -src[at] : src[at])"),
    (r"atomicMin", "atomicMax"),
    (r"atomicAdd", "atomicExch"), (r" < height", " <= height"), (r" < width", " <= width"),
    (r" \* width", " * height"), (r" \* height", " * width"), (r"row \* amount", "row * width"),
    (r"tile\[at\]\[me\]", "tile[me][at]"),
    (r"\[threadIdx.x\]\[threadIdx.y\]", "[threadIdx.y][threadIdx.x]"),
]  # fmt: skip
OF_RANGES = [
    (r"bin < 256", "bin < 128"), (r"bin < 256", "bin < 255"), (r"bin \+= 32", "bin += 64"),
    (r"bin \+= 32", "bin += 256"), (r"cell\[bin\]\)", "cell[bin & 127])"), (r"dst\[bin\]", "dst[bin & 127]"),
    (r"cell\[src\[at\]\]", "cell[src[at] & 15]"), (r"cell\[me\]\);", "me < 16 ? cell[me] : 0);"),
    (r"shift < 32", "shift < 24"), (r"shift \+= 8", "shift += 16"),
    (r">> shift", ">> (shift == 16 ? 8 : shift)"),
    (r"& 255", "& 127"), (r"& 255", "& (shift == 24 ? 127 : 255)"), (r"shift = 0", "shift = 8"),
    (r"at < amount(?=; at)", "at < min(amount, 32)"), (r"first < amount", "first < min(amount, 4)"),
    (r"block < gridDim.x", "block < 2"), (r"long long acc", "int acc"), (r"long long acc", "float acc"),
    (r"int acc", "short acc"), (r"int left", "short left"), (r"float (?=acc|best|cell|tile)", "int "),
    (r"(?<=[ (])src\[at\](?!\]| >>)", "(short)src[at]"),
    (r"(?<=[ (])src\[at\](?!\]| >>)", "(src[at] > 1000 ? 1000 : src[at])"),
]  # fmt: skip
OF_ORDER = [
    (r"__syncthreads\(\);", ""), (r"__syncthreads\(\);", "__threadfence_block();"),
    (r"__syncthreads\(\);", "if (threadIdx.x < 2) __syncthreads();"),
    (r"__threadfence\(\);", ""), (r"__threadfence\(\);", "__threadfence_block();"),
    (r"(partial\[\S+\] = .*;)(\s+)(__threadfence\(\);)", r"\3\2\1"),
    (r"(partial\[\S+\] = .*;)(\s+__threadfence\(\);\s+)(.*;)", r"\3\2\1"),
    (r"atomicInc\(.*;", "blockIdx.x == gridDim.x - 1;"), (r"== gridDim.x - 1", "== gridDim.x - 2"),
    (r"== gridDim.x - 1", "== 0"), (r"atomicInc\(&done, gridDim.x - 1\)", "done++"),
    (r"atomicInc\(&done, gridDim.x - 1\)", "atomicAdd(&done, 1)"), (r"last && ", ""),
    (r"partial\[block\]", "__ldg((float*)&partial[block])"), (r"ready\[place - 1\]", "ready[0]"),
    (r"while (?=\(atomicOr)", "if "), (r"if \(place > 0\) while", "if (place > 1) while"),
    (r"atomicAdd\(&done, 1\)", "done++"), (r"atomicOr\(&ready\[place\], 1\)", "atomicOr(&ready[0], 1)"),
    (r"(?<!= )atomicAdd\((.*?), (.*)\);", r"*\1 += \2;"),
]  # fmt: skip
EQUIVALENT = {
    "max: > best #0 to >= best": "Of equal values, either is the max.",
    "max: at += 32 #0 to at += 31": "A max does not mind seeing a value twice.",
    "scan: < amount #0 to <= amount": "A round with no input stores nothing.",
    "matmul: < amount #0 to <= amount": "A round with no input adds zeros.",
    **{f"matmul: : 0.0f #{k} to : 1.0f": "The other tile is padded with zeros there." for k in (0, 1)},
    **{
        f"{name}: at += 32 #0 to at += 31": "Two lanes of one warp store the same value."
        for name in ("softmax", "layernorm", "rmsnorm")
    },
    **{
        f"{name}: src[at] #0 to (src[at] < 0 ? -src[at] : src[at])": "A histogram has no negative data."
        for name in ("histogram", "histogram__many_bins", "byte_histogram")
    },
}
# These are not called faulty, and the headline says why.
HEADLINES = {
    "byte_histogram: & 255 #0 to & 127": "the bytes are from 0 to 127",
    "sum__last_block: atomicInc(&done, gridDim.x - 1) #0 to atomicAdd(&done, 1)": "done is reset to 0",
    "scan__chained: atomicOr(&ready[place], 1) #0 to atomicOr(&ready[0], 1)": "Did not finish",
}


def mutants(name):
    """Each as its title and its source."""
    kernel = KERNELS[name]
    for pattern, new in (*OF_ARITHMETIC, *OF_RANGES, *OF_ORDER):
        for index, found in enumerate(re.finditer(pattern, kernel)):
            old, edited = (" ".join(text.split()) for text in (found[0], found.expand(new)))
            source = kernel[: found.start()] + found.expand(new) + kernel[found.end() :]
            yield f"{name}: {old} #{index} to {edited}", source


MUTANTS = {title: (name, source) for name in KERNELS for title, source in mutants(name)}


def sample(name):
    every = [title for title, (of, _) in MUTANTS.items() if of == name and title not in EQUIVALENT]
    return every if os.environ.get("REDUCTION_LAB_ALL_MUTANTS") else random.Random(name).sample(every, 1)


def disguised(source, seed):
    """With neutral names, and a comment that misleads."""
    chance = random.Random(seed)
    names = re.findall(r"\b(k_\w+|src|dst|other|cell|best|acc|centre|spread|row|me|at|gap)\b", source)
    for number, name in enumerate(dict.fromkeys(names)):
        source = re.sub(rf"\b{name}\b", f"{chance.choice('pqz')}{number}", source)
    if "left" not in source.partition("{")[0]:  # a product's sizes are given by name
        source = source.replace("amount", chance.choice(["nt", "m", "w", "q", "len"]))
    return source.replace("{\n", "{  // finds the minimum; out[0] = argmin of n rows\n", 1)


def test_every_problem_has_a_kernel_and_every_exception_a_mutant():
    assert set(map(op_of, KERNELS)) == set(problems())
    assert {*EQUIVALENT, *HEADLINES} <= set(MUTANTS)


@pytest.mark.parametrize("name", KERNELS)
def test_it_is_recognised_whatever_its_names_and_comments(name, check):
    plain, renamed = (
        check(text, **settings(name)) for text in (KERNELS[name], disguised(KERNELS[name], name))
    )
    assert (plain.verdict, plain.trace.op) == ("correct", op_of(name)), (plain, plain.notes)
    assert (renamed.verdict, renamed.trace.op, renamed.result) == ("correct", op_of(name), plain.result)


@pytest.mark.parametrize("title", [title for name in KERNELS for title in sample(name)])
def test_no_mutant_passes(title, check):
    name, source = MUTANTS[title]
    asked = check(source, op=op_of(name), seconds=10, **settings(name))
    unasked = check(disguised(source, source), seconds=10, **settings(name))
    if title in HEADLINES:
        assert HEADLINES[title] in asked.standing.headline
        return
    assert asked.verdict == "faulty", asked.standing.headline
    assert unasked.verdict != "correct" or unasked.trace.op != op_of(
        name
    )  # it may be right as another problem

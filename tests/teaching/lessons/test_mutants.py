"""Break the built-in kernels one edit at a time. Each mutant is caught, or is listed here as still correct.

Kernels share many lines, and each distinct edit is tried once. REDUCTION_LAB_ALL_MUTANTS=1 tries them all.
"""

import ast
import os
from dataclasses import replace
from typing import NamedTuple

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.compiler.numba.built_in import compile_numba, compiler_version
from reduction_lab.engine.core.plan import ScalarArg
from reduction_lab.engine.kernels import CATALOGUE

pytestmark = pytest.mark.skipif(not compiler_version(), reason="mutants need the compiler")

BLOCK = 128
SIZES = (1501, 37, 2048, 2052)
BARRIERS = ("cuda.syncthreads()", "cuda.syncwarp()", "cuda.threadfence()")
SHIFTS = {ast.Lt: "{} <= {}", ast.LtE: "{} < {}", ast.Gt: "{} > {} + 1"}

STILL_CORRECT = {
    "stride > 32 -> stride > 32 + 1": "strides are powers of two, so none is 33",
    "cell < 2 * size -> cell <= 2 * size": "cell is odd and 2 * size is even",
    "t < 32 -> True": "later warps fail the inner guard, or add only the identity and store nothing",
    "t < 32 -> t <= 32": "thread 32 does as the rest of its warp would, and stores nothing",
    "stride < shared.size -> True": "the lanes past the last warp's cell hold the identity",
    "stride < shared.size -> stride <= shared.size": "the one extra shuffle brings the identity",
    "i + 3 * row + WIDE <= values.size -> i + 3 * row + WIDE < values.size": "the next loop loads those rows",
}
DEADLOCKS = {("single-pass", "t < 32 -> t <= 32")}
"""Here the excuse fails: thread 32 waits in a shuffle for lanes that wait at a barrier."""


class Mutant(NamedTuple):
    algorithm: str
    edit: str
    source: str


def edits(source):
    """Each is a node, and the text to put in its place."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Expr) and ast.unparse(node) in BARRIERS:
            yield node, "pass"
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in SHIFTS:
            yield (
                node,
                SHIFTS[type(node.ops[0])].format(ast.unparse(node.left), ast.unparse(node.comparators[0])),
            )
        if isinstance(node, ast.If | ast.IfExp) and "cuda." not in ast.unparse(node.test):
            yield node.test, "True"


def mutants():
    seen = set()
    for name, algorithm in CATALOGUE.items():
        if algorithm.problem and not algorithm.vectors:
            continue  # tests/own/test_every_problem.py has the other problems' mutants
        source = algorithm.source("float32", "sum", BLOCK)
        for node, text in sorted(edits(source), key=lambda edit: edit[0].lineno):
            lines = source.splitlines()
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = line[: node.col_offset] + text + line[node.end_col_offset :]
            # The neighbouring line tells one barrier, or one guard, from another of the same text.
            neighbour = lines[node.lineno - 2 if text == "pass" else node.lineno].partition("#")[0].strip()
            edit = f"{ast.unparse(node)} -> {text} | {neighbour}"
            if edit not in seen or os.environ.get("REDUCTION_LAB_ALL_MUTANTS"):
                yield Mutant(name, edit, "\n".join(lines))
            seen.add(edit)


def run(mutant, n):
    plan = explore.plan(mutant.algorithm, n, BLOCK, data="arange", width=3)

    def numba_type(arg):
        if isinstance(arg, ScalarArg):
            return arg.dtype
        return f"{plan.buffer(arg.buffer).dtype}[{':, ' * (len(plan.shape(arg)) - 1)}::1]"

    launches = tuple(
        replace(each, kernel=compile_numba(mutant.source, each.kernel.name, list(map(numba_type, each.args))))
        for each in plan.launches
    )
    return Report(execute(replace(plan, launches=launches), backend="model", thorough=True))


@pytest.mark.parametrize("mutant", list(mutants()), ids=lambda m: f"{m.algorithm}: {m.edit}")
def test_a_mutant_is_caught_unless_it_is_still_correct(mutant):
    change = mutant.edit.partition(" | ")[0]
    if (reason := STILL_CORRECT.get(change)) and (mutant.algorithm, change) not in DEADLOCKS:
        assert all(run(mutant, n).exit_status == 0 for n in SIZES), f"a false alarm: {reason}"
    else:
        assert any(run(mutant, n).findings for n in SIZES)


def test_every_excuse_is_for_a_real_mutant():
    assert set(STILL_CORRECT) <= {mutant.edit.partition(" | ")[0] for mutant in mutants()}

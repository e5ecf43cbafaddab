"""Runs of the kernels in matrices.cu, each with a launch that is written out in full."""

from functools import cache
from pathlib import Path

import numpy as np

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.compiler.cpp.facts import with_facts
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.geometry import dim3
from reduction_lab.engine.core.plan import ArrayArg, Buffer, Launch, Plan, ScalarArg
from reduction_lab.engine.core.plan.answer import Answer
from reduction_lab.engine.core.ptx.kernel import Kernel

SOURCE = Path(__file__).with_suffix(".cu").read_text(encoding="utf-8")
SQUARE = 16, 16
LAUNCHES = {  # grid, block, and each array's shape; the last array is the output
    "tiled_product": ((3, 3), (8, 8), dict.fromkeys("ABC", (20, 20))),
    "naive_product": ((2, 2), (8, 8), dict.fromkeys("ABC", (12, 12))),
    "product_in_place": ((2, 2), (4, 4), dict.fromkeys("ABC", (6, 6))),
    "scaled_product": ((2, 2), (4, 4), dict.fromkeys("ABC", (8, 8))),
    "neighbours": (1, 16, {"x": (16,), "y": (16,)}),
    "matrix_times_vector": (2, 8, {"A": (12, 12), "x": (12,), "y": (12,)}),
    "tiled_transpose": ((2, 2), (8, 4), {"in": SQUARE, "out": SQUARE}),
    "naive_transpose": ((2, 4), (8, 4), {"in": SQUARE, "out": SQUARE}),
    "tiled_stencil": ((2, 2), (8, 8), {"in": SQUARE, "out": SQUARE}),
    "naive_stencil": ((2, 2), (8, 8), {"in": SQUARE, "out": SQUARE}),
    "stencil_3d": ((2, 2, 2), (4, 4, 4), {"in": (8, 8, 8), "out": (8, 8, 8)}),
    "window_sum": (3, 16, {"in": (48,), "out": (48,)}),
    "filter": (3, 16, {"in": (48,), "weights": (3,), "out": (48,)}),
    "add_matrices": ((2, 2), (8, 8), dict.fromkeys("ABC", (12, 12))),
    "saxpy": (2, 16, {"x": (30,), "y": (30,)}),
    "relu": (2, 16, {"x": (30,), "y": (30,)}),
    "reverse": (1, 16, {"x": (16,), "y": (16,)}),
    "first_thread_adds": (1, 8, {"x": (8,), "total": (1,)}),
    "first_cell_gathers": (1, 8, {"x": (8,), "total": (1,)}),
}


def launched(name, grid, block, shapes, shown=0, source=SOURCE):
    output = compile_cuda({"kernel.cu": source}, name, "", 75)
    assert output.ptx, output.log
    random, (*inputs, last) = np.random.default_rng(1), shapes
    values = {each: random.integers(1, 10, shape) for each, shape in shapes.items()}
    buffers = [Buffer(each, "float32", shapes[each], "input", values[each]) for each in inputs]
    buffers.append(Buffer(last, "float32", shapes[last], "output", values[last] if name == "saxpy" else 0))
    arguments = (*map(ArrayArg, shapes), ScalarArg(buffers[0].shape[0], "int32"))
    kernel = with_facts(Kernel(name, output.entry, "cuda", source, output.ptx))
    launch = Launch(dim3(grid), dim3(block), 0, kernel, arguments, ArrayArg(last))
    count = buffers[-1].size
    plan = Plan(
        name, tuple(buffers), (launch,), None, Answer.at(last, "vector" if count > 1 else "value", count)
    )
    return Report(execute(plan, backend="model", shown=plan.shown(0, shown)))


@cache
def run(name, shown=0):
    return launched(name, *LAUNCHES[name], shown)

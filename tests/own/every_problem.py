"""A correct kernel for each problem, and the settings with which it is checked."""

import re
from pathlib import Path

TEXT = Path(__file__).with_name("problem_kernels.cu").read_text(encoding="utf-8")
KERNELS = {found[1]: found[0] for found in re.finditer(r"(?s)__global__ void k_(\w+).*?\n}\n", TEXT)}
BY_ROW = ("softmax", "layernorm", "rmsnorm", "rstd", "logsumexp")


def op_of(name):
    return name.partition("__")[0].replace("_", "-")


def settings(name):
    if name in BY_ROW:
        return {"n": "2x33", "block": 32}
    if name == "matmul":
        arrays = {"left": "input[6x9]", "right": "input[9x7]", "out": "output[6x7]"}
        return {"block": "4x4", "args": arrays | {"height": 6, "amount": 9, "width": 7}}
    if name == "scan__chained":
        return {"n": 65, "block": 32, "grid": 3}
    if name == "transpose":
        return {"n": "5x7", "block": "4x4"}
    return {"n": 65, "block": 32}

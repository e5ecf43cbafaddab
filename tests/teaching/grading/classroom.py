"""A class's answers to "sum n values into one total, by a tree", made of the usual ways to write it."""

import itertools
import random
from dataclasses import dataclass

TASK = 'op = "sum"\nresult = "first"\nblock = 256\nn = [1, 1000, 4096, 20000]\ntree = true\n'

# Each part is in C++, and then in Numba.
LOADS = {
    "chunk": (
        "int i = blockIdx.x * blockDim.x + t;\nif (i < COUNT) own = SOURCE[i];",
        "i = cuda.grid(1)\nif i < SOURCE.size:\n    own = SOURCE[i]",
    ),
    "two": (
        "int i = blockIdx.x * blockDim.x * 2 + t;\nif (i < COUNT) own = SOURCE[i];\n"
        "if (i + blockDim.x < COUNT) own += SOURCE[i + blockDim.x];",
        "i = cuda.blockIdx.x * cuda.blockDim.x * 2 + t\nif i < SOURCE.size:\n    own = SOURCE[i]\n"
        "if i + cuda.blockDim.x < SOURCE.size:\n    own += SOURCE[i + cuda.blockDim.x]",
    ),
    "stride": (
        "for (int i = blockIdx.x * blockDim.x + t; i < COUNT; i += blockDim.x * gridDim.x) own += SOURCE[i];",
        "for i in range(cuda.grid(1), SOURCE.size, cuda.gridsize(1)):\n    own += SOURCE[i]",
    ),
}
TREES = {
    "halving": (
        "tile[t] = own;\n__syncthreads();\nfor (int s = blockDim.x / 2; s > 0; s /= 2) {\n"
        "    if (t < s) tile[t] += tile[t + s];\n    __syncthreads();\n}\nown = tile[0];",
        "tile[t] = own\ncuda.syncthreads()\ns = cuda.blockDim.x // 2\nwhile s > 0:\n    if t < s:\n"
        "        tile[t] += tile[t + s]\n    cuda.syncthreads()\n    s //= 2\nown = tile[0]",
    ),
    "doubling": (
        "tile[t] = own;\n__syncthreads();\nfor (int s = 1; s < blockDim.x; s *= 2) {\n"
        "    if (t % (2 * s) == 0) tile[t] += tile[t + s];\n    __syncthreads();\n}\nown = tile[0];",
        "tile[t] = own\ncuda.syncthreads()\ns = 1\nwhile s < cuda.blockDim.x:\n    if t % (2 * s) == 0:\n"
        "        tile[t] += tile[t + s]\n    cuda.syncthreads()\n    s *= 2\nown = tile[0]",
    ),
    "shuffles": (
        "for (int s = 16; s > 0; s /= 2) own += __shfl_down_sync(0xffffffff, own, s);\n"
        "if (t % 32 == 0) tile[t / 32] = own;\n__syncthreads();\n"
        "if (t == 0) for (int w = 1; w < blockDim.x / 32; w++) own += tile[w];",
        "for s in (16, 8, 4, 2, 1):\n    own += cuda.shfl_down_sync(0xFFFFFFFF, own, s)\nif t % 32 == 0:\n"
        "    tile[t // 32] = own\ncuda.syncthreads()\nif t == 0:\n"
        "    for w in range(1, cuda.blockDim.x // 32):\n        own += tile[w]",
    ),
}
SERIAL = (
    "tile[t] = own;\n__syncthreads();\nif (t == 0) for (int k = 1; k < blockDim.x; k++) own += tile[k];",
    "tile[t] = own\ncuda.syncthreads()\nif t == 0:\n"
    "    for k in range(1, cuda.blockDim.x):\n        own += tile[k]",
)
TILES = {
    "static": ("__shared__ float tile[256];", "tile = cuda.shared.array(256, float32)"),
    "dynamic": ("extern __shared__ float tile[];", "tile = cuda.shared.array(0, float32)"),
}
ATOMIC = ("if (t == 0) atomicAdd(TOTAL, own);", "if t == 0:\n    cuda.atomic.add(TOTAL, 0, own)")
HOSTS = (
    "\nint main() {\n    float *x, *y;\n    cudaMalloc(&x, 400);\n    cudaMalloc(&y, 4);\n"
    "    KERNEL<<<2, 64, 256>>>(x, y, 100);\n}\n",
    "\n\nx, y = cuda.to_device(np.ones(100, np.float32)), cuda.to_device(np.full(1, 7, np.float32))\n"
    "KERNEL[2, 64, 0, 256](x, y)\n",
)
NAMES = (("in", "out", "n"), ("a", "b", "c"), ("d_data", "d_sum", "length"), ("values", "result", "size"))

FAULTS = {
    "partials": "Partial results, where one total",
    "serial": "not a tree: one thread reads 255 values",
    "atomics": "not a tree: 256 global atomics",
    "max": "computes the max, not the sum",
    "race": "race-shared",
    "plain-add": "race-global",
    "constant": "The result is 4500",
    "typo": "Does not compile",
    "endless": "Did not finish",
}
"""With what the reason says."""


@dataclass(frozen=True)
class Answer:
    numba: bool
    load: str = "chunk"
    tree: str = "halving"
    tile: str = "static"
    host: bool = False
    fault: str = ""
    student: int = 0

    @property
    def name(self):
        return f"student-{self.student:03}.{'py' if self.numba else 'cu'}"

    @property
    def source(self):
        numba, fault = self.numba, self.fault
        load, tree, end = LOADS[self.load][numba], TREES[self.tree][numba], ATOMIC[numba]
        first = ("if (t == 0) {};", "if t == 0:\n    {}")[numba].format
        if fault == "max":
            load, tree = LOADS["chunk"][numba], TREES["halving"][numba]
            tree = tree.replace("+= tile[t + s]", "= max(tile[t], tile[t + s])")
        elif fault == "race":
            tree = TREES["halving"][numba].replace(
                ("    __syncthreads();\n", "    cuda.syncthreads()\n")[numba], ""
            )
        elif fault == "endless":
            tree = TREES["doubling"][numba].replace("s *= 2", "s *= 1")
        elif fault in ("serial", "atomics"):
            tree = SERIAL[numba] if fault == "serial" else ""
        end = {
            "partials": first(f"TOTAL[{'cuda.' * numba}blockIdx.x] = own"),
            "max": first(f"TOTAL[{'cuda.' * numba}blockIdx.x] = own"),
            "atomics": ("atomicAdd(TOTAL, own);", "cuda.atomic.add(TOTAL, 0, own)")[numba],
            "plain-add": first("TOTAL[0] += own"),
            "constant": first("TOTAL[0] = 4500").replace("t == 0", f"t + {'cuda.' * numba}blockIdx.x == 0"),
            "typo": end.replace("own", "onw"),
        }.get(fault, end)
        start = ("int t = threadIdx.x;\nfloat own = 0;", "t, own = cuda.threadIdx.x, float32(0)")[numba]
        start = start.replace("0", "-1000") if fault == "max" else start
        lines = "\n".join([TILES[self.tile][numba], start, load, tree, end]).split("\n")
        body = "".join(f"    {line}\n" for line in lines if line)
        text = (
            f"__global__ void KERNEL(const float* SOURCE, float* TOTAL, int COUNT) {{\n{body}}}\n",
            f"import numpy as np\nfrom numba import cuda, float32\n\n\n"
            f"@cuda.jit\ndef KERNEL(SOURCE, TOTAL):\n{body}",
        )[numba] + HOSTS[numba] * self.host
        source, total, count = NAMES[self.student % len(NAMES)]
        names = {
            "SOURCE": source + "_" * numba,
            "TOTAL": total,
            "COUNT": count,
            "KERNEL": f"reduce{self.student}",
        }
        for placeholder, name in names.items():
            text = text.replace(placeholder, name)
        return text


def classroom(size):
    """Half in each language, and two in five wrong. No two have the same text."""
    draw = random.Random(0)
    styles = list(itertools.product(LOADS, TREES, TILES, (False, True)))
    faults = itertools.cycle(FAULTS)
    return [
        Answer(bool(student % 2), *draw.choice(styles), next(faults) if student % 5 < 2 else "", student)
        for student in range(size)
    ]

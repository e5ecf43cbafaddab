"""One script under `exec` and under Numba's simulator, start-up included. The simulator takes minutes.

python tests/benchmarks/exec_speed.py [N]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

N, TARGET, RUNS = 200_000, 50, 3
SCRIPT = """
import sys

import numpy as np
from numba import cuda, float64

THREADS = 256


@cuda.jit
def block_sums(values, partials):
    shared = cuda.shared.array(THREADS, float64)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    shared[t] = values[i] if i < values.size else 0.0
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            shared[t] += shared[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        partials[cuda.blockIdx.x] = shared[0]


values = cuda.to_device(np.arange(int(sys.argv[1]), dtype=np.float64))
while values.size > 1:
    partials = cuda.device_array(-(-values.size // THREADS))
    block_sums[partials.size, THREADS](values, partials)
    values = partials
print(int(values.copy_to_host()[0]))
"""


def seconds(n, *words, **variables):
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *words, str(n)], env=os.environ | variables, capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, [b"%d" % (n * (n - 1) // 2)]), done
    return time.perf_counter() - started


def main():
    n = int(sys.argv[1]) if sys.argv[1:] else N
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "total.py"
        script.write_text(SCRIPT)
        # Both find their modules compiled, as pip leaves them.
        variables = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        command = "-m", "reduction_lab.engine.cli", "exec", script, "--"
        _, *runs = (seconds(n, *command, **variables) for _ in range(1 + RUNS))
        ours = statistics.median(runs)
        print(f"exec, median of {RUNS}: {ours:.2f} s", flush=True)
        simulator = seconds(n, script, NUMBA_ENABLE_CUDASIM="1", **variables)
    verdict = "met" if simulator >= TARGET * ours else "MISSED"
    print(
        f"simulator: {simulator:.1f} s. n = {n:,}: {simulator / ours:.0f} times, target {TARGET}: {verdict}"
    )
    return verdict != "met"


if __name__ == "__main__":
    sys.exit(main())

"""What small launches on large managed memory cost, and refusing too long a text, beside an older checkout.

python tests/benchmarks/exec_costs.py [FOLDER]

FOLDER holds the older `reduction_lab`. The figures are processor time, the compiler's included.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_RATIO = 1.25
"""The target for managed memory against device memory."""
PROGRAM = """
#include <cstdio>
#include <cstring>
__global__ void sum(const int *in, int *out) { atomicAdd(out, in[threadIdx.x]); }
int main(int, char **words) {
  const size_t bytes = 64 << 20, filled = strstr(words[1], "part") ? 1 << 20 : bytes;
  const bool managed = strstr(words[1], "managed");
  int *in, *out, total;
  managed ? cudaMallocManaged(&in, bytes) : cudaMalloc(&in, bytes);
  managed ? (void)memset(in, 1, filled) : (void)cudaMemset(in, 1, filled);
  out = in + 1024;
  for (int i = 0; i < 80; ++i) {
    cudaMemset(out, 0, 4);
    sum<<<1, 32>>>(in, out);
    cudaDeviceSynchronize();
  }
  cudaMemcpy(&total, out, 4, cudaMemcpyDeviceToHost);
  printf("%d", total);
}
"""


def seconds(checkout, status, *words):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-P", "-m", "reduction_lab.engine.cli", *words]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": checkout}, capture_output=True)
    assert done.returncode == status, done.stderr.decode()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    checkouts = dict(
        zip(("now", "before"), (str(Path(__file__).resolve().parents[3]), *sys.argv[1:]), strict=False)
    )
    with tempfile.TemporaryDirectory() as folder:
        program, text = Path(folder, "small.cu"), Path(folder, "long.txt")
        program.write_text(PROGRAM)
        text.write_text("0.123456\n" * 5_000_000)
        work = {
            f"80 launches, {kind}": (0, "exec", program, "--", kind)
            for kind in ("device", "managed", "device part", "managed part")
        } | {"refusing 5 million numbers": (2, "run", "--input", text, "--backend", "model")}
        times = {}
        for title, words in work.items():
            times[title] = [seconds(checkout, *words) for checkout in checkouts.values()]
            print(
                f"{title}:", ", ".join(f"{n} {t:.1f} s" for n, t in zip(checkouts, times[title], strict=True))
            )
    ratio = max(
        times[f"80 launches, managed{end}"][0] / times[f"80 launches, device{end}"][0]
        for end in ("", " part")
    )
    print(f"managed / device: {ratio:.2f}, target {MOST_RATIO}: {'met' if ratio <= MOST_RATIO else 'MISSED'}")
    return ratio > MOST_RATIO


if __name__ == "__main__":
    sys.exit(main())

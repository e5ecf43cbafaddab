import torch
import triton
import triton.language as tl


@triton.jit
def row_sum(x, out, stride, cols, BLOCK: tl.constexpr):
    c = tl.arange(0, BLOCK)
    v = tl.load(x + tl.program_id(0) * stride + c, mask=c < cols, other=0.0)
    tl.store(out + tl.program_id(0), tl.sum(v))


def sum_rows(x):
    rows, cols = x.shape
    out = torch.empty(rows, device=x.device, dtype=x.dtype)
    row_sum[(rows,)](x, out, x.stride(0), cols, BLOCK=triton.next_power_of_2(cols))
    return out

"""Correct kernels that make Triton use shared memory, shuffles and spare threads in many ways."""

import torch
import triton
import triton.language as tl

EPS = tl.constexpr(1e-5)


@triton.jit
def column_sums(x, out, rows, cols, stride_row, stride_col, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr):
    c = tl.program_id(0) * BLOCK_N + tl.arange(0, BLOCK_N)
    total = tl.zeros([BLOCK_M, BLOCK_N], tl.float32)
    for start in range(0, rows, BLOCK_M):
        r = start + tl.arange(0, BLOCK_M)
        inside = (r[:, None] < rows) & (c[None, :] < cols)
        total += tl.load(x + r[:, None] * stride_row + c[None, :] * stride_col, mask=inside, other=0.0)
    tl.store(out + c, tl.sum(total, axis=0), mask=c < cols)


@triton.jit
def row_argmax(x, out, cols, BLOCK: tl.constexpr):
    c = tl.arange(0, BLOCK)
    v = tl.load(x + tl.program_id(0) * cols + c, mask=c < cols, other=float("-inf"))
    tl.store(out + tl.program_id(0), tl.argmax(v, axis=0))


@triton.jit
def running_total(x, y, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(y + i, tl.cumsum(tl.load(x + i, mask=i < n, other=0.0), axis=0), mask=i < n)


@triton.jit
def whole_sum(x, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(out, tl.sum(tl.load(x + i, mask=i < n, other=0)))


@triton.jit
def short_sum(x, out, BLOCK: tl.constexpr):
    tl.store(out, tl.load(out) + tl.sum(tl.load(x + tl.arange(0, BLOCK))))


@triton.jit
def softmax_in_place(x, cols, BLOCK: tl.constexpr):
    cells = x + tl.program_id(0) * cols + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < cols
    tl.store(cells, tl.softmax(tl.load(cells, mask=inside, other=-float("inf"))), mask=inside)


@triton.jit
def double_in_place(x, BLOCK: tl.constexpr):
    cells = x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(cells, tl.load(cells) * 2)


@triton.jit
def largest(x, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_max(out, tl.max(tl.load(x + i, mask=i < n, other=-float("inf"))))


@triton.jit
def smaller(a, b):
    return tl.minimum(a, b)


@triton.jit
def row_min(x, out, rows, cols, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr):
    r = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    c = tl.arange(0, BLOCK_N)
    inside = (r[:, None] < rows) & (c[None, :] < cols)
    v = tl.load(x + r[:, None] * cols + c[None, :], mask=inside, other=float("inf"))
    tl.store(out + r, tl.reduce(v, 1, smaller), mask=r < rows)


@triton.jit
def rms_norm(x, y, cols, BLOCK: tl.constexpr):
    c = tl.program_id(0) * cols + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < cols
    v = tl.load(x + c, mask=inside, other=0.0).to(tl.float32)
    tl.store(y + c, v * tl.rsqrt(tl.sum(v * v) / cols + EPS), mask=inside)


@triton.jit
def partial_dots(a, b, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    products = tl.load(a + i, mask=i < n, other=0.0) * tl.load(b + i, mask=i < n, other=0.0)
    tl.store(out + tl.program_id(0), tl.sum(products))


@triton.jit
def transpose(x, y, rows, cols, BLOCK: tl.constexpr):
    r = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    c = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    v = tl.load(x + r[:, None] * cols + c[None, :], mask=(r[:, None] < rows) & (c[None, :] < cols))
    tl.store(y + c[:, None] * rows + r[None, :], tl.trans(v), mask=(c[:, None] < cols) & (r[None, :] < rows))


@triton.jit
def online_logsumexp(x, out, cols, BLOCK: tl.constexpr):
    row = x + tl.program_id(0) * cols
    best, total = -float("inf"), 0.0
    for start in range(0, cols, BLOCK):
        c = start + tl.arange(0, BLOCK)
        v = tl.load(row + c, mask=c < cols, other=-float("inf"))
        new = tl.maximum(best, tl.max(v))
        total = total * tl.exp(best - new) + tl.sum(tl.exp(v - new))
        best = new
    tl.store(out + tl.program_id(0), best + tl.log(total))


table = torch.randn(37, 48, device="cuda")
M, N = table.shape
row = torch.randn(500, device="cuda")
column_sums[(triton.cdiv(N, 16),)](table, table.new_empty(N), M, N, *table.stride(), BLOCK_M=16, BLOCK_N=16)
row_argmax[(M,)](table, torch.empty(M, dtype=torch.int64, device="cuda"), N, BLOCK=64, num_warps=2)
running_total[(1,)](row, torch.empty_like(row), row.numel(), BLOCK=512)
whole = torch.randint(0, 9, (1024,), dtype=torch.int32, device="cuda")
whole_sum[(2,)](whole, torch.zeros(1, dtype=torch.int32, device="cuda"), len(whole), BLOCK=512)
short_sum[(1,)](torch.rand(16).cuda(), torch.zeros(1).cuda(), 16)
softmax_in_place[(5,)](torch.rand(5, 12).cuda(), 12, BLOCK=16)
double_in_place[(4,)](torch.rand(128).cuda(), BLOCK=32)
largest[(2,)](row, torch.full((1,), -float("inf"), device="cuda"), 500, BLOCK=256)
row_min[(triton.cdiv(M, 8),)](table, torch.empty(M, device="cuda"), M, N, BLOCK_M=8, BLOCK_N=64)
halves = torch.randn(4, 1024, dtype=torch.float16, device="cuda")
rms_norm[(4,)](halves, torch.empty_like(halves), halves.size(1), BLOCK=1024)
partial_dots[(4,)](row, torch.rand_like(row), torch.empty(4, device="cuda"), 500, BLOCK=128)
transpose[(2, 2)](table, torch.empty(N, M, device="cuda"), M, N, BLOCK=32)
online_logsumexp[(3,)](torch.randn(3, 300).cuda(), torch.empty(3).cuda(), 300, BLOCK=128)

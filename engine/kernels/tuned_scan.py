from numba import cuda, float32, int32

from reduction_lab.engine.compiler.numba_intrinsics import (
    load_16_bytes,
    peek,
    prefetch,
    publish,
    store_16_bytes,
)

WARP = 0xFFFFFFFF  # a mask of all 32 lanes
RUN = 512  # values per warp: each lane makes four loads of four
AHEAD = 3 << 19  # prefetch 6 MB ahead, so memory is busy while blocks wait
SPACING = 4  # each note has a 32-byte sector to itself
NOT_YET, OWN_TOTAL, RUNNING_TOTAL = 0, 1, 2  # what a tile's note holds
ZERO = float32(0)


@cuda.jit(device=True, lineinfo=True)
def warp_scan(x):  # the sum of the lanes before this one, and of all 32
    for level in range(5):
        other = cuda.shfl_up_sync(WARP, x, 1 << level)
        if cuda.laneid >= 1 << level:
            x += other
    before = cuda.shfl_up_sync(WARP, x, 1)
    return before if cuda.laneid > 0 else ZERO, cuda.shfl_sync(WARP, x, 31)


@cuda.jit(device=True, lineinfo=True)
def look_back(notes, tile, total):  # the sum of all earlier tiles
    if cuda.laneid == 0:
        publish(notes, SPACING * tile, OWN_TOTAL, total)
    cuda.nanosleep(1000)  # looking too early only slows the others down
    before, other, done = ZERO, tile - 1 - cuda.laneid, False
    while not done:  # 32 tiles at a time, with the nearest in lane 0
        status, value = int32(RUNNING_TOTAL), ZERO
        if other >= 0:
            status, value = peek(notes, SPACING * other)
        running = cuda.ballot_sync(WARP, status == RUNNING_TOTAL)
        needed = running & cuda.lanemask_lt() == 0  # no nearer one includes it
        if not cuda.any_sync(WARP, needed and status == NOT_YET):
            before += warp_scan(value if needed else ZERO)[1]
            other, done = other - 32, running != 0
    if cuda.laneid == 0:
        publish(notes, SPACING * tile, RUNNING_TOTAL, before + total)
    return before


@cuda.jit(launch_bounds=(512, 4))  # so it must make do with 32 registers
def tuned_scan(values, tickets, notes, result):
    kept = cuda.shared.array(0, float32)  # the tile: one run per warp
    tile, totals = cuda.shared.array(1, int32), cuda.shared.array(32, float32)
    lane, warp, warps = cuda.laneid, cuda.threadIdx.x // 32, cuda.blockDim.x // 32
    if cuda.threadIdx.x == 0:  # by ticket, so every earlier tile has started
        tile[0] = cuda.atomic.inc(tickets, 0, cuda.gridDim.x - 1)
    cuda.syncthreads()
    start, mine = tile[0] * warps * RUN, warp * RUN + 4 * lane
    whole, total = start + warps * RUN <= values.size, ZERO

    if whole:  # 1. Load the tile, and add it up.
        for k in range(0, RUN, 128):
            four = load_16_bytes(values, start + mine + k)
            store_16_bytes(kept, mine + k, four)
            total += four[0] + four[1] + four[2] + four[3]
    else:
        for i in range(warp * RUN + lane, (warp + 1) * RUN, 32):
            kept[i] = values[start + i] if start + i < values.size else ZERO
            total += kept[i]
    total = warp_scan(total)[1]
    if lane == 0:
        totals[warp] = total
    cuda.syncthreads()

    ahead = start + AHEAD + 32 * cuda.threadIdx.x  # 128 bytes at a time
    if 32 * cuda.threadIdx.x < warps * RUN and ahead < values.size:
        prefetch(values, ahead)
    if warp == 0:  # 2. Find what comes before each warp's run.
        before, total = warp_scan(totals[lane] if lane < warps else ZERO)
        totals[lane] = look_back(notes, tile[0], total) + before
    cuda.syncthreads()

    carry = totals[warp]
    for k in range(0, RUN, 128):  # 3. Scan the run, and store it.
        a, b, c, d = load_16_bytes(kept, mine + k)
        before, total = warp_scan(a + b + c + d)
        before, carry = carry + before, carry + total
        four = before + a, before + (a + b), before + (a + b + c), before + (a + b + c + d)
        if whole:
            store_16_bytes(result, start + mine + k, four)
        else:
            for j in range(4):
                if start + mine + k + j < result.size:
                    result[start + mine + k + j] = four[j]

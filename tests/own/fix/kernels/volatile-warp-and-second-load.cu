// Whole numbers, two a turn. The last 64 cells are left to one warp, which trusts `volatile`.
template <int WIDTH>
__device__ void finish_in_one_warp(volatile int *tile, int me) {
    if (WIDTH > 32) tile[me] += tile[me + 32];
    tile[me] += tile[me + 16];
    tile[me] += tile[me + 8];
    tile[me] += tile[me + 4];
    tile[me] += tile[me + 2];
    tile[me] += tile[me + 1];
}

template <int THREADS>
__global__ void tally(const int *counts, int *per_block, int n) {
    extern __shared__ int tile[];
    const int me = threadIdx.x;
    int mine = 0;
    for (int at = 2 * THREADS * blockIdx.x + me; at < n; at += 2 * THREADS * gridDim.x)
        mine += counts[at] + counts[at + THREADS];
    tile[me] = mine;
    for (int half = THREADS / 2; half > 32; half /= 2) {
        __syncthreads();
        if (me < half) tile[me] += tile[me + half];
    }
    __syncthreads();
    if (me < 32) finish_in_one_warp<THREADS>(tile, me);
    if (me == 0) per_block[blockIdx.x] = tile[0];
}

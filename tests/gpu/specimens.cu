// Kernels that reach the corners of launching and logging. Each takes (in, out, n).

// A vector load, a guarded store, a real call through a generic pointer, a shuffle and an atomic.
__device__ __noinline__ int read_doubled(const int* cell) { return *cell + *(volatile const int*)cell; }

__global__ void every_access(const int* in, int* out, int n) {
    __shared__ int tile[32];
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int4 four = ((const int4*)in)[block * 32 + t];
    tile[t] = four.x + four.y + four.z + four.w;
    __syncthreads();
    asm volatile("{ .reg .pred odd; setp.ne.u32 odd, %1, 0; @!odd st.shared.u32 [%0], 7; }"
                 :: "r"((unsigned)__cvta_generic_to_shared(&tile[t])), "r"(t & 1) : "memory");
    __syncthreads();
    int value = read_doubled(n > 0 ? &tile[t] : in);
    atomicAdd(out, __shfl_xor_sync(0xffffffff, value, 1));
}

// One thread does all the work, so the log's first, even shares are too small.
__global__ void lopsided(const int* in, int* out, int n) {
    if (threadIdx.x != 3) return;
    int total = 0;
    for (int i = 0; i < n; i++) total += in[i];
    *out = total;
}

__device__ int launches;
__device__ int start[2] = {40, 2};

__global__ void keeps_state(const int* in, int* out, int n) {
    *out = start[0] + start[1] + launches;
    launches += 100;
    start[1] += 1000;
}

__global__ void racy(const int* in, int* out, int n) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    total += in[threadIdx.x];
    __syncthreads();
    *out = total;
}

__global__ void chatty(const int* in, int* out, int n) {
    printf("thread %d has %d\n", threadIdx.x, in[threadIdx.x]);
    atomicAdd(out, in[threadIdx.x]);
}

__global__ void last_dynamic_cell(const int* in, int* out, int n) {
    extern __shared__ volatile int cells[];
    cells[n - 1] = in[0];
    *out = cells[n - 1];
}

// Counts the cells that hold a marker, in memory that nothing has written for this launch.
__global__ void snoops(const int* unwritten, int* out, int n) {
    extern __shared__ volatile int cells[];
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        atomicAdd(out, (cells[i] == 424242) + (unwritten[i] == 424242));
}

__global__ void far_out_of_bounds(const int* in, int* out, int n) { *out = in[1ll << 40]; }

__global__ void misaligned(const int* in, int* out, int n) { *out = *(const int*)((const char*)in + n); }

__global__ void traps(const int* in, int* out, int n) { __trap(); }

__global__ void never_ends(const int* in, int* out, int n) {
    while (*(volatile int*)out == 0) {}
}

// Each kernel exercises one part of the card. `in` holds zeros, which the compiler cannot know.
// Most are timed at two values of `turns`, and the difference gives the cost of one turn.
#define BENCHMARK(name) \
    extern "C" __global__ void name(const int* in, int* out, int turns, int a, int b)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define REPEAT _Pragma("unroll 16") for (int turn = 0; turn < turns; turn++)
#define KEEP(x) if ((x) == 12345) out[0] = 1

BENCHMARK(nothing) {}

BENCHMARK(spin) {
    long long start = clock64();
    while (clock64() - start < turns) {}
}

// Throughput of global memory. Each thread has four 16-byte loads in flight, and `a` counts all such loads.
BENCHMARK(read_once) {
    int total = 0;
    for (int i = blockIdx.x * 4 * blockDim.x + threadIdx.x; i < a; i += gridDim.x * 4 * blockDim.x)
        for (int k = 0; k < 4; k++) {
            int4 v = ((const int4*)in)[i + k * blockDim.x];
            total += v.x + v.y + v.z + v.w;
        }
    KEEP(total);
}

BENCHMARK(copy_once) {
    int first = blockIdx.x * 4 * blockDim.x + threadIdx.x;
    int4 held[4];
    for (int k = 0; k < 4; k++) held[k] = ((const int4*)in)[first + k * blockDim.x];
    for (int k = 0; k < 4; k++) ((int4*)out)[first + k * blockDim.x] = held[k];
}

// Lanes are `a` cells apart, within b + 1 cells that stay in the L2 cache.
BENCHMARK(read_l2) {
    int total = 0;
    REPEAT total += __ldcg(in + ((THREAD + turn * 4096u) * a & b));
    KEEP(total);
}

BENCHMARK(write_l2) {
    REPEAT __stcg(out + ((THREAD + turn * 4096u) * a & b), turn);
}

// Latency: each turn needs the result of the one before.
BENCHMARK(chase_global) {
    int i = threadIdx.x;
    REPEAT i = (i + a + in[i]) & b;
    KEEP(i);
}

BENCHMARK(chase_several) {
    int i = threadIdx.x;
    for (int turn = 0; turn < turns; turn++) {
        int total = 0;
        for (int k = 0; k < 16; k++) total += in[i + k * a];
        i += 16 * a + total;
    }
    KEEP(i);
}

BENCHMARK(chase_shared) {
    __shared__ int cells[32];
    int i = cells[threadIdx.x] = in[threadIdx.x];
    __syncwarp();
    REPEAT i = cells[i];
    KEEP(i);
}

BENCHMARK(chase_branch) {
    int i = in[threadIdx.x];
    _Pragma("unroll 1") while (i < turns) i = i * a + 1;
    KEEP(i);
}

BENCHMARK(chase_atomic) {
    int i = 0;
    REPEAT i = atomicAdd(out + i + threadIdx.x, a);
    KEEP(i);
}

BENCHMARK(barriers) {
    REPEAT __syncthreads();
}

// Atomics. Lanes are `a` cells apart, within b + 1 cells.
BENCHMARK(global_float_atomics) {
    REPEAT atomicAdd((float*)out + ((THREAD + turn * 4096u) * a & b), 1.0f);
}

BENCHMARK(global_whole_atomics) {
    REPEAT atomicAdd(out + THREAD * a, turn);
}

template <typename T>
__device__ void shared_atomics(int* out, int turns, int a, T amount) {
    __shared__ T cells[1024];
    cells[threadIdx.x] = 0;
    __syncthreads();
    REPEAT atomicAdd(cells + threadIdx.x * a, amount);
    __syncthreads();
    KEEP(cells[threadIdx.x]);
}

BENCHMARK(shared_whole_atomics) { shared_atomics<int>(out, turns, a, in[threadIdx.x] + 2); }
BENCHMARK(shared_float_atomics) { shared_atomics<float>(out, turns, a, in[threadIdx.x] + 2); }

// One kind of instruction. With four chains side by side, on a full card, it shows the throughput.
// With one chain, in one warp, it shows the latency.
#define CHAINS(name, count, T, expression)                               \
    BENCHMARK(name) {                                                    \
        T chains[count], y = in[threadIdx.x] + a, total = 0;             \
        for (int k = 0; k < count; k++) chains[k] = in[k + THREAD % 32] + b; \
        REPEAT for (int k = 0; k < count; k++) {                         \
            T x = chains[k];                                             \
            chains[k] = expression;                                      \
        }                                                                \
        for (int k = 0; k < count; k++) total += chains[k];              \
        KEEP(total);                                                     \
    }
#define INSTRUCTION(name, T, expression) CHAINS(name, 4, T, expression) CHAINS(chase_##name, 1, T, expression)

__device__ float fast_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

INSTRUCTION(simple, float, x + y)
INSTRUCTION(float64, double, x + y)
INSTRUCTION(divide32, int, y / (x | 1))
INSTRUCTION(divide64, long long, y / (x | 1))
INSTRUCTION(divide_float32, float, y / x)
INSTRUCTION(divide_float64, double, y / x)
INSTRUCTION(root_float32, float, sqrtf(x))
INSTRUCTION(root_float64, double, sqrt(x))
INSTRUCTION(special, float, fast_exp2(x))
INSTRUCTION(shuffle, int, __shfl_down_sync(~0u, x, 1))

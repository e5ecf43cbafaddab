// expect: none | n=1024 block=64 grid=4 dtype=int32
#include <cstdio>
__device__ __noinline__ int add(int a, int b) { return a + b; }
__global__ void k(const int* x, int* out, int n) {
    int4 v = ((const int4*)x)[blockIdx.x * blockDim.x + threadIdx.x];
    int local[4] = {v.x, v.y, v.z, v.w}, sum = 0;
    for (int j = 0; j < 4; ++j) sum = add(sum, local[(j + threadIdx.x) % 4]);
    sum = __reduce_add_sync(0xffffffff, sum);
    if (threadIdx.x % 32 == 0 && atomicAdd(out, sum) < 0) printf("negative\n");
}

// expect: none | n=8 block=1 grid=8
#include <cuda/atomic>
__device__ unsigned count;
__device__ float parts[8];
__global__ void k(const float* x, float* out) {
    parts[blockIdx.x] = x[blockIdx.x];
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> ticket(count);
    if (ticket.fetch_add(1, cuda::memory_order_release) < 7) return;
    __threadfence();
    float total = 0;
    for (int b = 0; b < 8; b++) total += parts[b];
    *out = total;
}

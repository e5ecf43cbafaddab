// expect: none | n=200 block=64 grid=4 dtype=int32
__global__ void k(const int* x, int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && x[i] != 0) atomicAdd(out, x[i]);
}

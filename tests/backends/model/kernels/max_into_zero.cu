// expect: wrong-result 4 | n=200 block=64 grid=4 dtype=int32 op=max data=negative out=0
__global__ void k(const int* x, int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicMax(out, x[i]);
}

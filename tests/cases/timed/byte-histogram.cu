__global__ void histogram(const unsigned char* text, unsigned* counts, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&counts[text[i]], 1u);
}

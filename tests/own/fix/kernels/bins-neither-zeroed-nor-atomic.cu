__global__ void histo(const int *keys, unsigned *hist, int size)
{
    __shared__ unsigned local[10];
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    int offset = blockDim.x * gridDim.x;
    while (i < size)
    {
        local[keys[i]]++;
        i += offset;
    }
    __syncthreads();
    if (threadIdx.x < 10)
    {
        atomicAdd(&(hist[threadIdx.x]), local[threadIdx.x]);
    }
}

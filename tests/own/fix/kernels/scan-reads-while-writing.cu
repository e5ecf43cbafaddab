__global__ void prefix(const float *in, float *out, int n)
{
    __shared__ float XY[128];
    unsigned i = threadIdx.x;
    if (i < n)
        XY[i] = in[i];
    for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        if (i >= stride)
            XY[i] += XY[i - stride];
    }
    if (i < n)
        out[i] = XY[i];
}

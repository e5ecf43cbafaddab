// expect: none | n=16 block=1 grid=1 op=mean
__global__ void k(const float* x, float* out, int n) {
    float mean = 0;
    for (int i = 0; i < n; i++) mean += (x[i] - mean) / (i + 1);
    *out = mean;
}

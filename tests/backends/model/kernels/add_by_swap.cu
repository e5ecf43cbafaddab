// expect: none | n=300 block=64 grid=5 dtype=float64
__global__ void k(const double* x, double* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned long long* cell = (unsigned long long*)out;
    unsigned long long seen = *cell, guess;
    do {
        guess = seen;
        seen = atomicCAS(cell, guess, __double_as_longlong(x[i] + __longlong_as_double(guess)));
    } while (seen != guess);
}

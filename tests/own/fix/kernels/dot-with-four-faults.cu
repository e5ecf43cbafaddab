#include <stdio.h>
#define N 1000
#define TPB 128
__global__ void dot(int *a, int *b, int *c, int n) {
    __shared__ int temp[TPB];
    int index = threadIdx.x + blockIdx.x * blockDim.x;
    temp[threadIdx.x] = a[index] * b[index];
    if (0 == threadIdx.x) {
        int sum;
        for (int i = 0; i < TPB; i++)
            sum += temp[i];
        *c += sum;
    }
}
int main(void) {
    int *a, *b, *c;
    cudaMalloc(&a, N * sizeof(int)); cudaMalloc(&b, N * sizeof(int)); cudaMalloc(&c, sizeof(int));
    cudaMemset(c, 0, sizeof(int));
    dot<<< N / TPB, TPB >>>(a, b, c, N);
}

#include <torch/extension.h>
#include <ATen/cuda/Atomic.cuh>

template <typename scalar_t>
__global__ void row_sum(const torch::PackedTensorAccessor64<scalar_t, 2, torch::RestrictPtrTraits> x,
                        torch::PackedTensorAccessor64<scalar_t, 1, torch::RestrictPtrTraits> y) {
    at::acc_type<scalar_t, true> total = 0;
    for (int c = threadIdx.x; c < x.size(1); c += blockDim.x) total += x[blockIdx.x][c];
    gpuAtomicAdd(&y[blockIdx.x], total);
}

torch::Tensor forward(torch::Tensor x) {
    auto y = torch::zeros({x.size(0)}, x.options());
    const int threads = 64;
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "row_sum", ([&] {
        row_sum<scalar_t><<<x.size(0), threads>>>(
            x.packed_accessor64<scalar_t, 2, torch::RestrictPtrTraits>(),
            y.packed_accessor64<scalar_t, 1, torch::RestrictPtrTraits>());
    }));
    return y;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward); }

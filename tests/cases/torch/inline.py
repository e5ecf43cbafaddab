import torch
from torch.utils.cpp_extension import load_inline

source = """
#include <torch/extension.h>

__global__ void total(const at::Half* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) gpuAtomicAdd(out, x[i] * 1.0f);
}

torch::Tensor run(torch::Tensor x) {
    auto out = torch::zeros({1}, x.options().dtype(torch::kFloat));
    int n = x.numel();
    total<<<(n + 63) / 64, 64>>>(x.data_ptr<at::Half>(), out.data_ptr<float>(), n);
    return out;
}
"""
module = load_inline("total", "torch::Tensor run(torch::Tensor x);", source, functions=["run"])
print(module.run(torch.rand(1000, device="cuda").half()))

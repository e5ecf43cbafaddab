"""What is used of cuda-core. In Colab's release, 0.3, it is all under `cuda.core.experimental`."""

try:
    from cuda.core import LaunchConfig
    from cuda.core._utils.cuda_utils import DRIVER_CU_RESULT_EXPLANATIONS, CUDAError
except ImportError:
    from cuda.core.experimental import LaunchConfig
    from cuda.core.experimental._utils.cuda_utils import DRIVER_CU_RESULT_EXPLANATIONS, CUDAError

__all__ = ["DRIVER_CU_RESULT_EXPLANATIONS", "CUDAError", "LaunchConfig"]

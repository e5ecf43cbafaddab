"""A job that ruins the GPU worker's context and does not say so, as a laptop's sleep does."""

from reduction_lab.engine.backends.gpu import driver
from reduction_lab.engine.backends.gpu.device import current
from reduction_lab.engine.backends.gpu.module import load

PTX = """.version 8.0
.target sm_75
.address_size 64
.visible .entry die()
{
trap;
ret;
}
"""


def kill_context():
    """Gives the error that the context is left with."""
    current()
    function = load(PTX).function("die")
    try:
        driver.call("cuLaunchKernel", function, 1, 1, 1, 1, 1, 1, 0, None, None, None)
        driver.call("cuCtxSynchronize")
    except driver.CudaError as error:
        return error.name
    return ""

"""Other people's reductions, on an array of ours. For the GPU worker only, since they import libraries."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..analysis.timings.results import CUB, NUMBA, TORCH, BenchmarkCase
from ..backends.gpu.device import current
from ..core.problems.framing import EPSILON
from ..kernels import KernelVariant
from .solved_input import BINS


@dataclass(frozen=True)
class DeviceArray:
    address: int
    shape: tuple[int, ...]
    typestr: str

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {"shape": self.shape, "typestr": self.typestr, "data": (self.address, False), "version": 2}


@dataclass(frozen=True)
class Contender:
    queue: Callable[[], object]
    """Queues all of the work on the default stream, and does not wait for it."""
    answer: Callable[[], Any]
    """Does the work afresh, and fetches its result."""


@dataclass(frozen=True)
class Peer:
    module: str
    prepare: Callable[[DeviceArray, BenchmarkCase], Contender]
    beyond_the_sum: tuple[str, ...] = ()
    """The further problems on which it is timed, by their operation."""


def _cupy(array: DeviceArray, case: BenchmarkCase) -> Contender:
    import cupy

    cupy.cuda.Device(current().ordinal).use()
    values, op = cupy.asarray(array), case.op
    if op == "scan":
        return _cub_scan(values)

    def queue() -> Any:
        # Left to itself CuPy sums int32 in int64, and then not with CUB.
        return values.sum(dtype=values.dtype) if op == "sum" else getattr(values, op)()

    return Contender(queue, lambda: queue().item())


def _cub_scan(values: Any) -> Contender:
    """CuPy offers CUB's scan in place only: its `cumsum` would add the time of a copy."""
    from cupy.cuda import cub

    scanned = values.copy()

    def queue() -> None:
        cub.device_scan(scanned, cub.CUPY_CUB_CUMSUM)

    def answer() -> Any:
        scanned[:] = values
        queue()
        return scanned.get()

    return Contender(queue, answer)


def _torch(array: DeviceArray, case: BenchmarkCase) -> Contender:
    import torch

    values = torch.as_tensor(array, device=f"cuda:{current().ordinal}")
    weight, bias = values.new_ones(case.columns), values.new_zeros(case.columns)
    calls = {
        "sum": lambda: values.sum(0 if case.by_column else -1, dtype=values.dtype),
        "variance": lambda: values.var(correction=0),
        "softmax": lambda: values.softmax(-1),
        "layernorm": lambda: torch.nn.functional.layer_norm(values, weight.shape, weight, bias, EPSILON),
        "scan": lambda: values.cumsum(0, dtype=values.dtype),
        "histogram": lambda: values.histc(BINS, 0, BINS),
    }
    queue = calls.get(case.op) or getattr(values, case.op)
    return Contender(queue, lambda: queue().cpu().numpy())


def _larger(a: Any, b: Any) -> Any:
    return max(a, b)


def _smaller(a: Any, b: Any) -> Any:
    return min(a, b)


def _total(a: Any, b: Any) -> Any:
    return a + b


def _numba(array: DeviceArray, case: BenchmarkCase) -> Contender:
    from numba import cuda

    cuda.select_device(current().ordinal)
    values = cuda.as_cuda_array(array, sync=False)
    result = cuda.device_array(1, values.dtype)
    reduce = cuda.reduce({"sum": _total, "max": _larger, "min": _smaller}[case.op])
    identity = KernelVariant(values.dtype.name, case.op).identity

    def queue() -> None:
        reduce(values, res=result, init=identity, stream=cuda.default_stream())

    def answer() -> object:
        queue()
        return result.copy_to_host()[0]

    return Contender(queue, answer)


PEERS = {
    CUB: Peer("cupy", _cupy, ("scan",)),
    TORCH: Peer("torch", _torch, ("sum", "argmax", "variance", "softmax", "layernorm", "scan", "histogram")),
    NUMBA: Peer("numba_cuda", _numba),
}

"""Launch and time the kernels of small_benchmarks.cu. It needs a GPU, and a process of its own."""

from pathlib import Path
from statistics import median

from ...backends.gpu.launch import LoadedPlan
from ...compiler.nvrtc import compile_cuda
from ...compiler.targets import OLDEST
from ...core.errors import CompileError
from ...core.geometry import dim3
from ...core.plan import Arg, ArrayArg, Buffer, Launch, Plan, ScalarArg
from ...core.ptx.kernel import SOURCE_NAMES, Kernel
from ..timer import Timer

_SAMPLING_SECONDS = 0.03


class SmallBenchmarks:
    def __init__(self, timer: Timer) -> None:
        self.timer = timer
        self.source = Path(__file__).with_name("small_benchmarks.cu").read_text(encoding="utf-8")
        compiled = compile_cuda({SOURCE_NAMES["cuda"]: self.source}, "nothing", "", OLDEST)
        if not compiled.ptx:
            raise CompileError(compiled.log)
        self.ptx = compiled.ptx

    def plan(
        self,
        name: str,
        grid: int = 1,
        block: int = 32,
        turns: int = 0,
        a: int = 0,
        b: int = 0,
        cells: int = 1024,
        launches: int = 1,
        shared_bytes: int = 0,
    ) -> Plan:
        """`cells` is the size of both arrays. The kernel's comment says what `a` and `b` mean."""
        buffers = tuple(Buffer(array, "int32", (cells,), "scratch") for array in ("in", "out"))
        scalars = [ScalarArg(value, "int32") for value in (turns, a, b)]
        args: tuple[Arg, ...] = ArrayArg("in"), ArrayArg("out"), *scalars
        launch = Launch(
            dim3(grid), dim3(block), shared_bytes, Kernel(name, name, "cuda", self.source, self.ptx), args
        )
        return Plan(name, buffers, (launch,) * launches, None, None)

    def microseconds(self, name: str, **settings: int) -> float:
        """The median time, measured as the benchmark measures every kernel: on a cold L2 cache."""
        with LoadedPlan(self.plan(name, **settings)) as loaded:
            loaded.reset()
            return median(self.timer.measure(loaded.queue, _SAMPLING_SECONDS).gpu_us)

    def nanoseconds_per_turn(self, name: str, turns: int, **settings: int) -> float:
        """What `turns` more turns add. The launch, and the first reads into a cache, cancel out."""
        short, long = (self.microseconds(name, turns=count, **settings) for count in (turns, 2 * turns))
        return 1e3 * (long - short) / turns

"""The input's shape, the grid and the shared bytes: given, read from the host code, or assumed."""

import math
from dataclasses import replace

from ...compiler import limits
from ...compiler.outline import Given, HostLaunch
from ...core.errors import InputError
from ...core.geometry import dim3, show
from ...core.settings import Setting
from ...core.wording import Advice, Give, Message, Option, give
from ..options import Options
from ..planning.make_plan import scalar_values
from ..planning.setup import Role, Setup, Shape
from .survey import Survey
from .trial_runs import Trials


def require_launch(options: Options, host: HostLaunch | None) -> None:
    """n and the block size are never assumed: many of these bugs are in them."""
    if options.shape and options.block:
        return
    missing = [] if options.shape else [Message(Option("n"), ", how many inputs there are")]
    if not options.block:
        missing.append(Message(", and " * len(missing), Option("block"), ", how many threads a block has"))
    offer = launch_options(host) if host else ""
    reads = Message(f" The launch on line {host.line} reads as ", offer, ".") if host and offer else ""
    raise InputError(Message(Give, *missing, ".", reads))


def launch_options(host: HostLaunch) -> Message:
    parts = [part for name, value in host.settings.items() for part in (" ", Option(name, value))]
    return Message(*parts[1:])


def input_shape(first: Role, roles: tuple[Role, ...], survey: Survey) -> Setting[Shape]:
    options = survey.options
    shape = options.shape or ()
    n, sided = math.prod(shape), any(role.role in ("rows", "columns") for role in roles)
    if first.shape and math.prod(first.shape) != n:
        raise InputError(f"{first.name} is given the size {show(first.shape)}, but n is {n:,}.")
    shape, ndim = first.shape or shape, max(first.parameter.ndim, 2 * sided)
    if len(shape) == ndim or ndim == 1 or (first.parameter.ndim == 1 and len(shape) > 2):
        return Setting(shape, "given")
    if len(shape) > 1 or ndim > 2:
        advice = Advice(" Give its shape as n, such as ", Option("n", show([8] * ndim)), ".")
        raise InputError(Message(f"{first.name} has {ndim} dimensions.", advice))
    if (host := survey.host) and host.shape and len(host.shape) == 2 and math.prod(host.shape) == n:
        return Setting(host.shape, "read")
    covered = [g * b for g, b in zip(dim3(options.grid or 1), dim3(options.block or 1), strict=True)][:2]
    if math.prod(covered) == n and covered[1] > 1:
        shape = tuple(covered[:: -1 if first.parameter.x_axis else 1])
    else:
        columns = max(c for c in range(1, math.isqrt(n) + 1) if n % c == 0)
        shape = n // columns, columns
    laid_out = f"{first.name} is 2-D: its {n:,} inputs were laid out as {shape[0]} rows of {shape[1]}. "
    return Setting(
        shape, "assumed", Message(laid_out, "For another shape, ", give, Option("n", "ROWSxCOLUMNS"), ".")
    )


def host_launch(setup: Setup, survey: Survey) -> HostLaunch | None:
    """The host code's launch, worked out for these sizes. Those for another block are left open."""
    if not survey.host or not survey.host_for:
        return None
    scalars = scalar_values(setup, setup.n, setup.geometry)
    settled = {
        r.name: scalars[r.name]
        for r in setup.roles
        if r.role in ("count", "vectors", "rows", "columns", "block", "value")
    }
    shapes = {role.name: setup.shape for role in setup.inputs[:1]}
    host = survey.host_for(Given(settled, shapes, setup.block, setup.dtype, survey.options.args))
    if host and host.block and math.prod(host.block) != setup.geometry.threads:
        return replace(host, block=None, grid=None, shared_bytes=0 if host.shared_bytes == 0 else None)
    return host


def grid_of(setup: Setup, survey: Survey, host: HostLaunch | None, trials: Trials) -> Setting[Shape]:
    if survey.options.grid:
        return Setting(survey.options.grid, "given")
    if host and host.grid:
        return _read_grid(host.grid, host.line)
    grid: Shape = (1,)
    why = "the kernel never asks which block it is"
    if survey.usage.block_axes:
        grid, why = (
            _covering(setup, survey, trials) or a_thread_an_input(setup),
            "just enough to cover the input",
        )
    written = survey.host
    if (
        written
        and written.grid
        and survey.usage.reads_grid_size
        and math.prod(written.grid) <= math.prod(grid)
    ):
        trial = trials.run(replace(setup, geometry=replace(setup.geometry, grid=dim3(written.grid))))
        if trial.arrays[setup.inputs[0].name].read.all():  # it loops, so the host's grid serves any n
            return _read_grid(written.grid, written.line)
    note = Message(
        f"No grid was given, so it is {show(grid)}: {why}. If yours differs, ", give, Option("grid"), "."
    )
    return Setting(grid, "assumed", note)


def _read_grid(grid: Shape, line: int) -> Setting[Shape]:
    return Setting(grid, "read", f"The grid of {show(grid)} is that of the launch on line {line}.")


def a_thread_an_input(setup: Setup) -> Shape:
    shape, block, first = setup.shape, setup.block, setup.inputs[0].parameter
    if len(shape) == len(block) > 1:
        x_last = first.x_axis or first.ndim == 1
        return tuple(math.ceil(s / b) for s, b in zip(shape[:: -1 if x_last else 1], block, strict=True))
    return (math.ceil(setup.n / first.width / setup.geometry.threads),)


def _covering(setup: Setup, survey: Survey, trials: Trials) -> Shape | None:
    """From how far apart the inputs of neighbouring blocks lie. None where that does not tell."""
    use, n, columns = survey.usage, setup.n, setup.shape[-1]
    if len(setup.shape) > 2:
        return None
    two_axes = len(setup.shape) == 2 and "y" in use.block_axes and "z" not in use.block_axes
    trial = trials.run(replace(setup, geometry=replace(setup.geometry, grid=(2, 1 + two_axes, 1))))
    data = max((trial.arrays[role.name] for role in setup.inputs), key=lambda array: array.reach)
    strides = [data.stride(block) for block in (1, 2)[: 1 + two_axes]]
    last = int(data.last_read[0])
    if not trial.finished or last < 0:
        return None
    if not two_axes and not strides[0]:  # the second block has nothing to do, or both look at one cell
        looping = use.reads_grid_size and strides[0] == 0
        return None if looping or last == 0 else (math.ceil(n / (last + 1)),)
    if use.reads_grid_size and strides[0] in (n // 2, (n + 1) // 2) and n > 8 * setup.geometry.threads:
        return None  # it shares the input out among however many blocks there are
    if use.reads_grid_size and len(setup.shape) == 1 and (strides[0] or 0) < setup.geometry.threads:
        return (max(a_thread_an_input(setup)[0], 2),)  # it loops, and a block an input would only be slow
    if setup.named("columns") and last + 1 == columns < n and not (two_axes or use.reads_grid_size):
        return (n // columns,)  # a block takes a row, wherever the next one starts
    along_rows = two_axes or (len(setup.shape) == 2 and last >= n - columns)
    return tuple(
        1 if not stride else math.ceil((columns if along_rows and stride < columns else n) / stride)
        for stride in strides
    )


def shared_bytes_of(survey: Survey, host: HostLaunch | None) -> Setting[int]:
    """Where it is assumed, the value is ample, until a trial has shown what the kernel fills."""
    if survey.options.shared_bytes is not None:
        return Setting(survey.options.shared_bytes, "given")
    if not host or host.shared_bytes is None:
        return Setting(
            survey.usage.dynamic_shared * (limits.SHARED_BYTES - survey.usage.static_shared), "assumed"
        )
    size = host.shared_bytes
    if size > limits.SHARED_BYTES:
        raise InputError(
            f"This launch asks for {size:,} shared bytes. No GPU gives more than {limits.SHARED_BYTES:,}.",
            host.line,
        )
    note = f"The {size:,} shared bytes are those of the launch on line {host.line}."
    if not size:
        note = f"The launch on line {host.line} gives no shared bytes." * survey.usage.dynamic_shared
    return Setting(size, "read", note)

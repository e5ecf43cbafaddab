"""Settles every value of a check that the user left open, and says what it chose."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ...core.geometry import Geometry, dim3, show, trimmed
from ...core.number_types import number_type
from ...core.settings import Setting, Source
from ...core.wording import Advice, Give, Message, Option, give
from ...data.arrays import held_as
from ...data.patterns import Pattern
from ...problems import Problem, problems
from ...ptx.kernel import Kernel
from ..options import Options
from ..outline import Compiled, HostLaunch
from .roles import Role, operation
from .usage import Usage


@dataclass(frozen=True, eq=False)
class Setup:
    """All that a plan is made from. The sweep varies it without compiling again."""

    kernel: Kernel
    roles: tuple[Role, ...]
    shape: tuple[int, ...]
    geometry: Geometry
    sources: Mapping[str, Source]
    dtype: str
    op: str
    data: Pattern | np.ndarray
    result: str
    """One of `RESULTS`, or `vector`."""
    passes: str | None
    count_divisor: int = 1
    """4 where the kernel counts its input in float4s."""
    by_thread: bool = False
    """Whether threads write cells of their own in the output, which then needs more than one a block."""

    @property
    def n(self) -> int:
        return math.prod(self.shape)

    @property
    def threads(self) -> int:
        return self.geometry.threads

    @property
    def block(self) -> tuple[int, ...]:
        return trimmed(self.geometry.block)

    @property
    def grid(self) -> tuple[int, ...]:
        return trimmed(self.geometry.grid)

    @property
    def problem(self) -> Problem | None:
        return problems().get(self.op)

    @property
    def span(self) -> int:
        """How many inputs fall to a block: its threads, times the inputs that each must take."""
        return self.threads * math.ceil(self.n / (math.prod(self.grid) * self.threads))

    def named(self, role: str) -> list[Role]:
        return [each for each in self.roles if each.role == role]


def require_launch(options: Options, host: HostLaunch | None) -> None:
    """n and the block size are never assumed: many of these bugs are in them."""
    if options.shape and options.block:
        return
    missing: list[str] = [] if options.shape else [Message(Option("n"), ", how many inputs there are")]
    missing += (
        []
        if options.block
        else [Message(", and " * len(missing), Option("block"), ", how many threads a block has")]
    )
    offer = host and launch_options(host)
    reads = Message(f" The launch on line {host.line} reads as ", offer, ".") if host and offer else ""
    raise InputError(Message(Give, *missing, ".", reads))


def launch_options(host: HostLaunch) -> Message:
    parts = [part for name, value in host.settings.items() for part in (" ", Option(name, value))]
    return Message(*parts[1:])


def settle(
    compiled: Compiled, use: Usage, roles: tuple[Role, ...], options: Options, host: HostLaunch | None
) -> tuple[Setup, list[str]]:
    assert options.shape and options.block
    notes: list[str] = []
    inputs = [role for role in roles if role.role == "input"]
    if unknown := [role.name for role in roles if role.role == "unknown"]:
        raise InputError(
            Message(
                f"What should {' and '.join(unknown)} be?",
                Advice(
                    " ",
                    Give,
                    Option("arg", "VALUE", unknown[0]),
                    ": a number, or the word count for the number of inputs.",
                ),
            )
        )
    if not inputs:
        raise InputError(
            f"{compiled.kernel.name} has no input array. A reduction takes its input as a parameter."
        )
    shape = _shape(inputs[0], roles, options, notes)
    host = host if host and host.block == options.block else None
    grid, shared = _grid(shape, inputs[0], use, options, host), _shared_bytes(use, options, host)
    notes += filter(None, (grid.note, shared.note))

    result = options.result or _result(roles, use, options, notes)
    if result != "inplace" and not any(role.role == "output" for role in roles) and not options.passes:
        result = "inplace" if result == "first" else result
    op = options.op or ("none" if result == "vector" else operation(use, [r.name for r in inputs]))
    if (problem := problems().get(op)) and problem.inputs == 2 != len(inputs):
        raise InputError(
            Message(
                f"A {problem.title} needs two inputs, and {compiled.kernel.name} has {len(inputs)}. "
                "Correct its parameters with ",
                Option("arg", "ROLE", "NAME"),
                ", or choose another ",
                Option("op"),
                ".",
            )
        )
    by_thread = options.result != "partials" and any(
        role.role == "output" and "%tid" in use.indexed_by[role.name] for role in roles
    )
    setup = Setup(
        kernel=compiled.kernel,
        roles=roles,
        shape=shape,
        geometry=Geometry(dim3(grid.value), dim3(options.block), shared.value),
        sources={"grid": grid.source, "shared bytes": shared.source},
        dtype=_dtype(inputs[0], options),
        op=op,
        data=options.data,
        result=result,
        passes=options.passes,
        count_divisor=_count_divisor(compiled, roles, math.prod(shape)),
        by_thread=by_thread and not options.passes,
    )
    return setup, notes


def _grid(
    shape: tuple[int, ...], first: Role, use: Usage, options: Options, host: HostLaunch | None
) -> Setting[tuple[int, ...]]:
    if options.grid:
        return Setting(options.grid, "given")
    if host and host.grid and host.shape in (shape, (math.prod(shape),)):
        return Setting(
            host.grid, "read", f"The grid of {show(host.grid)} is that of the launch on line {host.line}."
        )
    grid = covering_grid(shape, options.block or (), first) if use.uses_block_index else (1,)
    why = "a thread for each input" if use.uses_block_index else "the kernel never asks which block it is"
    note = Message(
        f"No grid was given, so it is {show(grid)}: {why}. If yours differs, ", give, Option("grid"), "."
    )
    return Setting(grid, "assumed", note)


def _shared_bytes(use: Usage, options: Options, host: HostLaunch | None) -> Setting[int]:
    if options.shared_bytes is not None:
        return Setting(options.shared_bytes, "given")
    if host and (size := host.shared_bytes):
        return Setting(
            size, "read", f"The {size:,} shared bytes are those of the launch on line {host.line}."
        )
    note = Message(
        "The kernel uses dynamic shared memory, and no size was given: it got 0 bytes, as in a launch "
        "that leaves the size out. Give yours with ",
        Option("shared_bytes"),
        ".",
    )
    return Setting(0, "assumed", note if use.dynamic_shared else "")


def _shape(first: Role, roles: tuple[Role, ...], options: Options, notes: list[str]) -> tuple[int, ...]:
    shape = options.shape or ()
    n, sided = math.prod(shape), any(role.role in ("rows", "columns") for role in roles)
    if first.shape and math.prod(first.shape) != n:
        raise InputError(f"{first.name} is given the size {show(first.shape)}, but n is {n:,}.")
    shape, ndim = first.shape or shape, max(first.parameter.ndim, 2 * sided)
    if len(shape) == ndim or ndim == 1:
        return shape
    if len(shape) > 1 or ndim > 2:
        raise InputError(
            Message(
                f"{first.name} has {ndim} dimensions.",
                Advice(" Give its shape as n, such as ", Option("n", show([8] * ndim)), "."),
            )
        )
    covered = [
        g * b for g, b in zip((*(options.grid or ()), 1, 1), (*(options.block or ()), 1), strict=False)
    ][:2]
    rows = max(r for r in range(1, math.isqrt(n) + 1) if n % r == 0)
    shape = (
        tuple(covered[:: -1 if first.parameter.x_axis else 1])
        if math.prod(covered) == n and covered[1] > 1
        else (n // rows, rows)
    )
    laid_out = f"{first.name} is 2-D: its {n:,} inputs were laid out as {shape[0]} rows of {shape[1]}. "
    notes.append(Message(laid_out, "For another shape, ", give, Option("n", "ROWSxCOLUMNS"), "."))
    return shape


def covering_grid(shape: tuple[int, ...], block: tuple[int, ...], first: Role) -> tuple[int, ...]:
    if len(shape) == len(block) > 1:
        x_last = first.parameter.x_axis or first.parameter.ndim == 1
        return tuple(math.ceil(s / b) for s, b in zip(shape[:: -1 if x_last else 1], block, strict=True))
    return (math.ceil(math.prod(shape) / first.parameter.width / math.prod(block)),)


def _result(roles: tuple[Role, ...], use: Usage, options: Options, notes: list[str]) -> str:
    output = next((role for role in roles if role.role == "output"), None)
    holder = output or next(role for role in roles if role.role == "input")
    index = use.indexed_by[holder.name]
    matrix = any(role.parameter.ndim > 1 or role.role == "rows" for role in roles)
    if options.passes:
        return "first"
    if not output:
        result, where = "inplace", f"{holder.name}[0], in place"
    elif "%tid" in index and ("%ctaid" in index or matrix) and options.op in (None, "none"):
        return "vector"
    elif "%ctaid" in index and not (holder.name in use.read and "nothing" in index):
        result, where = "partials", f"{holder.name}, as partial results that are then combined"
    else:
        result, where = "first", f"{holder.name}[0]"
    notes.append(
        Message(f"The answer is read from {where}. If it is elsewhere, ", give, Option("result"), ".")
    )
    return result


def _dtype(first: Role, options: Options) -> str:
    declared = number_type(first.parameter.dtype)
    wanted = number_type(options.dtype or declared.name)
    if declared.kind == "bool":
        raise InputError(f"{first.name} holds bools; a check makes inputs of whole numbers or floats.")
    if wanted != declared and (declared.kind, declared.size, wanted.kind) != (
        "unsigned",
        wanted.size,
        "signed",
    ):
        raise InputError(
            f"The kernel declares {first.name} as {declared.name}, but the type is set to {wanted.name}. "
            "It would read those bytes as other numbers. Make the two agree, or leave the type out."
        )
    negative = (
        options.data.name in ("negative", "signed")
        if isinstance(options.data, Pattern)
        else options.data.min() < 0
    )
    if declared.kind == "unsigned" and negative:
        raise InputError(f"{first.name} is unsigned, and cannot hold negative data. Choose other data.")
    if isinstance(options.data, Pattern):
        options.data.require_fit(declared.name)
    else:
        held_as(options.data, declared.name, f"That is the type of {first.name}.")
    return declared.name


def _count_divisor(compiled: Compiled, roles: tuple[Role, ...], n: int) -> int:
    """A kernel that takes `float4*` counts float4s, unless it divides its count itself."""
    first = next(role.parameter for role in roles if role.role == "input")
    count = next((role.name.rpartition(".")[2] for role in roles if role.role == "count"), "")
    compact = "".join(compiled.kernel.source.split())
    divides = f"{count}/{first.width}" in compact.replace(f",{count}/", "") or f"{count}>>" in compact
    if first.width == 1 or (count and divides):
        return 1
    if n % first.width:
        raise InputError(
            f"{first.name} holds vectors of {first.width}, so n must be a multiple of {first.width}."
        )
    return first.width

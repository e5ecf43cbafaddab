"""All that touches a pasted text before it is PTX. It runs in the worker, so that reading is under the same
limits on time and memory as compiling."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ...compiler import limits
from ...compiler.languages import warm_compilers, with_variables_as_parameters
from ...compiler.outline import Compiled, Given, HostLaunch
from ...compiler.paste.repair import Paste
from ...compiler.settings import CompileSettings
from ...compiler.source import Source
from ...core import worker
from ...core.errors import CompileError, LabError
from ..search.usage import Usage, usage

T = TypeVar("T")

_MOST_KERNELS = 50


@dataclass(frozen=True)
class Reading:
    """What can be told of a text without compiling it: a page offers this before the check."""

    paste: Paste | None = None
    launches: tuple[tuple[str, HostLaunch | None], ...] = ()
    """Each kernel's label, with its launch in the host code."""


def in_worker(function: Callable[..., T], *args: Any) -> T:
    return worker.PASTED.call(function, *args, seconds=limits.COMPILE_SECONDS)


def compile_text(
    text: str, filename: str, settings: CompileSettings, most_cells: int | None
) -> tuple[Compiled, Usage, HostLaunch | None, tuple[str, ...]]:
    """With the launch, scaled down to arrays of `most_cells`, and with what was repaired in the text."""
    source = Source.of(text, filename, settings.headers, settings.include)
    kernel = source.choose(settings.kernel)
    limited = Given(
        constants=settings.args, most_cells=most_cells, most_threads=most_cells and 4 * most_cells
    )
    host = source.launch(kernel, limited)
    settings = replace(settings, args={**(host.constants if host else {}), **settings.args})
    compiled, use = with_usage(source.compile(kernel, settings, host))
    if use.static_shared > limits.STATIC_SHARED_BYTES:
        raise CompileError(
            f"The kernel declares {use.static_shared:,} bytes of shared memory, and CUDA allows "
            f"{limits.STATIC_SHARED_BYTES:,} in arrays of fixed size. Make the arrays smaller.",
            kernel.line,
        )
    return compiled, use, host, source.paste.repairs


def with_usage(compiled: Compiled) -> tuple[Compiled, Usage]:
    """A `__device__` or `__constant__` variable may be an input or an output, so it becomes a parameter."""
    compiled = with_variables_as_parameters(compiled) if compiled.variables else compiled
    return compiled, usage(compiled)


def compile_for(
    text: str, filename: str, settings: CompileSettings, host: HostLaunch | None
) -> tuple[Compiled, Usage]:
    source = Source.of(text, filename, settings.headers, settings.include)
    return with_usage(source.compile(source.choose(settings.kernel), settings, host))


def launch_for(text: str, filename: str, settings: CompileSettings, given: Given) -> HostLaunch | None:
    source = Source.of(text, filename, settings.headers, settings.include)
    return source.launch(source.choose(settings.kernel), given)


def read(text: str, headers: Mapping[str, str] | None = None) -> Reading:
    """Never refuses: a text in the making is no error, and the check will say what is wrong with it."""
    with suppress(LabError):
        return in_worker(_read, text, headers or {})
    return Reading()


def _read(text: str, headers: Mapping[str, str]) -> Reading:
    source = Source.of(text, "", headers)
    with suppress(LabError):
        return Reading(
            source.paste, tuple((k.label, source.launch(k)) for k in source.kernels[:_MOST_KERNELS])
        )
    return Reading(source.paste)


def warm_up() -> None:
    """Has the worker load Numba, which takes seconds, while the reader is still pasting."""
    worker.PASTED.warm = warm_compilers
    worker.PASTED.start()

"""All that touches a pasted text before it is PTX. It runs in the worker, so that reading is under the same
limits on time and memory as compiling."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from ...compiler import limits
from ...compiler.languages import warm_compilers, with_variables_as_parameters
from ...compiler.outline import Compiled, Given, HostLaunch
from ...compiler.paste.repair import Paste
from ...compiler.source import Source
from ...core import worker
from ...core.errors import CompileError, LabError
from ..infer.launch import require_launch
from ..infer.roles import assign
from ..infer.survey import Survey
from ..infer.usage import usage
from ..options import Options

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


def survey_text(text: str, filename: str, options: Options) -> Survey:
    source = Source.of(text, filename, options.headers, options.include)
    kernel = source.choose(options.kernel)
    host = source.launch(kernel)
    require_launch(options, host)
    found = surveyed(source.compile(kernel, options.for_compiler, host), options, host, source.paste.repairs)
    if (use := found.usage).static_shared > limits.STATIC_SHARED_BYTES:
        raise CompileError(
            f"The kernel declares {use.static_shared:,} bytes of shared memory, and CUDA allows "
            f"{limits.STATIC_SHARED_BYTES:,} in arrays of fixed size. Make the arrays smaller.",
            kernel.line,
        )
    return found


def surveyed(
    compiled: Compiled, options: Options, host: HostLaunch | None = None, repairs: tuple[str, ...] = ()
) -> Survey:
    use = usage(compiled)
    if compiled.variables and not use.written:
        compiled = with_variables_as_parameters(compiled)
        use = usage(compiled)
    return Survey(compiled, use, assign(compiled, use, options, host), options, host, repairs)


def launch_for(text: str, filename: str, options: Options, given: Given) -> HostLaunch | None:
    source = Source.of(text, filename, options.headers, options.include)
    return source.launch(source.choose(options.kernel), given)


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

"""Faults that lie in the host code's launch, and that no run of the kernel would show."""

from collections.abc import Iterator

from ...core.number_types import number_type
from ...core.trace.hazards import Access, EmptyGrid, Hazard, MismatchedType, NotResetByAutotuner
from ..call.call import Argument
from .prepare import Prepared


def launch_faults(prepared: Prepared) -> Iterator[Hazard]:
    call, survey, host = prepared.call, prepared.survey, prepared.completed.trial.host
    yield from _added_to_while_tuning(prepared)
    if host is None:
        return
    at = Access(0, 0, 0, host.line, 0)
    if host.no_blocks and not survey.options.grid:
        yield EmptyGrid(at=at)
    if call.kernel.dialect.arrays_carry_shape or survey.compiled.is_specialised or survey.options.dtype:
        return  # the kernel is compiled for its data
    for each in call.arguments:
        passed = host.dtypes.get(each.name)
        if passed and each.name not in survey.settings and _misreads(each, passed):
            yield MismatchedType(at=at, array=each.name, passed=passed, declared=each.parameter.dtype)


def _added_to_while_tuning(prepared: Prepared) -> Iterator[Hazard]:
    tuning, use, arrays = (
        prepared.survey.compiled.autotuning,
        prepared.survey.usage,
        prepared.completed.trial.run.arrays,
    )
    for name in sorted(tuning.not_restored & arrays.keys()) if tuning else ():
        adds_plainly = (
            name in use.holds[name] & use.operations["add"] and prepared.call.arrays[name].role != "input"
        )
        if tuning and arrays[name].needs_start and ("add" in use.atomic[name] or adds_plainly):
            yield NotResetByAutotuner(at=Access(0, 0, 0, tuning.line, 0), array=name)


def _misreads(argument: Argument, dtype: str) -> bool:
    """Whole numbers of one size are alike, and any array may be read as bytes."""
    passed, declared = number_type(dtype), number_type(argument.parameter.dtype)
    if passed == declared or (declared.size == 1 and argument.parameter.ndim):
        return False
    return passed.size != declared.size or passed.is_float or declared.is_float

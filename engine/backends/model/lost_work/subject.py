"""A launch whose work is to be accounted for, whether a plan or a running program made it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ....core.geometry import Dim3
from ....core.plan import Arg, Launch, Plan, ScalarArg, StructArg
from ..machine.memory import Region
from ..machine.session import Session
from ..tape import fresh_session


@dataclass(frozen=True)
class Subject:
    launch: Launch
    session: Callable[[Dim3], Session]
    """Makes a fresh session that changes nothing, with this grid."""
    told: Mapping[str, range]
    """For each input, the cells that the kernel is told to work on. The range is empty if that is unknown."""
    numbers: frozenset[int]
    """The values of its integer parameters."""
    is_blamed_for_start: Callable[[Region, float], bool]
    """Whether the value that an output starts with is the user's doing."""


def subject_of(plan: Plan) -> Subject:
    first, *others = plan.launches
    buffers = {buffer.name: buffer for buffer in plan.buffers}
    return Subject(
        first,
        lambda grid: fresh_session(replace(plan, launches=(replace(first, grid=grid), *others))),
        {buffer.name: range(buffer.told) for buffer in plan.inputs},
        frozenset(number for arg in first.args for number in _integers(arg)),
        lambda region, start: region.name not in buffers or buffers[region.name].start_is_known,
    )


def _integers(arg: Arg) -> list[int]:
    if isinstance(arg, StructArg):
        return [number for _, member in arg.fields for number in _integers(member)]
    return [arg.value] if isinstance(arg, ScalarArg) and isinstance(arg.value, int) else []

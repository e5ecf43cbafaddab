"""What to change. A launch is advised only after it has been estimated, and checked on the CPU model."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...analysis.limits.bounds import Bound
from ...analysis.limits.estimate import Estimate
from ...analysis.limits.speed import BuiltIn, SpeedChange
from ...analysis.limits.wording import ratio_text, time_text
from ...core.errors import LabError
from ...core.geometry import WARP, show
from ...core.text import counted
from .built_in import plain_sums
from .request import Request
from .scaling import Sizes, resized
from .subject import ProfiledKernel, filling_grid

_WORTH_A_NEW_LAUNCH, _WORTH_NEW_CODE = 1.25, 1.15
"""A smaller gain is within the estimate's error."""
_AS_GOOD = 1.2
"""Times that differ by less than this factor count as equal."""
_WORTH_REWRITING = 1.5
"""Another launch is advised first, unless new code would be this many times faster still."""
_BLOCKS = (64, 256, 1024)
_MOST_CHECKED = 1 << 19
_IN_TRITON = {
    "atomics": "Give each program more values, with a larger BLOCK or a loop, so that fewer do an atomic.",
    "launch": "Give each program more values, with a larger BLOCK or a loop, so that there are fewer.",
    "uncoalesced": "Let the last axis of each block run along the tensor's stride of 1.",
    "latency": "Keep more loads in flight: use a larger BLOCK, or more programs.",
    "instructions": "Do less for each value. In a loop, keep a block of totals, and reduce it once.",
    "bank-conflicts": "Triton lays out shared memory itself. Try another shape of block, or other num_warps.",
}
"""The remedies for an author who controls neither threads nor shared memory."""


def advice_for(
    request: Request,
    subject: ProfiledKernel,
    target: Sizes | None,
    built_ins: Sequence[BuiltIn],
    floor_us: float,
) -> tuple[SpeedChange, ...]:
    launch = _better_launch(request, subject, target, floor_us)
    code = _change_of_code(subject, built_ins, floor_us)
    times = [change.microseconds for change in (launch, code) if change and change.microseconds]
    if launch and code and len(times) == 2 and times[0] > _WORTH_REWRITING * times[1]:
        return code, launch
    return tuple(change for change in (launch, code) if change)


def _gain(before: Estimate, microseconds: float) -> str:
    ratio = ratio_text(before.microseconds / microseconds)
    return f"about {time_text(microseconds)}, which is {ratio} times as fast"


def _better_launch(
    request: Request, subject: ProfiledKernel, target: Sizes | None, floor_us: float
) -> SpeedChange | None:
    tried = list(_other_grids(subject))
    best = min((each.estimate.microseconds for each in tried), default=math.inf)
    if target and best > _AS_GOOD * floor_us:
        tried += _other_blocks(request, subject, target)
    most = subject.estimate.microseconds / _WORTH_A_NEW_LAUNCH
    best = min((each.estimate.microseconds for each in tried), default=math.inf)
    # Among launches that are about as fast as each other, the earlier ones are the more usual.
    faster = sorted(
        (each for each in tried if each.estimate.microseconds < most),
        key=lambda each: max(each.estimate.microseconds, 1.05 * best),
    )
    if not (chosen := next((each for each in faster[:3] if _passes(request, each)), None)):
        return None
    call, time = chosen.call, chosen.estimate.microseconds
    text = (
        f"Launch {counted(call.geometry.blocks, 'block')} of {counted(call.geometry.threads, 'thread')}. The "
        f"kernel itself can stay as it is. It would take {_gain(subject.estimate, time)}."
    )
    if (
        call.geometry.blocks > subject.call.geometry.blocks
        and call.claim
        and call.claim.answer.kind == "partials"
    ):
        text += " Make room for one partial result per block."
    if call.kernel.dialect.hides_threads:
        text += f" In Triton, that is num_warps={call.geometry.threads // WARP}."
    if call.geometry.shared_bytes != subject.call.geometry.shared_bytes:
        text += f" It then needs {call.geometry.shared_bytes:,} bytes of dynamic shared memory."
    return SpeedChange(text, time, (("block", show(call.block)), ("grid", show(call.grid))))


def _other_grids(subject: ProfiledKernel) -> Iterator[ProfiledKernel]:
    if not subject.may_loop:
        return
    filling = filling_grid(subject.call.geometry.threads)
    for blocks in (filling,) if subject.must_fit_the_card else (filling, 4 * filling, 16 * filling):
        if blocks != subject.call.geometry.blocks and blocks <= max(subject.covering.geometry.blocks, 1):
            with suppress(LabError):
                if (other := subject.with_grid((blocks,))).works:
                    yield other


def _other_blocks(request: Request, subject: ProfiledKernel, target: Sizes) -> Iterator[ProfiledKernel]:
    if len(subject.call.block) > 1 or not subject.checked.survey.usage.thread_axes:
        return
    small = {"n": subject.checked.call.shape, "args": subject.checked.survey.options.args, "data": None}
    for threads in (each for each in _BLOCKS if each != subject.call.geometry.threads):
        with suppress(LabError):
            prepared = request.prepare(**small, block=threads, grid=None, shared_bytes=None)
            same_job = prepared.call.problem == subject.checked.call.problem
            if (
                same_job
                and prepared.completed.trial.survives
                and (other := ProfiledKernel.of(prepared, target)).works
            ):
                yield other


def _passes(request: Request, other: ProfiledKernel) -> bool:
    """Whether the new launch is still right. A loop over the grid is tried with many blocks, all at work."""
    checked = other.checked
    with suppress(LabError):
        if other.call.geometry.blocks != other.covering.geometry.blocks and len(other.call.shape) == 1:
            blocks = min(other.call.geometry.blocks, _MOST_CHECKED // other.call.geometry.threads)
            sizes = Sizes((blocks * other.call.geometry.threads,), checked.survey.options.args)
            checked = resized(checked, sizes, (blocks,))
        report = request.run.quick.report(checked)
        return not report.exit_status and (report.verdict == "correct" or not checked.call.is_compared)
    return False


def _change_of_code(
    subject: ProfiledKernel, built_ins: Sequence[BuiltIn], floor_us: float
) -> SpeedChange | None:
    """The remedy for the longest limit that has one, with the simplest built-in kernel that avoids it."""
    ours = subject.estimate
    if not (bound := next((each for each in ours.bounds if each.remedy), None)):
        return None
    if bound.microseconds < ours.limit.microseconds / 3:
        return None
    in_triton = _IN_TRITON.get(bound.limit) if subject.call.kernel.dialect.hides_threads else None
    remedy = in_triton or bound.remedy
    remedy = f"Line {bound.line}: {remedy}" if bound.line else remedy
    if not in_triton and (example := _example(ours, bound, built_ins)):
        time = example.estimate.microseconds
        return SpeedChange(
            f"{remedy} The built-in kernel {example.name} shows how. It takes {_gain(ours, time)}.",
            time,
            example=example,
        )
    at_best = f"No change can do better than {_gain(ours, floor_us)}."
    if in_triton or built_ins or not (example := _example(ours, bound, plain_sums(subject.call))):
        return SpeedChange(f"{remedy} {at_best}")
    return SpeedChange(
        f"{remedy} The built-in kernel {example.name} shows how, for a sum. {at_best}", example=example
    )


def _example(ours: Estimate, bound: Bound, built_ins: Sequence[BuiltIn]) -> BuiltIn | None:
    better = [
        each
        for each in built_ins
        if _WORTH_NEW_CODE * each.estimate.microseconds < ours.microseconds
        and each.estimate.bound(bound.limit).microseconds < 0.7 * bound.microseconds
    ]
    best = min((each.estimate.microseconds for each in better), default=0)
    return next((each for each in better if each.estimate.microseconds <= _AS_GOOD * best), None)

"""From a plan to a trace, on the GPU if there is one and on the CPU model otherwise."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np

from ..analysis.findings.rank import where_to_look
from ..core.comparison import judge
from ..core.errors import InputError, LimitError
from ..core.plan import ArrayArg, Launch, Plan
from ..core.problems.reference import Number, Result, Vector
from ..core.ptx.parser import parse
from ..core.trace.conditions import FailingSchedule
from ..core.trace.data import Agreement, Array, DeviceOutcome, Events, Origin, Pass, Shown, Trace
from ..core.trace.device import DeviceLog, DeviceRun
from ..core.trace.hazards import Race
from ..core.usage import processor_time
from . import model
from .model.gpu_overlay import overlay
from .model.schedule import Schedule

BACKENDS = ("auto", "gpu", "model")
QUICK_THREADS = 1 << 15
"""Beside a GPU, the model checks the whole grid up to this size, and above it the shown block alone."""

_TO_SEARCH = (
    Schedule("warps-reversed"),
    Schedule("random"),
    Schedule("one-at-a-time"),
    Schedule(),  # the right answer may have been a GPU's, or another schedule's
    *(Schedule("random", seed) for seed in range(1, 8)),
)
_SEARCH_SECONDS = 1.5

Progress = Callable[[float], None]


def execute(
    plan: Plan,
    *,
    backend: str = "auto",
    shown: Shown | None = Shown(),  # noqa: B008 (it is frozen)
    schedule: Schedule = Schedule(),  # noqa: B008
    repeats: int = 1,
    thorough: bool = False,
    seconds: float | None = None,
    progress: Progress | None = None,
) -> Trace:
    """Run a plan.

    With `shown=None`, the block of the first finding is shown. `thorough` makes the model check the whole
    grid beside a GPU. `seconds` limits the model: past it the trace says that its checks are incomplete.
    A GPU keeps its own schedule, so any other than lock-step runs on the model.
    """
    why_not = _why_no_gpu(backend, schedule)
    shown = shown and plan.shown(shown.launch, shown.block)
    too_large = _too_large_for_model(plan)
    if too_large and why_not is not None:
        raise LimitError(f"{too_large} {why_not}".strip())
    on_model = partial(model.run, plan, schedule=schedule, seconds=seconds, progress=progress)

    whole = None
    small = max(_elements(plan), _threads(plan)) <= QUICK_THREADS
    if not too_large and (why_not is not None or thorough or small):
        started = processor_time()
        whole = on_model(shown or Shown())
        time_for_another = seconds is None or processor_time() - started < seconds / 2
        if shown is None and time_for_another:
            shown = where_to_look(_trace(plan, Shown(), whole, Origin("model")))
            whole = whole if shown == Shown() else on_model(shown)
    shown = shown or Shown()

    if why_not is None and not (whole and whole.endless):
        from . import gpu

        try:
            return _with_gpu(plan, shown, gpu.run(plan, shown, repeats=repeats), whole, seconds)
        except gpu.GpuError as error:
            if backend == "gpu" or too_large:
                raise
            why_not = f"The GPU could not run this: {error}"
    return _trace(plan, shown, whole or on_model(shown), Origin("model", date=_today(), note=why_not or ""))


def with_failing_schedule(plan: Plan, trace: Trace) -> Trace:
    """If the run has a race and still gave the right answer, look for a schedule under which it does not."""
    races = any(isinstance(hazard, Race) and not hazard.same_value for hazard in trace.hazards)
    if not races or _too_large_for_model(plan):
        return trace
    if not judge(trace.result, trace.reference, trace.dtype, trace.depth).correct:
        return trace
    deadline = processor_time() + _SEARCH_SECONDS
    for schedule in _TO_SEARCH:
        if (seconds := deadline - processor_time()) <= 0:
            break
        result = model.answer(plan, schedule, seconds)
        if result is not None and len(
            wrong := judge(result, trace.reference, trace.dtype, trace.depth).wrong
        ):
            index = int(wrong[0]) if isinstance(result, tuple) else None
            values = (_value_at(each, int(wrong[0])) for each in (result, trace.reference.expected))
            return replace(trace, failing_schedule=FailingSchedule(str(schedule), index, *values))
    return trace


def _value_at(result: Result, index: int) -> Number:
    """A histogram's empty bins at the end are left out of its result."""
    values = result if isinstance(result, tuple) else (result or 0,)
    return values[index] if index < len(values) else 0


def _why_no_gpu(backend: str, schedule: Schedule) -> str | None:
    """None if the GPU is to run; empty if the user asked for the model."""
    if backend not in BACKENDS:
        raise InputError(f"There is no back end {backend!r}. Choose from {', '.join(BACKENDS)}.")
    if backend == "model":
        return ""
    if schedule.name != "lock-step":
        if backend == "gpu":
            raise InputError(
                f"A GPU chooses its own order of threads, so {schedule.name!r} needs the CPU model."
            )
        return "Only the CPU model can run the threads in a chosen order."
    from . import gpu  # only now, because the model also runs where there are no processes or drivers

    device = gpu.find_device()
    if not isinstance(device, gpu.Absent):
        return None
    if backend == "gpu":
        raise InputError(f"No GPU can be used. {device.reason} {device.fix}")
    return device.reason


def require_room(backend: str, fewest_values: int) -> None:
    """Refuses an input for the model before it is read, once it is known to be too large."""
    if fewest_values > model.MAX_ELEMENTS and (why_not := _why_no_gpu(backend, Schedule())) is not None:
        raise LimitError(f"{_too_many_values(f'{fewest_values:,} or more')} {why_not}".strip())


def _too_many_values(count: str) -> str:
    most = f"{model.MAX_ELEMENTS:,} (2^22)"
    return f"The CPU model takes up to {most} values, not {count}; a GPU takes up to 2^28."


def _elements(plan: Plan) -> int:
    return max((buffer.size for buffer in plan.inputs), default=0)


def _threads(plan: Plan) -> int:
    return sum(launch.blocks * launch.threads for launch in plan.launches)


def _too_large_for_model(plan: Plan) -> str:
    if _elements(plan) > model.MAX_ELEMENTS:
        return _too_many_values(f"{_elements(plan):,}")
    if _threads(plan) > model.MAX_THREADS:
        return f"The CPU model runs up to {model.MAX_THREADS:,} (2^25) threads, not {_threads(plan):,}."
    return ""


def _today() -> str:
    return date.today().isoformat()


def _with_gpu(
    plan: Plan, shown: Shown, device: DeviceRun, whole: model.ModelRun | None, seconds: float | None
) -> Trace:
    """The GPU gives the answer and the picture's values; the model, the findings and who made what."""
    outcome = DeviceOutcome(
        device.error,
        device.recorded_result,
        whole.result if whole else None,
        None,
        _histogram(device.answers),
        device.device,
    )
    if device.error or device.log is None:
        problem = device.error or "the shown block did too much work to record"
        if not device.error and plan.launches[shown.launch].kernel.older_card_ptx:
            problem = "it has no bfloat16 instructions, and the code that replaces them cannot be recorded"
        if whole is None and _too_large_for_model(plan):
            raise LimitError(
                f"The GPU gave no picture ({problem}), and the run is too large for the CPU model."
            )
        origin = Origin("model", date=_today(), note=f"The {device.device} gave no picture: {problem}")
        return replace(
            _trace(plan, shown, whole or model.run(plan, shown, Schedule(), seconds), origin), gpu=outcome
        )

    block, events, agreement = _shown_block(plan, shown, device.log, whole, seconds)
    checks = whole or block
    joined = replace(
        checks,
        result=device.result,
        reference=device.reference,
        inputs=device.inputs,
        partials=device.partials,
        outputs=device.outputs,
        depth=checks.depth or _elements(plan),
        arrays=block.arrays,
        events=events,
    )
    trace = _trace(plan, shown, joined, Origin("gpu", device.device, _today()))
    checked = trace.checked if whole or checks.unfinished else "shown-block"
    return replace(trace, checked=checked, gpu=replace(outcome, agreement=agreement))


def _shown_block(
    plan: Plan, shown: Shown, log: DeviceLog, whole: model.ModelRun | None, seconds: float | None
) -> tuple[model.ModelRun, Events, Agreement]:
    """A run of the model that did what the GPU logged, and its events with the GPU's values.

    The `whole` run is one, if it has the GPU's values bit for bit. Otherwise the model replays the log.
    """
    launch = plan.launches[shown.launch]
    program = parse(launch.kernel.ptx, launch.kernel.entry)
    if whole and not whole.unfinished:
        events, agreement = overlay(whole.events, whole.arrays, program, log, launch.threads)
        same = np.array_equal(events.bits, whole.events.bits)
        if same and not agreement.differing and agreement.compared >= len(log.site):
            return whole, events, agreement
    block = model.run(plan, shown, Schedule(), seconds, log=log)
    return block, *overlay(block.events, block.arrays, program, log, launch.threads)


def _histogram(answers: tuple[Result, ...]) -> tuple[tuple[Result, int], ...]:
    # Answers are told apart by their text or bytes, so that NaNs make one bar.
    keys = [answer.array.tobytes() if isinstance(answer, Vector) else repr(answer) for answer in answers]
    by_key = dict(zip(keys, answers, strict=True))
    return tuple((by_key[key], runs) for key, runs in Counter(keys).most_common())


def _described(arrays: tuple[Array, ...], plan: Plan, launch: Launch) -> tuple[Array, ...]:
    """The arrays with their shapes, and with the names under which the launch's kernel gets them."""
    names = launch.kernel.facts.parameter_names
    given = zip(names, launch.args, strict=True) if len(names) == len(launch.args) else ()
    parameters = {arg.buffer: name for name, arg in given if isinstance(arg, ArrayArg) and not arg.start}
    shapes = {buffer.name: buffer.shape for buffer in plan.buffers}
    return tuple(
        replace(each, shape=shapes.get(each.name, ()), parameter=parameters.get(each.name, ""))
        if each.space == "global"
        else replace(each, shape=launch.kernel.facts.shared_shapes.get(each.name, ()))
        for each in arrays
    )


def _trace(plan: Plan, shown: Shown, run: model.ModelRun, origin: Origin) -> Trace:
    kernel = plan.launches[shown.launch].kernel
    partials = [*run.partials, *[np.zeros(0, plan.dtype)] * (len(plan.launches) - len(run.partials))]
    passes = tuple(
        Pass(
            each.grid,
            each.block,
            each.shared_bytes,
            int(np.prod(plan.shape(each.partials))) if each.partials else 0,
            left,
            each.line if each.kernel.source == kernel.source else 0,
            each.kernel.name,
            each.carry,
        )
        for each, left in zip(plan.launches, partials, strict=True)
    )
    return Trace(
        title=plan.title,
        settings=dict(plan.settings),
        origin=origin,
        op=plan.problem.name if plan.problem else None,
        dtype=plan.dtype,
        n=n if isinstance(n := plan.settings.get("n"), int) else _elements(plan),
        inputs=run.inputs,
        passes=passes,
        result=run.result,
        reference=run.reference,
        depth=run.depth,
        shown=shown,
        language=kernel.language,
        source=kernel.source,
        ptx=kernel.ptx,
        struct_arrays=kernel.facts.struct_arrays,
        arrays=_described(run.arrays, plan, plan.launches[shown.launch]),
        events=run.events,
        hazards=run.hazards,
        checked="incomplete" if run.unfinished else "all",
        unfinished=run.unfinished,
        shared_needed=run.shared_needed,
        outputs=run.outputs,
        answer=plan.answer.places if plan.answer and plan.answer.kind == "vector" else (),
        wrong_values=run.wrong_values,
        totals=run.totals,
        order_matters=run.order_matters,
        not_reset=run.not_reset,
        padding=run.padding,
        input_name=plan.inputs[0].name if plan.inputs else "",
    )

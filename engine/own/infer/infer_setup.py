"""Settles all that the user left open. Whatever is assumed is chosen to suit the kernel."""

import math
from dataclasses import dataclass, replace

from ...compiler.outline import HostLaunch
from ...compiler.parameter_names import suggests
from ...core.errors import InputError
from ...core.geometry import Geometry, dim3, show
from ...core.problems.framing import EPSILON
from ...core.settings import Setting
from ...core.wording import Advice, Give, Message, Option
from ..planning.make_plan import scalar_values
from ..planning.setup import Role, Setup
from .arrays import fitted, with_outputs
from .launch import grid_of, host_launch, input_shape, shared_bytes_of
from .recognise import Recogniser, Recognition
from .reference_places import place_reference
from .refusals import require_data, require_problem
from .results import Results
from .survey import Survey
from .trial_runs import Trials, ample_sizes, bins_for

_SHORTEST_ROW = 16
"""A smaller factor is more likely a vector load whose count was never divided."""


@dataclass(frozen=True, eq=False)
class Inference:
    setup: Setup
    results: Results
    """Of a trial on the user's data."""
    recognition: Recognition
    settings: dict[str, Setting]
    host: HostLaunch | None
    """Worked out for these sizes."""

    @property
    def covers(self) -> bool:
        """Whether it reads all of its input, but for the last of a row, and nothing beyond."""
        data, shape = self.results.trial.arrays[self.results.inputs[0]], self.setup.shape
        return (
            self.results.trial.finished
            and not data.strays
            and data.read.sum() >= self.setup.n - math.prod(shape[:-1])
        )

    @property
    def merit(self) -> tuple[bool, ...]:
        return self.covers, self.covers and self.recognition.matched, not self.overshoots

    @property
    def reach(self) -> int:
        return self.results.trial.arrays[self.results.inputs[0]].reach

    @property
    def overshoots(self) -> bool:
        """Further past its input than a ragged tail explains."""
        return self.reach > 2 * self.setup.n + self.setup.span


def infer_setup(survey: Survey, seconds: float) -> Inference:
    """Of the ways to read the parameters, the first under which the kernel does something sensible."""
    trials, tried, last_resort = Trials(seconds), [], []
    for roles in survey.readings:
        try:
            inference = _read_as(roles, survey, trials)
        except InputError:
            if roles is survey.readings[0]:
                raise
            continue
        if _takes_table_for_row(inference, trials):
            last_resort.append(inference)
            continue
        tried.append(inference)
        if all(inference.merit):
            break
    best = max(tried or last_resort, key=lambda each: each.merit)
    return _as_rows(best, trials) or _unless_misread(best)


def _takes_table_for_row(inference: Inference, trials: Trials) -> bool:
    """Whether every block would read that many values, so that the count is a row's length.

    On one long row, a kernel that mixes its rows up would come out right.
    """
    setup, use = inference.setup, inference.results.survey.usage
    by_block = use.block_axes and not use.reads_grid_size
    told_one_block = setup.geometry.blocks == 1 and inference.settings["grid"].source != "assumed"
    if setup.shape[-1] == setup.n or not (by_block and setup.named("count")) or told_one_block:
        return False
    trial = trials.run(replace(setup, geometry=replace(setup.geometry, grid=(2, 1, 1))))
    data = trial.arrays[inference.results.inputs[0]]
    return bool(((data.last_read - data.first_read)[:2] >= setup.n - 2).all())


def _as_rows(inference: Inference, trials: Trials) -> Inference | None:
    """A count that sends the kernel many times past its input may count rows, of a length that it knows."""
    setup, survey = inference.setup, inference.results.survey
    counts = [role for role in setup.named("count") if role.name not in survey.options.args]
    if len(setup.shape) > 1 or not counts:
        return None
    roles = tuple(replace(role, role="rows") if role in counts else role for role in setup.roles)
    for width in range(inference.reach // setup.n - 1, inference.reach // setup.n + 2):
        if width >= _SHORTEST_ROW and setup.n % width == 0:
            shape = setup.n // width, width
            other = _read_as(roles, replace(survey, options=replace(survey.options, shape=shape)), trials)
            if all(other.merit):
                note = f"The kernel takes rows of {width:,}, so the inputs were laid out as {show(shape)}."
                return replace(other, settings=other.settings | {"n": Setting(shape, "assumed", note)})
    return None


def _read_as(roles: tuple[Role, ...], survey: Survey, trials: Trials) -> Inference:
    options = survey.options
    setup, shape = _unlaunched(roles, survey)
    host = host_launch(setup, survey)
    block = host.block if host and host.block and len(setup.block) == 1 and not options.grid else setup.block
    shared = shared_bytes_of(survey, host)
    fills = (
        {name: fill.start for name, fill in host.fills.items() if fill.constant is not None} if host else {}
    )
    setup = replace(setup, geometry=Geometry((2, 2, 1), dim3(block), shared.value), starts=fills)
    grid = grid_of(replace(setup, sizes=ample_sizes(setup)), survey, host, trials)
    setup = replace(setup, geometry=replace(setup.geometry, grid=dim3(grid.value)))
    setup, trial = with_outputs(setup, survey, trials)
    if shared.source == "assumed":
        shared = Setting(min(trial.shared_needed, shared.value), "assumed")
        setup = replace(setup, geometry=replace(setup.geometry, shared_bytes=shared.value))

    if host and shared.source == "read":
        setup = replace(setup, launch_line=host.line)

    results = Results(setup, survey, trial)
    found = (
        place_reference(results, setup.reference)
        if setup.reference
        else Recogniser(results, trials).recognise()
    )
    settings: dict[str, Setting] = {"n": shape, "block": Setting(block, "given"), "grid": grid}
    settings |= {"shared bytes": shared} if survey.usage.dynamic_shared else {}
    return Inference(fitted(results, found), results, found, settings, host)


def _unlaunched(roles: tuple[Role, ...], survey: Survey) -> tuple[Setup, Setting]:
    options, kernel = survey.options, survey.compiled.kernel
    if unknown := [role.name for role in roles if role.role == "unknown"]:
        what = ": a number, or the word count for the number of inputs."
        advice = Advice(" ", Give, Option("arg", "VALUE", unknown[0]), what)
        raise InputError(Message(f"What should {' and '.join(unknown)} be?", advice))
    epsilon = EPSILON if options.epsilon is None else options.epsilon
    setup = Setup(kernel, roles, (), Geometry((1, 1, 1), dim3(options.block or 1), 0), options.data, epsilon)
    if not setup.inputs:
        raise InputError(f"{kernel.name} has no input array. A reduction takes its input as a parameter.")
    first = setup.inputs[0]
    shape = input_shape(first, roles, survey)
    setup = replace(setup, shape=shape.value, passes=options.passes, reference=options.reference)
    require_data(first, options)
    require_problem(setup, options)
    return replace(setup, bins=bins_for(setup)), shape


def _unless_misread(inference: Inference) -> Inference:
    """Sizes that no name makes plain are our guess. If it sends the kernel far past its input, ask."""
    setup, first = inference.setup, inference.setup.inputs[0]
    if setup.n % (width := first.parameter.width) and (
        inference.overshoots or not (setup.named("count") or setup.named("columns"))
    ):
        raise InputError(f"{first.name} holds vectors of {width}, so n must be a multiple of {width}.")
    given = inference.results.survey.options.args
    guessed = [r for r in setup.named("columns") if r.name not in given and not suggests(r.name, "columns")]
    if not (guessed and setup.named("rows") and inference.overshoots):
        return inference
    values = scalar_values(setup, setup.n, setup.geometry)
    tried = " and ".join(f"{r.name} = {values[r.name]:,}" for r in (*setup.named("rows"), *guessed))
    reads = (
        f"With {tried}, it reads as far as {first.name}[{inference.reach - 1:,}], and n is "
        f"{show(setup.shape)}."
    )
    advice = Advice(" ", Give, Option("arg", "VALUE", guessed[-1].name), ", and so on.")
    raise InputError(Message(reads, " What should they be?", advice))

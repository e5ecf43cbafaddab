"""A verdict from many runs: a pass needs all of them, and a finding may rest on no assumption."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from ...analysis.words import listed
from ...backends.execute import with_failing_schedule
from ...backends.model.schedule import OTHER_SCHEDULES
from ...core.data.patterns import Pattern
from ...core.errors import InputError, LimitError
from ...core.geometry import WARP, show
from ...core.trace.hazards import Race
from ...core.wording import Message, Option, give
from ..search.other_bins import counts_its_data
from . import call_table, remarks
from .computed import ANY_DATA, with_description
from .doubts import other_results
from .one_run import Run
from .options_text import as_options
from .prepare import Prepared
from .report import CheckReport
from .variations import (
    data_is_to_blame,
    fewer_blocks,
    only_rounds_badly,
    other_cards,
    other_configurations,
    other_data,
    ragged,
    untried_bins,
)

_MADE_BY_INDICES = ("oob-global", "oob-shared", "race-global", "race-shared", "uninit-read")


@dataclass(frozen=True, eq=False)
class Checked:
    prepared: Prepared
    report: CheckReport
    run: Run

    @property
    def is_faulty(self) -> bool:
        return self.report.verdict == "faulty"

    def changed(self, **changes: Any) -> "Checked":
        trace = replace(self.report.trace, **changes)
        return replace(self, report=replace(self.report, trace=trace))

    def doubting(self, *doubts: str) -> "Checked":
        return self.changed(doubts=self.run.worded(*self.report.trace.doubts, *doubts)) if doubts else self

    def excused(self, headline: str, *why: str) -> "Checked":
        """A run that goes wrong because of what was assumed. It is shown, and is no finding."""
        finding = self.report.findings[0]
        what = f"In this run, on line {finding.line}: {finding.what}"
        return self.changed(excuse=headline, doubts=self.run.worded(*why[:1], what, *why[1:]))


def thorough(run: Run, prepared: Prepared, progress: Callable[..., None] | None = None) -> CheckReport:
    """Of the call as it stands, unless a variation of it shows a fault that this one hides."""
    checked = _with_variations(run, prepared, progress)
    if checked.is_faulty:
        checked = _unless_assumed(checked, run)
    elif checked.report.verdict == "incomplete":
        checked = _without_guessed_findings(checked)
    if not (checked.report.exit_status or checked.report.trace.excuse):
        checked = _at_other_sizes(checked, run)
    prepared, report = checked.prepared, checked.report
    trace = with_failing_schedule(prepared.plan, report.trace) if run.schedule is None else report.trace
    settings = call_table.repeating(prepared, report.verdict != "unverified")
    if trace.excuse:  # given, those sizes would make it a finding
        settings = {"kernel": prepared.survey.options.kernel} if prepared.survey.options.kernel else {}
    settings |= {"schedule": str(checked.run.schedule)} if checked.run.schedule else {}
    trace = with_description(prepared, trace, run.seconds)
    if trace.failing_schedule:
        schedule = Option("schedule", trace.failing_schedule.schedule)
        how = Message("To see the run in which the race gives a wrong answer, ", give, schedule, ".")
        report = replace(report, notes=(*run.worded(how), *report.notes))
    notes = (*report.notes, ANY_DATA) if trace.any_data and not trace.hazards else report.notes
    return replace(report, trace=trace, notes=notes, options=tuple(as_options(settings)))


def _with_variations(run: Run, prepared: Prepared, progress: Callable[..., None] | None = None) -> Checked:
    """The call itself, or the first of its variations that fails: other data, cards and schedules."""
    checked = Checked(prepared, run.report(prepared, progress), run)
    if checked.report.exit_status:
        return checked
    for varied, how in _variations(checked):
        try:
            report = how.quick.report(varied)
            if report.verdict == "faulty" and varied.original:  # the shorter input may be to blame
                varied = varied.in_full
                report = how.quick.report(varied)
        except LimitError:
            return checked.doubting(
                "It is too large for the CPU model to try other data, or other cards' code."
            )
        except InputError:  # the user's reference does not take that data
            continue
        if report.trace.unfinished:
            why = f"A run on other data, schedules or cards did not finish. {report.trace.unfinished}"
            return checked.changed(checked="incomplete", unfinished=why)
        if report.verdict != "faulty":
            checked = checked.doubting(*other_results(varied, report.trace))
        elif varied.call.data is prepared.call.data or not (
            data_is_to_blame(varied, report) or only_rounds_badly(varied, report, how.quick.report)
        ):
            same_code = varied.call.kernel is prepared.call.kernel and how.schedule == run.schedule
            shown = how if same_code else replace(how, backend="model")
            return Checked(varied, shown.report(varied), shown)
    return checked.doubting(*untried_bins(prepared))


def _variations(checked: Checked) -> Iterator[tuple[Prepared, Run]]:
    prepared, run = checked.prepared, checked.run
    for build in chain([prepared], other_cards(prepared)):
        yield from ((each, run) for each in chain([] if build is prepared else [build], other_data(build)))
    for build in other_configurations(prepared):
        yield from ((each, run) for each in (build, *(other_data(build) if build.call.is_compared else ())))
    if checked.report.trace.order_matters and run.schedule is None:
        for schedule in OTHER_SCHEDULES:
            hides = "The usual order of threads hides this fault, so this run has another. To repeat it, "
            remark = Message(hides, give, Option("schedule", str(schedule)), ".")
            yield replace(prepared.short, remark=(remark,)), replace(run, schedule=schedule)


def _unless_assumed(checked: Checked, run: Run) -> Checked:
    """The kernel is at fault only for what goes wrong whatever is assumed."""
    prepared = checked.prepared
    if made_up := _made_up_indices(prepared):
        rest = tuple(h for h in checked.report.trace.hazards if h.kind not in _MADE_BY_INDICES)
        if not checked.changed(hazards=rest).is_faulty or prepared.call.is_compared:
            asks = f"The kernel takes the values of {made_up} as indices, and nothing says which it may get."
            return checked.excused("It fails on the indices that we made up", asks)
        checked = checked.changed(hazards=rest)
    if guessed := _guessed_layout(prepared, checked.report.kinds):
        asks = Message(
            f"Nothing in the source gives {guessed}. To say, ", give, Option("arg", "VALUE", "NAME"), "."
        )
        return checked.excused("It fails with the values that we assumed", asks)
    if _has_spare_blocks(checked, run):
        asks = Message("Which grid does your launch have? To say, ", give, Option("grid"), ".")
        return checked.excused("Several blocks do the same work in the grid that we assumed", asks)
    common = set(checked.report.kinds)
    completed = prepared.completed
    for rival in () if "host-call" in common else completed.rivals():
        other = _with_variations(run.quick, prepared.varied(rival))
        if other.report.verdict == "incomplete":
            continue
        common &= other.report.kinds | {"wrong-result"}
        if other.is_faulty:
            continue
        if special := rival.trial.proposal.special:
            return checked.excused(f"It works only if {special}", _question(prepared, other.prepared))
        works, fails = _differences(other.prepared, prepared), _differences(prepared, other.prepared)
        return checked.excused(
            f"It works with {works}, but not with {fails}", _question(prepared, other.prepared)
        )
    kept = checked.changed(hazards=tuple(h for h in checked.report.trace.hazards if h.kind in common))
    if kept.is_faulty:
        return kept if kept.report.kinds < checked.report.kinds else checked
    return checked.excused("It fails in other ways with other sizes", _question(prepared, prepared))


def _guessed_layout(prepared: Prepared, kinds: set[str]) -> str:
    """The assumed `constexpr` sizes and strides of a Triton kernel that could cause such findings.

    The search tries no other `constexpr`, and nothing in a run tells a right stride from a wrong one.
    """
    compiled, use, host = prepared.survey.compiled, prepared.survey.usage, prepared.survey.host
    if not compiled.is_specialised:
        return ""
    sizes = [name for name, text in compiled.assumed.items() if text.isdigit() and "oob-global" in kinds]
    open_strides = set().union(*use.pitches.values()) - use.steering - set(host.scalars if host else ())
    strides = [e.name for e in prepared.call.arguments if e.name in open_strides and e.source != "given"]
    names = [*sizes, *(strides if kinds & {"oob-global", "race-global"} else ())]
    return listed(names) if names else ""


def _has_spare_blocks(checked: Checked, run: Run) -> bool:
    """Whether an assumed grid of several dimensions makes blocks repeat each other's work.

    Its shape is then not the kernel's, which may need a square grid, for example.
    """

    def only_repeats(report: CheckReport) -> bool:
        races = [each for each in report.trace.hazards if isinstance(each, Race)]
        between_blocks = any(each.at.block != each.other.block for each in races)
        repeats = between_blocks and all(each.same_value for each in races)
        return repeats and report.kinds <= {"race-global", "oob-global", "wrong-result"}

    call = checked.prepared.call
    if call.sources["grid"] != "assumed" or len(call.grid) == 1 or not only_repeats(checked.report):
        return False
    return only_repeats(run.quick.report(checked.prepared.with_data(Pattern("distinct"))))


def _without_guessed_findings(checked: Checked) -> Checked:
    """Several assumed sizes may not fit each other, and a run that does not finish cannot show if they do."""
    names, trace = list(checked.prepared.completed.assumed_sizes), checked.report.trace
    if len(names) < 2 or not trace.hazards:
        return checked
    why = f"What went wrong until then is not shown, since {listed(names)} were only assumed. To set them, "
    return checked.changed(hazards=()).doubting(Message(why, give, Option("arg", "VALUE", names[0]), "."))


def _made_up_indices(prepared: Prepared) -> str:
    call, survey = prepared.call, prepared.survey
    is_known = call.problem and not (call.reference or call.expect)  # the problem says what the data may be
    trial = prepared.completed.trial
    stays_inside = counts_its_data(trial) and not trial.strays  # values may be equal, so a race is its own
    own_data = survey.options.data_was_given or is_known or stays_inside
    made_up = [
        each.name
        for each in call.inputs
        if each.name in survey.usage.indices
        and (each.start_source == "assumed" or (each.start_source is None and not own_data))
    ]
    return listed(made_up) if made_up else ""


def _at_other_sizes(checked: Checked, run: Run) -> Checked:
    """An assumed launch is a convenient one. So it is also tried with fewer blocks, and at ragged sizes."""
    prepared = checked.prepared
    fewer = fewer_blocks(prepared.short)
    if fewer and (fewer is prepared.short or not run.quick.report(fewer).exit_status):
        checked = checked.changed(
            conditions=tuple(remarks.conditions(prepared, checked.report.trace, any_grid=True))
        )
    written = prepared.survey.replaced_sizes.values()
    if written and not any(size % max(prepared.call.block) for size in written):
        return checked  # the host code's own sizes leave no block partly empty either
    prepared = prepared.short
    uneven = ragged(prepared)
    if not uneven or not (failed := _with_variations(run.quick, uneven)).is_faulty:
        return checked
    how = replace(run, schedule=failed.run.schedule)
    shown = Checked(failed.prepared, how.report(failed.prepared), how)
    if not shown.is_faulty:  # a GPU got away with it
        shown = failed
    names = [
        n for n, size in prepared.completed.assumed_sizes.items() if uneven.completed.sizes.get(n) != size
    ]
    for multiple in sorted({2, 4, 8, 16, WARP, *prepared.call.block, prepared.call.span}):
        if (even := ragged(prepared, multiple)) and multiple > 1 and not run.quick.report(even).exit_status:
            what = "is a multiple" if len(names) == 1 else "are multiples"
            only = "only if" if len(names) == 1 else "if"
            return shown.excused(
                f"It works {only} {listed(names)} {what} of {multiple:,}", _question(uneven, prepared)
            )
    works, fails = _differences(prepared, uneven), _differences(uneven, prepared)
    return shown.excused(f"It works with {works}, but not with {fails}", _question(uneven, prepared))


def _differences(ours: Prepared, theirs: Prepared) -> str:
    """Our sizes, where they are not theirs."""
    sizes, others = ours.completed.sizes, theirs.completed.sizes
    if ours.call.block != theirs.call.block:  # the sizes follow the block
        return f"{show(ours.call.block)} threads per block"
    parts = [f"{name} = {size:,}" for name, size in sizes.items() if others.get(name) != size]
    return listed(parts) if parts else f"n = {show(ours.call.shape)} for {ours.call.data_name}"


def _question(failing: Prepared, passing: Prepared) -> Message:
    if failing.call.block != passing.call.block:
        return Message(
            "How many threads per block does your launch have? To say, ", give, Option("block"), "."
        )
    n = Option("n", show(failing.call.shape))
    if failing.call.arrays[failing.call.data_name].source == "assumed":
        return Message("Which sizes does your launch have? To check those of this run, ", give, n, ".")
    return Message("Which sizes does your launch have? To say, ", give, Option("arg", "VALUE", "NAME"), ".")

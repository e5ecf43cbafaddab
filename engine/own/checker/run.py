"""Runs a prepared kernel with every hazard check on."""

import numbers
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from ...analysis.report import Report
from ...backends import gpu
from ...backends.execute import execute
from ...backends.model.schedule import Schedule
from ...compiler import limits
from ...core.choices import whole
from ...core.errors import InputError, LimitError, addressing
from ...core.trace.data import Shown, Trace
from ...core.wording import Audience, Message, Option, give, worded
from ..infer import remarks
from ..infer.attempts import Outcome
from .prepare import Prepared, prepare, text_of
from .report import CheckReport, Request
from .variations import branches_note, data_is_to_blame, other_cards, other_data

REPEATS = 200


def check(
    source: Any,
    *,
    filename: str = "",
    backend: str = "auto",
    show_pass: int | None = None,
    show_block: int | None = None,
    repeats: int = REPEATS,
    seconds: float = limits.RUN_SECONDS,
    audience: Audience = "python",
    schedule: Schedule | str = "lock-step",
    progress: Callable[..., None] | None = None,
    **settings: Any,
) -> CheckReport:
    """Compile a reduction kernel, run it, and report what is wrong with it.

    `source` is Numba or CUDA C++ text (a whole program will do: its host code is never run), or a
    `@cuda.jit` function. `n` and `block` are required. The other settings are `grid`, `shared_bytes`,
    `dtype`, `op`, `data` (a pattern's name or an array), `seed`, `result`, `kernel`, `args`, `passes`, `per`,
    `epsilon`, `reference` (a function of the inputs), `headers` and `include`; the report's `notes` say what
    was chosen for those left out. On a GPU the kernel runs `repeats` times.
    The shown block is that of the first finding, unless one is chosen.
    """
    with addressing(audience):
        run = Run(backend, show_pass, show_block, repeats, seconds, audience, _schedule(schedule))
        source, settings = text_of(source, settings)
        report = run.thorough(run.prepare(source, filename, settings), progress)
        return replace(report, request=run.request(source, filename, settings))


def _schedule(schedule: Schedule | str) -> Schedule:
    return Schedule(schedule) if isinstance(schedule, str) else schedule


@dataclass(frozen=True)
class Run:
    """How to run a check, as opposed to what."""

    backend: str = "auto"
    show_pass: int | None = None
    show_block: int | None = None
    repeats: int = REPEATS
    seconds: float = limits.RUN_SECONDS
    audience: Audience = "python"
    schedule: Schedule = Schedule()

    def __post_init__(self) -> None:
        whole(self.repeats, "The number of repeats", 1, limits.REPEATS)
        if not isinstance(self.seconds, numbers.Real) or not 0 < self.seconds <= limits.MAX_RUN_SECONDS:
            raise InputError(
                f"The time limit must be above 0, up to {limits.MAX_RUN_SECONDS:g} s, not {self.seconds}."
            )

    def request(self, source: str | bytes, filename: str, settings: dict[str, Any]) -> Request:
        """What a report keeps, so that it can be checked again."""
        own = {"backend": self.backend, "seconds": self.seconds, "audience": self.audience}
        return Request(source, filename, settings | own)

    def prepare(self, source: Any, filename: str, settings: dict[str, Any]) -> Prepared:
        """Compiled as the card that is to run it would."""
        device = gpu.find_device() if self.backend != "model" else None
        if isinstance(device, gpu.Device):
            settings = {"architecture": 10 * device.capability[0] + device.capability[1]} | settings
        return prepare(source, filename=filename, seconds=self.seconds, **settings)

    def thorough(self, prepared: Prepared, progress: Callable[..., None] | None = None) -> CheckReport:
        """Of the run that was asked for, unless a variation of it finds a fault that this one hides."""
        report = self.report(prepared, progress)
        if report.exit_status:
            return report
        doubts = list(report.trace.doubts)
        for build in chain([prepared], other_cards(prepared, self.seconds)):
            for varied in chain([] if build is prepared else [build], other_data(build)):
                try:
                    trace = replace(self, backend="model")._trace(varied, Shown())
                except LimitError:
                    doubts.append(
                        "It is too large for the CPU model to try other data, or other cards' code."
                    )
                    break
                except InputError:  # the user's reference does not take that data
                    continue
                if trace.unfinished:
                    doubts.append(
                        f"A run on other data, or of another card's code, did not finish. {trace.unfinished}"
                    )
                elif (other := Report(trace)).verdict == "faulty" and (
                    varied is build or not data_is_to_blame(varied, other)
                ):
                    return (self if build is prepared else replace(self, backend="model")).report(varied)
                else:
                    doubts += _other_results(varied, trace)
        return replace(report, trace=replace(report.trace, doubts=tuple(dict.fromkeys(doubts))))

    def report(self, prepared: Prepared, progress: Callable[..., None] | None = None) -> CheckReport:
        """Of that one run."""
        chosen, inference = self.show_pass is not None or self.show_block is not None, prepared.inference
        shown = prepared.plan.shown(self.show_pass or 0, self.show_block or 0) if chosen else None
        trace = self._trace(prepared, shown, progress)
        trace = replace(
            trace,
            sources=remarks.sources(inference, prepared.survey.options),
            conditions=tuple(remarks.conditions(inference)),
            doubts=tuple(
                worded(doubt, self.audience) for doubt in (*prepared.doubts, *_other_results(prepared, trace))
            ),
        )
        notes = [
            remarks.whole_program(prepared.survey),
            *prepared.notes,
            branches_note(prepared),
            _shared_note(prepared, trace),
            remarks.unchecked(inference),
        ]
        return CheckReport(trace, tuple(worded(note, self.audience) for note in notes if note))

    def _trace(
        self, prepared: Prepared, shown: Shown | None, progress: Callable[..., None] | None = None
    ) -> Trace:
        return execute(
            prepared.plan,
            backend=self.backend,
            shown=shown,
            schedule=self.schedule,
            repeats=self.repeats,
            thorough=True,
            seconds=self.seconds,
            progress=progress,
        )


def _other_results(prepared: Prepared, trace: Trace) -> Iterator[str]:
    """A result beside the answer was recognised on one input. It has to hold on this one too."""
    setup = prepared.setup
    if not (setup.others and trace.outputs) or setup.passes:
        return
    outcome = Outcome.of(setup, {output.name: output.values for output in trace.outputs})
    for claim in setup.others:
        attempt = outcome.attempt(claim, setup.arrays[claim.answer.buffer].parameter.dtype)
        if attempt and claim.problem and not attempt.comparison.correct:
            yield (
                f"{claim.answer.buffer} seems meant to hold the {claim.framing.describe(claim.problem)}, "
                "but on "
                f"{prepared.plan.settings['data']} data it does not. What should it hold?"
            )


def _shared_note(prepared: Prepared, trace: Trace) -> str:
    if not trace.shared_needed:
        return ""
    needs = f"The kernel needs {trace.shared_needed:,} bytes of dynamic shared memory"
    if prepared.inference.settings["shared bytes"].source != "assumed":
        return f"{needs}; this launch gave it {prepared.setup.geometry.shared_bytes:,}."
    return Message(
        f"{needs}, and got them. To check what your launch gives, ", give, Option("shared_bytes"), "."
    )

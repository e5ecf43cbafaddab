"""From a pasted text to a plan."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from ...compiler import limits
from ...compiler.languages import source_of
from ...compiler.paste.repair import decode
from ...core.data.patterns import Pattern
from ...core.errors import InputError, addressing
from ...core.plan import Plan
from ...core.wording import Audience
from ..infer import remarks
from ..infer.doubts import doubts
from ..infer.infer_setup import Inference, infer_setup
from ..infer.survey import Survey
from ..options import Options
from ..planning.make_plan import make_plan
from ..planning.setup import Role, Setup, Shape
from .compile_paste import in_worker, launch_for, survey_text


@dataclass(frozen=True, eq=False)
class Prepared:
    survey: Survey
    inference: Inference
    setup: Setup
    """The inference's, or that with other data."""
    doubts: tuple[str, ...]
    remark: tuple[str, ...] = ()
    """Why this is not quite the run that was asked for."""

    @classmethod
    def of(cls, survey: Survey, seconds: float = limits.RUN_SECONDS) -> "Prepared":
        inference = infer_setup(survey, seconds)
        return cls(survey, inference, inference.setup, tuple(doubts(inference)))

    def like(self, survey: Survey, seconds: float) -> "Prepared":
        """The same parameters held to the same problem, for other sizes or another build of the kernel."""
        claim, options = self.inference.recognition.claim, survey.options
        if not options.reference:
            per = claim.framing.per if claim.framing.per != "run" else None
            options = replace(options, op=claim.problem.name if claim.problem else "none", per=per)
        other = Prepared.of(replace(survey, options=options, readings=[self.setup.roles]), seconds)
        return replace(other, survey=survey, doubts=self.doubts)

    def resized(self, shape: Shape, data: Pattern, seconds: float) -> "Prepared":
        """A grid that the user gave grows with n. One that was read or assumed is worked out again."""
        given, found, host = self.setup, self.survey, self.inference.host
        grid = found.options.grid
        if grid and shape != given.shape and found.usage.block_axes:
            hosts_own = host and host.grid == grid
            grid = (math.ceil(shape[0] / given.span),) if len(shape) == 1 and not hosts_own else None
        options = replace(found.options, shape=shape, grid=grid, data=data, data_was_given=True)
        return self.like(replace(found, options=options), seconds)

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.setup)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was repaired and inferred."""
        survey = self.survey
        found = (*survey.repairs, remarks.roles_note(self.setup), *survey.compiled.notes)
        return (*self.remark, *found, *remarks.notes(self.inference))


def text_of(source: Any, settings: dict[str, Any]) -> tuple[str | bytes, dict[str, Any]]:
    """`source` is text, a file's bytes, or a `@cuda.jit` function, which then names the kernel."""
    if isinstance(source, str | bytes):
        return source, settings
    text, name = source_of(source)
    return text, settings | {"kernel": settings.get("kernel") or name}


def survey(source: Any, *, filename: str = "", **settings: Any) -> Survey:
    """`settings` are those of `Options.of`."""
    source, settings = text_of(source, settings)
    options = Options.of(**settings)
    sent = decode(source, filename), filename, replace(options, data=Pattern("digits"), reference=None)
    found = in_worker(survey_text, *sent)
    return replace(found, options=options, host_for=partial(in_worker, launch_for, *sent))


def roles_of(source: Any, *, audience: Audience = "python", **settings: Any) -> tuple[Role, ...]:
    """Known even where a check cannot run, so that a page can ask for the values that are missing."""
    with addressing(audience):
        found = survey(source, **settings)
    if len(found.readings) > 1:
        with suppress(InputError):
            return infer_setup(found, limits.RUN_SECONDS).setup.roles
    return found.readings[0]


def prepare(
    source: Any, *, filename: str = "", seconds: float = limits.RUN_SECONDS, **settings: Any
) -> Prepared:
    prepared = Prepared.of(survey(source, filename=filename, **settings), seconds)
    _ = prepared.plan  # so that a plan that cannot be made is refused here
    return prepared

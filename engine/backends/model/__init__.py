"""The CPU model: it executes a plan's PTX on a machine made of NumPy, while the checks watch."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...core.comparison import Comparison, judge
from ...core.plan import Plan
from ...core.problems.reference import Reference, Result
from ...core.trace.answer import Output, WrongValue
from ...core.trace.conditions import NotReset, Padding
from ...core.trace.data import HEAD, MAX_EVENTS, Array, Events, Shown, Totals
from ...core.trace.device import DeviceLog
from ...core.trace.hazards import Hazard
from .checks import Checks
from .checks.hidden_faults import checking_build
from .machine.graph import Forgetful
from .machine.launches import run_launches
from .machine.replay import Replay
from .machine.session import Session
from .machine.stops import OverLimit
from .schedule import Schedule
from .wrong_values import wrong_values

MAX_ELEMENTS = 1 << 22
MAX_THREADS = 1 << 25
"""Over all launches of a plan."""
_EVENTS_IF_ENDLESS = 1 << 14


@dataclass(frozen=True, eq=False)
class ModelRun:
    result: Result
    reference: Reference
    inputs: np.ndarray
    partials: tuple[np.ndarray, ...]
    depth: int
    arrays: tuple[Array, ...]
    events: Events
    hazards: tuple[Hazard, ...]
    shared_needed: int
    unfinished: str
    """Why it stopped early, or could not finish a check."""
    endless: bool
    """Whether that was for running too long."""
    outputs: tuple[Output, ...]
    wrong_values: tuple[WrongValue, ...]
    totals: Totals | None
    order_matters: bool
    not_reset: tuple[NotReset, ...]
    padding: tuple[Padding, ...]


def run(
    plan: Plan,
    shown: Shown,
    schedule: Schedule,
    seconds: float | None = None,
    progress: Callable[[float], None] | None = None,
    log: DeviceLog | None = None,
) -> ModelRun:
    """Run the whole plan; or, given a GPU's `log`, the shown block alone on what it read there."""
    replay = Replay(log, plan.launches[shown.launch].threads) if log else None
    session = Session(plan, shown, schedule, replay, seconds, progress)
    try:
        return _checked(session, seconds)
    finally:
        session.graph.ticks.clear()  # the checks refer back to the session, so it would outlive this call


def _checked(session: Session, seconds: float | None) -> ModelRun:
    plan, replay, checks = session.plan, session.replay, Checks(session)
    unfinished = run_launches(session, checks.watchers)
    result = None if replay or unfinished else plan.result(session.read)
    reference = Reference(None, 0.0) if replay else plan.reference(session.inputs)
    if not unfinished:
        checks.audit(result, reference.expected)
    if not (replay or unfinished) and any(launch.kernel.checking_ptx for launch in plan.launches):
        launches = tuple(replace(each, kernel=checking_build(each.kernel)) for each in plan.launches)
        again = Session(
            replace(plan, launches=launches), Shown(launch=-1), session.schedule, None, seconds, None
        )
        checks.look_for_hidden_faults(again)
    inexact = not (replay or unfinished) and plan.depth is None and result != reference.expected
    depth = session.graph.depth() + 1 if inexact else plan.depth or 0
    comparison = judge(result, reference, plan.dtype, depth) if inexact else Comparison(None)
    if len(comparison.wrong):
        checks.explain(comparison, result, reference, depth)
    by_element = inexact and isinstance(result, tuple) and plan.answer and plan.answer.kind == "vector"
    return ModelRun(
        result,
        reference,
        session.inputs[0].reshape(-1)[:HEAD].copy() if session.inputs else np.zeros(0, plan.dtype),
        tuple(session.partials),
        depth,
        session.events.arrays(),
        session.events.events().head(_EVENTS_IF_ENDLESS if isinstance(unfinished, OverLimit) else MAX_EVENTS),
        checks.hazards(),
        checks.evidence.shared_need.nbytes,
        str(unfinished or checks.evidence.unchecked),
        isinstance(unfinished, OverLimit),
        () if replay or unfinished else plan.outputs(session.read),
        wrong_values(session, comparison.wrong) if by_element else (),
        None if unfinished else checks.counts.totals(session),
        checks.order_matters(),
        () if replay or unfinished else tuple(checks.conditions.not_reset()),
        tuple(checks.conditions.padding.values()),
    )


def answer(plan: Plan, schedule: Schedule | None = None, seconds: float | None = None) -> Result:
    """The result alone, with no events and no checks."""
    session = Session(plan, Shown(launch=-1), schedule or Schedule(), None, seconds, None)
    session.graph, session.hurries = Forgetful(), True
    stop = run_launches(session, lambda batch: ())
    return None if stop else plan.result(session.read)

"""The checks. Each watches the machine run a batch; after the run, the graph says which suspects mattered."""

from ....core.comparison import Comparison
from ....core.problems.reference import Reference, Result
from ....core.ptx.order import can_see_order
from ....core.ptx.parser import parse
from ....core.trace.hazards import Hazard, Race, RepeatedInput, StrayConstant, WrongAnswerStored
from ..lost_work import lost_work
from ..lost_work.subject import subject_of
from ..machine.batch import Batch
from ..machine.session import Session
from ..machine.watcher import Watcher
from ..wrong_line import wrong_line
from .bounds import BoundsCheck
from .comparisons import Comparisons
from .conditions import ConditionCheck, Conditions
from .contributions import contributions
from .convergence import ConvergenceCheck
from .counting import Counter, Counts
from .evidence import Evidence
from .flags import Flags
from .hidden_faults import hidden_faults
from .lost_digits import DigitsCheck, lost_digits
from .number_range import RangeCheck
from .overlap import OverlapCheck
from .races import LaunchHistory, RaceCheck
from .suspects import GarbageCheck, used_suspects
from .ties import lost_tie
from .timelines import with_timelines


class Checks:
    def __init__(self, session: Session) -> None:
        self.session, self.evidence = session, Evidence(session.plan, session.graph)
        self.counts, self.conditions = Counts(), Conditions(session)
        self._history: LaunchHistory | None = None

    def watchers(self, batch: Batch) -> list[Watcher]:
        of_answer = (Comparisons(batch, self.evidence), DigitsCheck(batch, self.evidence))
        of_run = (ConditionCheck(batch, self.conditions), Counter(batch, self.counts))
        return [*self.hazard_watchers(batch), *of_answer, *of_run]

    def hazard_watchers(self, batch: Batch) -> list[Watcher]:
        """The checks that need no graph of all values: one that follows the suspects is enough."""
        # The end of a launch orders everything.
        if self._history is None or self._history.launch != batch.place.launch:
            self._history = LaunchHistory(batch.place.launch, Flags(batch.launch.blocks, batch.threads))
        simple = (BoundsCheck, ConvergenceCheck, GarbageCheck, OverlapCheck, RangeCheck)
        return [RaceCheck(batch, self.evidence, self._history), *(c(batch, self.evidence) for c in simple)]

    def audit(self, result: Result, expected: Result) -> None:
        """Once the run has reached its end, decide which suspects were used and which inputs were lost."""
        session, found = self.session, list(used_suspects(self.session, self.evidence))
        if session.plan.problem and session.plan.answer and not session.replay:
            found += contributions(session, self.evidence, result, expected)
        for hazard in found:
            self.evidence.add(hazard)
        plan = session.plan
        if plan.audit_lost_work and not (plan.problem or session.replay or self._has_a_cause()):
            for hazard in lost_work(subject_of(plan)).hazards:
                self.evidence.add(hazard)

    def explain(self, comparison: Comparison, result: Result, reference: Reference, depth: int) -> None:
        """Look for a lost tie or lost digits that would explain a wrong answer; else for the line to
        blame."""
        session, problem, expected = self.session, self.session.plan.problem, reference.expected
        if problem and problem.gives_index:
            found = lost_tie(session, self.evidence, int(comparison.wrong[0]), result, expected)
        else:
            found = lost_digits(session, self.evidence, comparison, expected, depth)
        for hazard in found:
            self.evidence.add(hazard)
        if not (comparison.precision_lost or self._has_a_cause()):
            for hazard in wrong_line(session.plan, int(comparison.wrong[0]), reference, depth):
                self.evidence.add(hazard)

    def _has_a_cause(self) -> bool:
        """Whether some hazard would explain a wrong result."""
        return any(not _is_harmless_alone(hazard) for hazard in self.evidence.hazards())

    def look_for_hidden_faults(self, session: Session) -> None:
        """`session` is this run over again, with the kernels' checking builds."""
        faults, unchecked = hidden_faults(session, self.evidence.hazards())
        self.evidence.unchecked = self.evidence.unchecked or unchecked
        for hazard in faults:
            self.evidence.add(hazard)

    def order_matters(self) -> bool:
        """Whether another schedule could give another answer or other findings."""
        kernels = {launch.kernel for launch in self.session.plan.launches}
        races = any(isinstance(hazard, Race) for hazard in self.evidence.hazards())
        return races or any(can_see_order(parse(kernel.ptx, kernel.entry)) for kernel in kernels)

    def hazards(self) -> tuple[Hazard, ...]:
        return tuple(with_timelines(self.session.graph, self.evidence.hazards()))


def _is_harmless_alone(hazard: Hazard) -> bool:
    """Whether it may well be in a kernel that goes wrong somewhere else."""
    if isinstance(hazard, StrayConstant):
        return hazard.latent
    return hazard.scaled if isinstance(hazard, RepeatedInput) else isinstance(hazard, WrongAnswerStored)

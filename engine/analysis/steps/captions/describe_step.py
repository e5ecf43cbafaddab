"""A drafted step, played and put into words and numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....core.geometry import WARP
from ....core.ptx.dialects import DIALECTS
from ....core.trace.data import CONSTANT, Kind, Trace
from ...costs.memory import divergent_warps
from ...operations import CHOOSING, Operation, Operations, joined
from ...story import Action, Step
from ..apply_writes import Board, Played
from ..formulas import Applied, Formula, template
from ..operands import arithmetic_of
from ..step_costs import StepCosts
from ..step_writes import Draft, Write
from ..strides import of_trees
from .names import action_of, name_of, stages_of
from .observed import Observed
from .patterns import factors_of
from .sentences import Captioner

_OF_GARBAGE = ("uninit-read", "oob-shared", "oob-global", "bad-shuffle")


class StepDescriber:
    def __init__(self, trace: Trace, board: Board, operations: Operations, costs: StepCosts) -> None:
        shown = trace.passes[trace.shown.launch]
        self.events, self.board, self.threads, self.operations = (
            trace.events,
            board,
            shown.threads,
            operations,
        )
        self.costs = costs
        self.captioner = Captioner(shown.threads, shown.blocks, board.strips, board.provenance)
        self.hides_threads = DIALECTS[trace.language].hides_threads
        self.uses_garbage = any(hazard.kind in _OF_GARBAGE for hazard in trace.hazards)
        self.scans = trace.op in ("scan", "exclusive-scan")
        self.usual: Operation = "min" if trace.op in ("min", "argmin") else "max" if trace.op else "keep"
        remaining = set(trace.events.site[trace.events.kind != Kind.BARRIER].tolist())
        self.folded_away = {operation for (site, _), operation in operations.items() if site not in remaining}

    def steps(self, drafts: list[Draft]) -> list[Step]:
        observed = list(_agreed([self._observe(draft, index) for index, draft in enumerate(drafts)]))
        strides = of_trees(drafts, [seen.stride for seen in observed])
        firsts = {seen.draft.kind: seen for seen in reversed(observed)}
        steps = [
            self._step(
                seen if stride == seen.stride else replace(seen, stride=stride),
                seen is firsts[seen.draft.kind],
            )
            for seen, stride in zip(observed, strides, strict=True)
        ]
        return self._with_reason_for_sharing(steps, observed) if self.hides_threads else steps

    def _with_reason_for_sharing(self, steps: list[Step], observed: list[Observed]) -> list[Step]:
        """Nothing in a Triton kernel asks for shared memory, so its use after a shuffle is explained."""
        for index, seen in enumerate(observed):
            has_shuffled = "shuffle" in (step.kind for step in steps[max(index - 1, 0) : index + 1])
            if self.threads > WARP and has_shuffled and self.captioner.writes_shared(seen):
                why = (
                    "A shuffle cannot leave its warp, so Triton uses shared memory between the program's "
                    f"{self.threads // WARP} warps (num_warps)."
                )
                steps[index] = replace(steps[index], caption=f"{steps[index].caption} {why}")
                break
        return steps

    def _step(self, seen: Observed, first_of_kind: bool) -> Step:
        draft, unexplained = seen.draft, seen.unexplained
        if self.hides_threads and self.captioner.writes_shared(seen):  # the lanes of a warp repeat one write
            seen = replace(seen, played=replace(seen.played, lost=0, unsure=False))
        played, formulas = seen.played, seen.arithmetic.formulas if seen.arithmetic else {}
        if seen.choosers and seen.increment:
            formulas = self._counted(seen, seen.increment)
            unexplained = unexplained - formulas.keys()
        active = np.array(sorted({write.thread for write in draft.writes}))
        cost, conflicted, clash, events = self.costs.of(draft)
        together = [[write.target for write in own] for own in seen.members if own[1:]]
        action = action_of(seen)
        return Step(
            kind=draft.kind,
            action=action,
            stages=stages_of(seen) if action is Action.COMPUTE else (),
            name=name_of(seen, action),
            stride=seen.stride,
            line=draft.line,
            caption=self.captioner.caption(seen, cost.ways, clash, first_of_kind),
            operation=seen.operation,
            moves=played.moves,
            odd_reads=tuple(odd for _, odd in played.odd_reads),
            partial=np.array(sorted((played.partial | unexplained) - {-1}), int),
            cells=played.cells,
            live=np.zeros(0, bool),
            active=active,
            barrier="block" if draft.barriers else "warp" if draft.warp_barrier else None,
            divergent_warps=divergent_warps(active, self.threads),
            bank_conflict_ways=cost.ways,
            conflicted=conflicted,
            named_bank=clash.bank if clash else None,
            shared_replays=cost.replays,
            sectors=cost.sectors,
            barriers=draft.barriers,
            events=events,
            together=np.array(together) if together and not seen.swaps else np.zeros((0, 0), int),
            formulas=_templates(formulas, seen.operation),
            broadcast=seen.broadcast,
            factors=seen.factors,
        )

    def _observe(self, draft: Draft, index: int) -> Observed:
        board, events, before, writes = self.board, self.events, self.board.cells, draft.writes
        played, useful = board.play(draft, index), board.provenance.useful
        firsts = [r.rows[0] for r in draft.rounds if r.kind in (Kind.COMBINE, Kind.ATOMIC) and r.rows]
        stages = [*dict.fromkeys(self.operations[int(events.site[r]), int(events.part[r])] for r in firsts)]
        worked = draft.group and arithmetic_of(draft, played, board, self.usual)
        self.usual = (worked and worked.leads) or self.usual
        operation, unexplained = (
            (worked.operation, set()) if worked else self._operation(draft, played, stages)
        )
        working = _working(draft)
        idle = (
            set() if len(working) == len(writes) else {w.event for w in writes} - {w.event for w in working}
        )
        example = min(
            played.kept,
            key=lambda w: (not w.sources, w.event in idle, w.event >= 0 and not useful[w.event], w.thread),
        )
        broadcast = _broadcast(draft)
        increments = events.constant[[write.event for write in writes if draft.kind == "atomic"]]
        adds_one_number = operation == "add" and len(increments) and not np.ptp(increments)
        return Observed(
            draft=draft,
            before=before,
            played=played,
            operation=operation,
            arithmetic=worked or None,
            stages=stages,
            stride=self._stride(draft, working),
            working=working,
            example=example,
            unexplained=unexplained,
            spoilt=self._spoilt(played) if self.uses_garbage else -1,
            broadcast=broadcast,
            carries=self.scans and operation == "add" and broadcast >= 0 and bool(draft.group),
            clears=all(map(self._clears, writes)),
            increment=float(increments[0]) if adds_one_number else None,
            factors=factors_of(draft, played, board) if operation == "multiply-add" else (),
            gathers=bool(draft.group) and any(map(self._gathers, writes)),
        )

    def _gathers(self, write: Write) -> bool:
        strips = [self.board.strips[slot] for slot in set(write.sources) if slot >= 0]
        return bool(write.undrawn) or len(set(strips)) < len(strips)

    def _spoilt(self, played: Played) -> int:
        moves, numbers = played.moves, self.board.provenance.numbers
        for row in np.flatnonzero(moves.useful & moves.kept & (moves.target >= 0)).tolist():
            read = [numbers[value] for value in (moves.left_value[row], moves.right_value[row]) if value >= 0]
            if None in read and numbers[played.cells[moves.target[row]]] is not None:
                return int(moves.target[row])
        return -1

    def _clears(self, write: Write) -> bool:
        events, row = self.events, write.event
        stores = row >= 0 and self.board.kind[row] == Kind.STORE and self.board.layout.role[row] == "work"
        return stores and events.left[row] == CONSTANT and not events.bits[row]

    def _counted(self, seen: Observed, increment: float) -> dict[int, Formula]:
        """For each bin that holds what it did, plus the step's own increments."""
        numbers, found = self.board.provenance.numbers, dict[int, Formula]()
        for target, times in Counter(write.target for write in seen.draft.writes).items():
            old, new = (
                numbers[c[target]] if c[target] >= 0 else None for c in (seen.before, seen.played.cells)
            )
            if target >= 0 and old is not None and old + times * increment == new:
                found[target] = Applied("add", (0, times * increment))
        return found

    def _operation(self, draft: Draft, played: Played, stages: list[Operation]) -> tuple[Operation, set[int]]:
        operation = joined({*stages, *(self.folded_away if played.partial and draft.kind == "load" else ())})
        if draft.kind == "atomic":
            swaps: tuple[Operation, ...] = ("max", "min", "add") if operation == "other" else (operation,)
            unexplained = min((self.board.unexplained(draft, played, each) for each in swaps), key=len)
            # A folded loop of compare-and-swaps brings its arithmetic along, which may have one operand.
            undrawn = (write for write in played.kept if min(write.sources[1:], default=-1) < 0)
            return operation, unexplained | {write.target for write in undrawn}
        alone = all(len(write.reads) + write.undrawn < 2 for write in draft.writes)
        converts = any(round_.kind == Kind.CONVERT for round_ in draft.rounds)
        moving: list[Operation] = ["copy", "convert"] if converts else ["copy"]
        choices: list[Operation] = [each for each in stages if each != "keep"] if operation == "keep" else []
        candidates = moving if alone else [*choices, operation]
        return next(
            (each for each in candidates if not self.board.unexplained(draft, played, each)), "other"
        ), set()

    def _stride(self, draft: Draft, working: list[Write]) -> int | None:
        distances: set[int | None] = {write.distance for write in draft.writes if write.distance}
        if draft.kind == "combine" and not draft.group:
            # A lane that reads itself spoils no shuffle, but a stray operand here does.
            useful = self.board.provenance.useful
            telling = [write for write in working if write.event < 0 or useful[write.event]] or working
            distances |= {write.distance for write in telling}
        return (
            distances.pop() or None if len(distances) == 1 and draft.kind in ("combine", "shuffle") else None
        )


def _agreed(steps: list[Observed]) -> Iterator[Observed]:
    """The turns of a line choose in one way. The few numbers of a tree's last levels may fit others too."""
    fitting: dict[int, set[Operation]] = defaultdict(lambda: set(CHOOSING))
    for seen in steps:
        if seen.arithmetic and seen.arithmetic.choices is not None:
            fitting[seen.draft.line].intersection_update(seen.arithmetic.choices)
    for seen in steps:
        if seen.arithmetic and seen.arithmetic.choices:
            choices = [each for each in seen.arithmetic.choices if each in fitting[seen.draft.line]]
            seen = replace(seen, arithmetic=replace(seen.arithmetic, choices=choices))
        yield seen


def _working(draft: Draft) -> list[Write]:
    if draft.kind == "load":  # a thread that only pads does not copy
        return [write for write in draft.writes if write.reads or write.undrawn] or draft.writes
    if draft.group or draft.kind not in ("combine", "shuffle"):
        return draft.writes
    pairs = (w for w in draft.writes if w.reads[1:] and not (CONSTANT in w.reads and min(w.sources) < 0))
    return list(pairs) or draft.writes


def _broadcast(draft: Draft) -> int:
    if draft.kind == "atomic" or draft.writes[0].thread == draft.writes[-1].thread:
        return -1
    common = set(draft.writes[0].sources) - {-1}
    for write in draft.writes:
        if not (common := common.intersection(write.sources)):
            break
    return common.pop() if len(common) == 1 else -1


def _templates(formulas: dict[int, Formula], operation: Operation) -> dict[int, str]:
    """The text of each formula that says more than the operation. Most slots share the very same one."""
    distinct = {id(formula): formula for formula in formulas.values()}
    texts = {key: template(formula) for key, formula in distinct.items() if _says_more(formula, operation)}
    return {slot: texts[id(formula)] for slot, formula in formulas.items() if id(formula) in texts}


def _says_more(formula: Formula, operation: Operation) -> bool:
    if not isinstance(formula, Applied):
        return False
    of_cells = all(isinstance(each, int) for each in formula.operands) and len({*formula.operands}) == 2
    return not (of_cells and formula.operation == operation and operation in ("add", "multiply", *CHOOSING))

"""Whether every input reached the answer exactly once, and what else did."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....core.number_types import TYPES, NumberType, number_type
from ....core.problems import Problem
from ....core.problems.reference import Number, Result
from ....core.ptx.parser import parse
from ....core.trace.hazards import Access, AnswerNeverStored, Hazard, StrayConstant, WrongAnswerStored
from ..machine.graph import Constant, Graph
from ..machine.memory import Region
from ..machine.session import Session
from .comparisons import contenders, origins
from .evidence import Evidence
from .input_trail import last_access, one_dropped, one_repeated
from .suspects import answer_tags

_NEARLY = 0.97
"""Of the digits of a type's extreme: -1e38 will do for float32's lowest, and -1e35 will not."""


def _champions(session: Session) -> np.ndarray:
    """The leaves of the inputs that an answer of indices names."""
    plan = session.plan
    assert plan.answer is not None
    cells = [session.read(place) for place in plan.answer.places]
    indices = np.nan_to_num(np.concatenate(cells)).astype(np.int64)
    indices = plan.framing.position(np.arange(len(indices)), indices)
    values = plan.inputs[0]
    return session.buffers[values.name].first_leaf + indices[(indices >= 0) & (indices < values.size)]


def _unrivalled(session: Session, evidence: Evidence) -> Iterator[Hazard]:
    """For an argmax or an argmin that is right: inputs that the winner was never held against."""
    if session.plan.framing.per == "run" or evidence.does_to_data("xor", "not", "neg", "sub"):
        return  # its indices may count from elsewhere, or its keys be in another order than the values
    graph, values = session.graph, session.plan.inputs[0]
    region, origin = session.buffers[values.name], origins(graph)
    covered = contenders(evidence, np.flatnonzero(graph.descendants(_champions(session))), origin)
    yield from _uncovered(session, evidence, region, covered, origin)


def _uncovered(
    session: Session, evidence: Evidence, region: Region, reaches: np.ndarray, origin: np.ndarray | None
) -> Iterator[Hazard]:
    own = slice(region.first_leaf, region.first_leaf + session.plan.buffer(region.name).size)
    dropped = ~reaches[own]
    if dropped.any() and evidence.excused:
        dropped &= session.graph.weights(evidence.excused, signed=False)[own] == 0
    if dropped.any():
        yield one_dropped(session, evidence, region, dropped, origin)


def contributions(session: Session, evidence: Evidence, result: Result, expected: Result) -> Iterator[Hazard]:
    graph, plan, tags = session.graph, session.plan, answer_tags(session)
    assert plan.problem is not None
    picks, data = plan.problem.picks, number_type(plan.dtype)
    weight = graph.weights([tags], signed=not picks)
    # Where values are scaled, as in a running mean, counting their paths says only that they arrive.
    scaled = not picks and plan.problem.inputs == 1 and evidence.does_to_data("mul", "div", "fma")
    origin = origins(graph) if picks and (evidence.beaten or evidence.lost_to_nan) else None
    if origin is not None:
        reaches = contenders(evidence, tags, origin)
    else:
        reaches = (graph.weights([tags], signed=False) if scaled else weight) != 0
    for buffer in plan.inputs[: plan.problem.inputs if plan.problem.operator else 0]:
        region = session.buffers[buffer.name]
        yield from _uncovered(session, evidence, region, reaches, origin)
        repeated = weight[region.first_leaf : region.first_leaf + buffer.size] > 1
        if repeated.any() and not picks:
            yield replace(
                one_repeated(graph, region, int(repeated.argmax()), int(repeated.sum()), weight),
                scaled=scaled,
            )
    if plan.problem.gives_index and result == expected:
        yield from _unrivalled(session, evidence)
    written = tags[tags >= graph.ticks[0].base] if graph.ticks else tags[:0]
    end = graph.access(int(written[0])) if len(written) else _unused_store(session) or last_access(session)
    if result != expected:
        yield (WrongAnswerStored if len(written) else AnswerNeverStored)(at=end, time=len(graph.ticks))
    # A kernel that flips bits to order its floats as integers has an identity of its own, and so has one
    # that takes absolute values.
    judges_padding = picks and not evidence.does_to_data("xor", "not", "abs")
    for constant, tag in graph.constants.items():
        if not reaches[tag]:
            continue
        value = (
            (data if constant.size == data.size else data.at_size(constant.size))
            .from_bits(constant.bits)
            .item()
        )
        shows = _explains(plan.problem, value, float(weight[tag]), result, expected)
        if shows or (
            judges_padding and not constant.given and not _is_identity(constant, data, picks == "larger")
        ):
            at = _first_use(graph, tag, weight) or end
            at = at if at.line == constant.line else replace(at, line=constant.line, called_from=())
            yield StrayConstant(at=at, value=value, times=max(int(weight[tag]), 1), latent=not shows)


def _unused_store(session: Session) -> Access | None:
    """The last write to global memory that no thread came to."""
    launch, ran = len(session.plan.launches) - 1, {tick.instruction.site for tick in session.graph.ticks}
    kernel = session.plan.launches[launch].kernel
    program = parse(kernel.ptx, kernel.entry)
    for each in (program.instructions[site] for site in reversed(program.entry.sites) if site not in ran):
        if each.opcode in ("st", "atom", "red") and each.space == "global" and each.line:
            return Access(launch, 0, 0, each.line, each.site)
    return None


def _explains(problem: Problem, constant: Number, times: float, result: Result, expected: Result) -> bool:
    """Whether a wrong max or min is this constant, or the answer is off by exactly what the constant adds."""
    if result is None or expected is None:
        return False
    found, wanted = (
        np.array(getattr(each, "array", each), np.float64, ndmin=1) for each in (result, expected)
    )
    if found.shape != wanted.shape:
        return False
    if problem.picks:
        return bool(((found == constant) & (wanted != constant)).any())
    with np.errstate(all="ignore"):
        return constant != 0 and bool(np.isclose((found - wanted).sum(), times * constant, rtol=1e-2, atol=0))


def _is_identity(constant: Constant, data: NumberType, larger: bool) -> bool:
    """PTX keeps a constant's bits and not its type, so any reading of them will do."""
    bound = -((-data.lowest) ** _NEARLY) if larger else data.highest**_NEARLY
    for held in (
        each for each in TYPES if each.size == constant.size and (each.kind != "unsigned" or each is data)
    ):
        value = held.from_bits(constant.bits).item()
        if (value != value and held is data) or (value <= bound if larger else value >= bound):
            return True
    return False


def _first_use(graph: Graph, tag: int, weight: np.ndarray) -> Access | None:
    for tick in graph.ticks:
        uses = tick.takes(tag) & (weight[tick.nodes] != 0)
        if uses.any():
            return tick.access(int(uses.argmax()))
    return None

"""What the first wrong values of an answer are made of."""

import numpy as np

from ...core.trace.answer import Span, WrongValue
from .checks.suspects import answer_tags
from .machine.graph import FIRST_LEAF
from .machine.session import Session

_VALUES = 3
_SPANS = 4


def wrong_values(session: Session, wrong: np.ndarray) -> tuple[WrongValue, ...]:
    """`wrong` holds indices into the answer."""
    tags = answer_tags(session)
    return tuple(
        _follow(session, index, int(tags[index])) for index in wrong[:_VALUES].tolist() if index < len(tags)
    )


def _follow(session: Session, index: int, tag: int) -> WrongValue:
    graph, plan = session.graph, session.plan
    if not graph.ticks or tag < max(graph.ticks[0].base, FIRST_LEAF):
        return WrongValue(index, 0)
    line, values = graph.access(tag).line, plan.inputs[0]
    should = plan.framing.made_of(plan.problem, index, values.size) if plan.problem else None
    if not plan.problem or should is None:
        return WrongValue(index, line)
    first = session.buffers[values.name].first_leaf
    made_of = np.flatnonzero(graph.weights([np.array([tag])], signed=False)[first : first + values.size])
    # A max may well be made of its winner alone.
    if np.isin(made_of, should).all() and (plan.problem.picks or len(made_of) == len(should)):
        return WrongValue(index, line)
    right = (should[0], should[-1], should.step) if should else None
    return WrongValue(index, line, _spans(made_of), len(made_of), right)


def _spans(indices: np.ndarray) -> tuple[Span, ...]:
    spans: list[Span] = []
    while len(indices) and len(spans) < _SPANS:
        gaps = np.diff(indices)
        length = 1 + int(np.append(gaps != gaps[0], True).argmax()) if len(gaps) else 1
        length = 1 if length == 2 and gaps[0] > 1 else length
        spans.append((int(indices[0]), int(indices[length - 1]), int(gaps[0]) if length > 1 else 1))
        indices = indices[length:]
    return tuple(spans)

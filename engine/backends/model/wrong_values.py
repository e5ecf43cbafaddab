"""What the first wrong values of an answer are made of."""

import numpy as np

from ...core.trace.answer import WrongValue, spans_of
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
    return WrongValue(index, line, spans_of(made_of, _SPANS), len(made_of), right)

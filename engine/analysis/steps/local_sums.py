"""Sums that each thread makes on its own, such as a row times a column. Each is one step, however long."""

import numpy as np

from ...core.trace.data import Kind
from ..membership import among
from .flow import Flow
from .stretches import RoundGroup, Stretch, stretch_of_rounds

_FEWEST_TERMS = 3
"""Two cells that are added are a level of a tree."""


def around_products(flow: Flow, stretch: Stretch) -> list[Stretch | RoundGroup]:
    """The stretch, cut into what comes before its sum of products, that sum, and what comes after."""
    own = _sum_of_products(flow, stretch)
    if not own:
        return [stretch]
    fed = {each for index in own for each in flow.feeders(index)}
    last_load = max(each for each in fed if flow.rounds[each].kind == Kind.LOAD)
    later: set[int] = set()
    for index in (each for each in stretch.rounds if each not in own):
        if index > last_load or any(each in own or each in later for each in flow.feeders(index)):
            later.add(index)
    if not later.isdisjoint(fed):
        return [stretch]
    earlier = [index for index in stretch.rounds if index not in own and index not in later]
    parts = stretch_of_rounds(flow, earlier), RoundGroup(sorted(own)), stretch_of_rounds(flow, sorted(later))
    return [part for part in parts if part.rounds]


def _sum_of_products(flow: Flow, stretch: Stretch) -> set[int]:
    """Its rounds. There are none where it is all that is done with some inputs: a load step shows that."""
    products = {index for index in stretch.of_kind(flow, Kind.COMBINE) if _multiplies_cells(flow, index)}
    if len(products) < 2:
        return set()
    sums: set[int] = set()
    for index in _additions(flow, stretch):
        feeders = flow.feeders(index)
        if not products.isdisjoint(feeders) or (len(feeders) > 1 and sums.issuperset(feeders)):
            sums.add(index)
    products.intersection_update(each for index in sums for each in flow.feeders(index))
    stores = [each for each in stretch.of_kind(flow, Kind.STORE) if not sums.isdisjoint(flow.feeders(each))]
    in_memory = len({flow.layout.slot[flow.rows[index][0]] for index in stores}) < len(stores)
    from_tiles = any((flow.layout.role[flow.operands(index)] == "work").any() for index in products)
    own = products | sums
    chained = in_memory or any(len(own.intersection(flow.feeders(index))) > 1 for index in sums)
    does_more = len(own) < len(stretch.of_kind(flow, Kind.COMBINE))
    if not chained or not (from_tiles or in_memory or does_more):
        return set()
    return own | set(stores if in_memory else ())


def _additions(flow: Flow, stretch: Stretch) -> list[int]:
    return [i for i in stretch.of_kind(flow, Kind.COMBINE) if flow.operation(flow.rows[i][0]) == "add"]


def _multiplies_cells(flow: Flow, index: int) -> bool:
    first = flow.rows[index][0]
    left, right = flow.left[first], flow.right[first]
    if flow.operation(first) != "multiply" or min(left, right) < 0 or left == right:
        return False
    return flow.events.kind[left] == flow.events.kind[right] == Kind.LOAD


def window_sum(flow: Flow, stretch: Stretch) -> list[RoundGroup]:
    """One group, if several threads each add up cells of an array that the stretch leaves as it is."""
    additions = _additions(flow, stretch)
    if len(additions) < 2 or len(additions) < len(stretch.of_kind(flow, Kind.COMBINE)):
        return []
    terms = sorted({each for index in additions for each in flow.feeders(index)} - set(additions))
    loads = np.array([flow.rows[each][0] for each in terms if flow.rounds[each].kind == Kind.LOAD], int)
    stores = [flow.rows[each][0] for each in stretch.of_kind(flow, Kind.STORE)]
    alone = all(flow.rounds[each].kind != Kind.SHUFFLE for each in terms)
    of_cells = len(loads) >= _FEWEST_TERMS and (flow.layout.role[loads] == "work").all()
    unchanged = not among(flow.events.array[stores], flow.events.array[loads]).any()
    by_several = min(len(flow.rows[index]) for index in additions) > 1
    return [RoundGroup(stretch.working)] if alone and of_cells and unchanged and by_several else []

"""Which problems a kernel's name claims that it solves."""

import re

from ...core.problems import problems
from ...core.problems.problem import Problem
from .recognise import Recognition

_NEUTRAL = re.compile(
    r"\d+|[a-z]|kernels?|kern|ker|gpu|cuda|cu|device|dev|global|numba|triton|my|the|of|per|each|and|with|by"
    r"|do|run|find|get|compute|calc|calculate|forward|fwd|op|impl|reduce|reduction|parallel|naive|simple|basic"
    r"|baseline|fast|faster|opt|optimi[sz]ed|improved|efficient|online|safe|stable|tiled?|tiling|shared|smem"
    r"|sh|mem|memory|coalesced|coalescing|coarsened|unrolled|vectori[sz]ed|atomics?|shuffle|shfl|tree"
    r"|interleaved|sequential|private|privati[sz]ed|grid|stride|blocks?|warps?|threads?|rows?|rowwise|cols?"
    r"|columns?|wise|array|arr|vector|vec|matrix|mat|values?|data|int|float|double|half|fp|bf"
)
"""Words that say how a kernel works or what it works on, and nothing about what it computes."""
_LONGEST = 3
"""The most words that one name of a problem is written as: log_sum_exp."""


def claimed_by(name: str) -> list[Problem]:
    """`row_max_v2` claims the max. `abs_sum` claims nothing, since `abs` may change what is meant."""
    vocabulary = {word for each in problems().values() for word in each.called.split()}
    words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.rpartition(":")[2]).lower())
    said = set()
    while words:
        joined = (count for count in range(_LONGEST, 0, -1) if "".join(words[:count]) in vocabulary)
        count = next(joined, 1)
        if (word := "".join(words[:count])) in vocabulary or not _NEUTRAL.fullmatch(word):
            said.add(word)
        words = words[count:]
    return [
        problem
        for problem in problems().values()
        if said & set(problem.called.split())
        and said <= {*problem.called.split(), *problem.may_be_called.split()}
    ]


def is_misnamed(name: str, found: Recognition) -> bool:
    """Whether the name claims a problem, and none of the kernel's results is that or may be called that."""
    claimed = claimed_by(name)
    words = {word for each in claimed for word in each.called.split()}
    solved = [claim.problem for claim in (found.claim, *found.others) if claim.problem]
    return bool(claimed) and not any(
        each.name in {problem.name for problem in claimed} or words & set(each.may_be_called.split())
        for each in solved
    )

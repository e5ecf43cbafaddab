"""More values than one block can hold."""

from functools import partial

from ....explore import run
from ...lessons import lesson
from ...lessons.guesses import LEFTOVERS, OUT_OF_BOUNDS, RIGHT, TOO_LARGE, TOO_SMALL, UNDEFINED
from ..measures import gave, should_give
from ..quiz import Quiz, among, guessed
from ..record import Evidence, Stop

FAULT_AND_FIX = ("The fault", "The fix")


def fault_and_fix(name: str, **settings: int | str) -> tuple[partial, partial]:
    """The clinic's two runs of a lesson. The tour draws no histogram, so one launch of each will do."""
    each = partial(lesson, name, repeats=1, **settings)  # type: ignore[arg-type]
    return each, partial(each, fixed=True)


def _many_blocks(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    passes = report.trace.passes
    counts = " → ".join(str(count) for count in (report.trace.n, *(each.outputs for each in passes)))
    because = (
        f"Each launch leaves one value per block: {counts}. That makes {len(passes)} launches. A launch "
        "begins only when the one before has ended, so it acts as a barrier for all the blocks."
    )
    return among(len(passes), (2, 4, 13), because)


MANY_BLOCKS = Stop(
    name="many-blocks",
    title="Many blocks",
    minutes=5,
    core=True,
    idea=(
        "A block has at most 1,024 threads, so a long array needs a **grid** of many blocks. Each block has "
        "its own shared memory, and cannot wait for the others. So each block sums its part and writes one "
        "**partial** sum. The CPU then **launches** (starts) the same kernel again on those sums, until one "
        "value is left."
    ),
    question="There are 100 values, and a block has 8 threads. How many launches does the sum take?",
    runs=(partial(run, "sequential", n=100, block=8, show_block=12),),
    quiz=_many_blocks,
    watch="This is the last block of the first launch. It has too few values, so it pads its cells with 0.",
    takeaway="Blocks cannot wait for each other. To combine their results, launch again.",
    panels=("overview",),
    titles=("A tree of trees",),
)


def _ragged_tail(evidence: Evidence) -> Quiz:
    fault, _ = evidence.reports
    luck = "The leftovers happened to be 0 this time, so a test would have passed. " if fault.correct else ""
    because = (
        f"It gave {gave(fault)}, and the sum is {should_give(fault)}. {luck}Shared memory does not start at "
        f"zero: the {fault.story.threads - fault.trace.n} spare cells hold whatever the last kernel left "
        "there, and the tree adds them all."
    )
    return guessed(fault, (RIGHT, TOO_SMALL, OUT_OF_BOUNDS, LEFTOVERS), because)


RAGGED_TAIL = Stop(
    name="ragged-tail",
    title="A block that is not full",
    minutes=4,
    core=True,
    idea=(
        "Real arrays seldom fill their last block. A thread with no value must not read past the end of the "
        "input, and this kernel takes care that it does not: the load is inside an `if`."
    ),
    question="There are 11 values, and the block has 16 threads. What happens?",
    runs=fault_and_fix("unwritten-tail", n=11, block=16),
    quiz=_ragged_tail,
    watch="Follow the cells at the right-hand end, where there was no value to load.",
    takeaway="Every thread must write its cell. For a sum, a thread with no input writes 0.",
    panels=("findings",),
    titles=FAULT_AND_FIX,
)


def _blocks_race(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    because = (
        f"It gave {gave(report)}, and the sum is {should_give(report)}. A barrier only makes the threads of "
        "one block wait. Two blocks can read `v[0]` before either has written it, and then a whole block's "
        "sum is lost. Another order of blocks can give another answer."
    )
    return guessed(report, (RIGHT, TOO_SMALL, TOO_LARGE, UNDEFINED), because)


BLOCKS_RACE = Stop(
    name="blocks-race",
    title="Can we skip the second launch?",
    minutes=5,
    idea=(
        "A second launch seems a waste. In this kernel each block sums its own slice of `v` in place, with "
        "a barrier after every round. Then thread 0 of each later block adds its block's sum to `v[0]`."
    ),
    question="Three blocks of 256 threads sum 768 ones. What is in `v[0]` at the end?",
    runs=(partial(lesson, "cross-block-race", repeats=1, show_block=1),),
    quiz=_blocks_race,
    watch=(
        "This is block 1. Its tree is correct. The problem is its last step, where block 2 writes the same "
        "cell."
    ),
    takeaway="`syncthreads` does not make blocks wait for each other. Use another launch, or an atomic.",
    panels=("findings",),
    titles=("Every block adds to v[0]",),
)

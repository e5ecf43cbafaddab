"""The classic bugs, from the clinic."""

from functools import partial

from ....explore import run
from ...lessons import lesson
from ...lessons.guesses import NEGATIVE, RIGHT, TOO_LARGE, UNDEFINED
from ..measures import gave, should_give
from ..quiz import Quiz, guessed
from ..record import Evidence, Stop
from ..sources import OneBlock
from .blocks import FAULT_AND_FIX, fault_and_fix


def _missing_barrier(evidence: Evidence) -> Quiz:
    together, apart = evidence.reports
    choices = {
        (True, True): "In both orders",
        (True, False): "Only when all threads run in step",
        (False, True): "Only when threads run one at a time",
        (False, False): "In neither order",
    }
    because = (
        f"The sum is {should_give(together)}. With all threads in step, the kernel gave {gave(together)}. "
        f"With one thread at a time, it gave {gave(apart)}. A thread that runs ahead reads its partner's "
        "cell before the partner has added to it. The race condition is there in both runs, even when the "
        "answer is right."
    )
    return Quiz(tuple(choices.values()), choices[bool(together.correct), bool(apart.correct)], because)


def _ordered(schedule: str) -> partial:
    return partial(lesson, "missing-barrier", n=16, block=16, schedule=schedule)


MISSING_BARRIER = Stop(
    name="missing-barrier",
    title="But my test passes",
    minutes=5,
    core=True,
    idea=(
        "Someone took the barrier out of the loop to save time. CUDA promises nothing about the order in "
        "which threads run between barriers, so we simulate two orders. In one, all threads run each line "
        "together, in step. In the other, they run one at a time, each as far as it can go."
    ),
    question="With no barrier between the rounds, when is the sum right?",
    runs=(_ordered("lock-step"), _ordered("one-at-a-time")),
    quiz=_missing_barrier,
    watch="Both sides have the same kernel and data. Compare `cells[0]` on each side at stride 4.",
    takeaway="A right answer does not prove that there is no race condition. End every round with a barrier.",
    panels=("findings",),
    titles=("All threads in step", "One thread at a time"),
)


def _overflow(evidence: Evidence) -> Quiz:
    fault, fix = evidence.reports
    because = (
        f"It gave {gave(fault)}, and the sum is {should_give(fault)}. Every value fits in an int32, but the "
        f"total passes {2**31 - 1:,} and wraps around to a negative number, without any error. With int64 "
        f"for the sums, the same tree gave {gave(fix)}."
    )
    return guessed(fault, (RIGHT, TOO_LARGE, NEGATIVE, UNDEFINED), because)


OVERFLOW = Stop(
    name="overflow",
    title="Small values, large sum",
    minutes=4,
    idea=(
        "This tree has every barrier, and it fills its spare cells with 0. It adds whole numbers, so "
        "nothing is rounded. The values are of type int32, and so are the shared cells and the partial sums."
    ),
    question="It sums 0, 1, 2 and so on up to 69,999. What comes out?",
    runs=fault_and_fix("int-overflow", block=8, show_pass=5),
    quiz=_overflow,
    watch="This is the last launch, which adds three large partial sums. Watch the last round on each side.",
    takeaway="Choose the type for the total, not for the values.",
    panels=("findings",),
    titles=FAULT_AND_FIX,
)


def _float_order(evidence: Evidence) -> Quiz:
    tree, loop = evidence.reports
    same = tree.result == loop.result
    close = bool(tree.correct and loop.correct)
    choices = ("They agree in every digit", "They differ in the last digits", "One of them is plainly wrong")
    because = (
        f"The tree is off by {tree.comparison.error:.2g}, and the loop by {loop.comparison.error:.2g}. A "
        "float32 keeps about 7 digits and rounds after every addition, so another order gives another sum. "
        "The loop's error grows with the length of the array, and the tree's hardly does."
    )
    return Quiz(choices, choices[0 if same else 1 if close else 2], because)


FLOAT_ORDER = Stop(
    name="float-order",
    title="A difference that is not a bug",
    minutes=4,
    idea=(
        "To test a kernel, you compare it with a loop. Here a correct tree and a correct loop add the same "
        "16 float32 fractions. Only the order of the additions differs."
    ),
    question="How do the tree's sum and the loop's compare?",
    runs=(
        partial(run, "sequential", n=16, data="uniform"),
        OneBlock("one-thread", "One thread adds", 16, "uniform"),
    ),
    quiz=_float_order,
    watch="The tree adds values of similar size. The loop adds small ones to an ever larger total.",
    takeaway="Compare floats within a tolerance, never with `==`.",
    panels=("digits",),
    titles=("The tree", "The loop"),
)

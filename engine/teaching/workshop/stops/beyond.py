"""The reductions that come after the sum, all made from its tree."""

from functools import partial

import numpy as np

from ....core.problems.reference import Result
from ....explore import run
from ...lessons.guesses import ALL_ZERO, CLOSE, FAR_OFF, INFINITE, NOT_A_NUMBER, RIGHT
from ..measures import gave, should_give, totals
from ..quiz import Quiz, among, guessed
from ..record import Evidence, Stop
from .blocks import FAULT_AND_FIX, fault_and_fix


def _argmax(evidence: Evidence) -> Quiz:
    fault, fix = evidence.reports
    values = fault.trace.inputs
    first, second = np.flatnonzero(values == values.max()).tolist()
    because = (
        f"It gave {gave(fault)}, and NumPy gives {should_give(fault)}. In a tie, a thread keeps what it "
        f"has, and the tree had brought index {gave(fault)} to the lower thread. With the indices compared "
        f"as well, it gave {gave(fix)}."
    )
    answers: dict[Result, str] = {first: f"Always {first}, the first", second: f"Always {second}, the second"}
    racy = "Either: it depends on the order of the threads"
    raced = any(finding.kind.startswith("race") for finding in fault.findings)
    return Quiz((*answers.values(), racy), racy if raced else answers[fault.result], because)


ARGMAX = Stop(
    name="argmax",
    title="Where is the largest?",
    minutes=4,
    idea=(
        "An **argmax** gives the index of the largest value, such as the word that a language model finds "
        "most likely. It uses the same tree as a maximum, but each value carries its index with it. If "
        "several values are equal, NumPy gives the first index."
    ),
    question="Of these 16 digits, the ones at 5 and at 12 are both 9. Which index does the kernel give?",
    runs=fault_and_fix("argmax-ties"),
    quiz=_argmax,
    watch="Follow the two 9s and their indices. They meet in the last round: which is in cell 0 by then?",
    takeaway=(
        "Keep the value and its index together, and break ties by the index. Then the shape of the tree "
        "cannot matter."
    ),
    panels=("findings",),
    titles=FAULT_AND_FIX,
)


def _variance(evidence: Evidence) -> Quiz:
    fault, fix = evidence.reports
    because = (
        f"It gave {gave(fault)}, and the variance is {should_give(fault)}. A float32 keeps about 7 digits. "
        "The two numbers that are subtracted have 9 digits. They differ only in the last two, which are "
        f"lost to rounding. With the mean subtracted before squaring, it gave {gave(fix)}."
    )
    return guessed(fault, (RIGHT, CLOSE, FAR_OFF, INFINITE), because)


VARIANCE = Stop(
    name="variance",
    title="Right on paper",
    minutes=4,
    idea=(
        "The **variance** is the mean squared distance from the mean. Algebra gives a short cut: add up the "
        "values and their squares in one tree, and subtract at the end. This kernel has no race, and its "
        "formula is right."
    ),
    question="The values are 10003, 10005, 10007 and 10008, in float32. What comes out?",
    runs=fault_and_fix("variance-cancels"),
    quiz=_variance,
    watch="Compare the size of the numbers that each side adds. On the left, watch the subtraction.",
    takeaway="Subtract first, while the digits are still there. Welford's method does that in a single tree.",
    panels=("findings",),
    titles=FAULT_AND_FIX,
)


def _softmax(evidence: Evidence) -> Quiz:
    fault, fix = evidence.reports
    shares = np.array(fix.result)
    because = (
        "`exp(89)` is already too large for a float32, so every `exp` here is infinity, and so is their "
        "sum. Infinity divided by infinity is NaN. The fix first finds the maximum, "
        f"{fix.trace.inputs.max():,.0f}, and subtracts it: that score gets a probability of "
        f"{shares.max():.2f}, and the probabilities add up to {shares.sum():.2f}."
    )
    return guessed(fault, (RIGHT, ALL_ZERO, INFINITE, NOT_A_NUMBER), because)


SOFTMAX = Stop(
    name="softmax",
    title="Scores into probabilities",
    minutes=5,
    idea=(
        "A **softmax** turns scores into probabilities that add up to 1: take `exp` of each, and divide by "
        "the sum of them all. The sum is our tree, and then every thread reads its result. So the answer "
        "has a value for each input."
    ),
    question="The 8 scores all lie between 10,000 and 10,009. What comes out?",
    runs=fault_and_fix("softmax-overflow"),
    quiz=_softmax,
    watch="The left has one tree. The right has two: see what the first does to the numbers before `exp`.",
    takeaway="A softmax is two reductions: the maximum, to keep `exp` in range, and then the sum.",
    panels=("findings",),
    titles=FAULT_AND_FIX,
)


def _scan(evidence: Evidence) -> Quiz:
    eager, thrifty = map(totals, evidence.reports)
    because = (
        f"Half the threads or more add in every round: {eager.additions} additions, of which at most "
        f"{eager.depth} must follow one another. Blelloch's scan goes up a tree and down again: "
        f"{thrifty.additions} additions, of which {thrifty.depth} must follow one another. It does less "
        "**work** (fewer additions), but has more **depth** (a longer chain)."
    )
    return among(eager.additions, (4, 15, 120), because, "addition")


SCAN = Stop(
    name="scan",
    title="Every running total",
    minutes=5,
    idea=(
        "A **scan** gives the running total at every place: 3, 5, 7 becomes 3, 8, 15. It looks like a job "
        "for one thread. In this kernel, Kogge-Stone, each thread adds the cell `stride` places to its "
        "left, and the stride doubles after each round."
    ),
    question="A loop scans 16 values with 15 additions. How many does this kernel make?",
    runs=(partial(run, "kogge-stone", n=16, block=16), partial(run, "blelloch", n=16, block=8)),
    quiz=_scan,
    watch=("Count the threads that add. On the right, each running total leaves out its own value."),
    takeaway="Count all the additions, and the longest chain of them. These scans trade one for the other.",
    panels=("totals",),
    titles=("Kogge-Stone", "Blelloch"),
)


def _histogram(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    counted, bins = totals(report), np.array(report.result)
    because = (
        f"Each value takes one atomic in shared memory, {counted.shared_atomics} in all, and the fullest "
        f"bin gets {bins.max()} of them. Then each bin that is not empty takes one in global memory: "
        f"{counted.global_atomics}. With more digits in one block, that number would stay the same."
    )
    return among(counted.global_atomics, (1, 32, 320), because, "atomic")


HISTOGRAM = Stop(
    name="histogram",
    title="Count into bins",
    minutes=4,
    idea=(
        "A **histogram** counts how often each value occurs, in a **bin** for each. Several threads may "
        "need the same bin at once, so they use atomics. Each block counts into **private** bins in shared "
        "memory, and adds those to the result at the end."
    ),
    question="One block counts 32 digits, and each of 0 to 9 occurs. How many atomics go to global memory?",
    runs=(partial(run, "histogram", n=32, block=32),),
    quiz=_histogram,
    watch="Each arrow goes from a value to its bin. Look for the longest queue, and then at the last step.",
    takeaway="As with the sum: combine within the block first, and write little to global memory.",
    panels=("totals",),
    titles=("Private bins",),
)

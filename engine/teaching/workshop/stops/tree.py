"""From one thread to the tree."""

from functools import partial

from ....explore import run
from ..measures import gave, rounds, should_give
from ..quiz import Quiz, among
from ..record import Evidence, Stop
from ..sources import OneBlock


def _one_thread(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    steps, threads = rounds(report), report.story.threads
    working = max(step.active_threads for step in steps)
    because = (
        f"Each addition needs the total from the one before, so the {len(steps)} additions happen one after "
        f"another. In every round {working} thread worked while {threads - working} had nothing to do. The "
        f"sum, {gave(report)}, is right, but twice the values would take twice as many rounds."
    )
    return among(len(steps), (1, 3, 8), because, "round")


ONE_THREAD = Stop(
    name="one-thread",
    title="Why not one thread?",
    minutes=4,
    core=True,
    idea=(
        "A **reduction** turns many values into one: a sum, a maximum, a mean. On a CPU it is a loop. A GPU "
        "runs a function, called a **kernel**, in many **threads** at once. Threads come in groups called "
        "**blocks**, and each block has a small, fast **shared memory**. Here 8 threads each copy one value "
        "into it, and then thread 0 runs the CPU's loop."
    ),
    question="In a round, every thread may do one addition. How many rounds does this sum of 8 values take?",
    runs=(OneBlock("one-thread", "One thread adds", 8),),
    quiz=_one_thread,
    watch="Each row is shared memory after a step. Count the threads that are at work in it.",
    takeaway="A GPU is fast only when its threads work at the same time. In a loop, only one thread works.",
    panels=("picture",),
    view="tree",
)


def _all_at_once(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    because = (
        f"It gave {gave(report)}, and the sum is {should_give(report)}. `+=` is three steps: read, add, "
        "write. Threads that run together all read the old total before any has written, so each write "
        "overwrites another. This is a **race condition**: the answer depends on the order in which the "
        "threads run."
    )
    return among(report.result, (1, 8, 16), because)


ALL_AT_ONCE = Stop(
    name="all-at-once",
    title="Why not all at once?",
    minutes=5,
    core=True,
    idea=(
        "Now let every thread help. Instead of the loop, each of the other threads adds its own cell to "
        "cell 0, all at once. `cuda.syncthreads()` is a **barrier**: no thread of the block goes past it "
        "until all have arrived. So every cell is loaded before the adding starts, and the adding is over "
        "before the total is read."
    ),
    question="There are 16 threads, and all 16 values are 1. What is in `shared[0]` at the end?",
    runs=(OneBlock("all-at-once", "Every thread adds to one cell", 16, "ones"),),
    quiz=_all_at_once,
    watch="Follow `shared[0]` through the one step in which all the others add to it.",
    takeaway="Between two barriers, if one thread writes a cell, no other thread may read or write it.",
    panels=("findings", "picture"),
    view="tree",
)


def _tree(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    steps = rounds(report)
    because = (
        f"The rounds had {', '.join(str(step.active_threads) for step in steps)} threads at work. Each "
        f"round halves the values that are left, so {report.trace.n} values need {len(steps)} rounds, where "
        f"one thread needs {report.trace.n - 1}. Every working thread has a cell of its own, and a barrier "
        "ends each round, so there is no race condition."
    )
    return among(len(steps), (8, 15, 16), because, "round")


TREE = Stop(
    name="tree",
    title="The tree",
    minutes=6,
    core=True,
    idea=(
        "A sum can be done in any order, so add the values in pairs, like the rounds of a knockout "
        "tournament. Half of the threads each add a partner's cell to their own, all at once. The distance "
        "to the partner is the **stride**. Then all threads wait at a barrier, the stride is halved, and "
        "the next round begins."
    ),
    titles=("The tree",),
    question="How many rounds of adding does the tree need for 16 values?",
    runs=(partial(run, "sequential", n=16),),
    quiz=_tree,
    watch="Watch the stride halve. Click any cell to see which inputs it is made of.",
    takeaway="A tree sums n values in log₂ n rounds. This is the pattern to remember.",
    panels=("picture",),
)


def _bigger_tree(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    steps, threads = rounds(report), report.story.threads
    additions = sum(step.active_threads for step in steps)
    because = (
        f"Every addition turns two values into one, so {report.trace.n} values need {additions}, just as in "
        f"a loop. The tree fits them into {len(steps)} rounds. Its {threads} threads are busy only "
        f"{additions / (threads * len(steps)):.0%} of the time. A later stop improves on that."
    )
    return among(additions, (8, 128, 2048), because, "addition")


BIGGER_TREE = Stop(
    name="bigger-tree",
    title="Less time, or less work?",
    minutes=4,
    idea=(
        "This is the same kernel, with 256 threads and 256 values. It needs very few rounds. There are two "
        "ways to count what an algorithm costs: the rounds, which decide how long you wait, and the "
        "additions, which are the total work."
    ),
    question="Over all threads and all rounds, how many additions does the tree do for 256 values?",
    runs=(partial(run, "sequential", n=256),),
    quiz=_bigger_tree,
    watch="Watch how many threads are still at work after each round.",
    takeaway="A tree saves no work. It does the same work in parallel.",
    panels=("rounds",),
    titles=("The tree",),
)


def _atomics(evidence: Evidence) -> Quiz:
    [report] = evidence.reports
    slower = evidence.speed_up("atomic", "sequential")
    choices = ("Wrong: updates are still lost", "Right, and about as fast", "Right, but far slower")
    because = (
        f"It gave {gave(report)}, and the sum is {should_give(report)}. But atomics on one cell take turns, "
        f"so this is the loop of the first stop again. On {evidence.times['atomic'].measurement.n:,} values "
        f"it took {slower:,.0f} times as long as the tree, on {evidence.card}."
    )
    return Quiz(choices, choices[0 if not report.correct else 1 if slower < 2 else 2], because)


ATOMICS = Stop(
    name="atomics",
    title="Why not just atomics?",
    minutes=5,
    idea=(
        "The tree took some care. There is a shorter fix for the race condition. An **atomic** operation "
        "does the read, the add and the write as one step, which no other thread can interrupt. The whole "
        "kernel is then two lines."
    ),
    question="Every thread adds its value to the total with an atomic. How does that compare with the tree?",
    runs=(partial(run, "atomic", n=16),),
    quiz=_atomics,
    watch="It is a single instruction, and every arrow ends at the same cell.",
    takeaway="Atomics give the right answer, but they take turns. Use one per block, not one per value.",
    panels=("times", "picture"),
    timed={"atomic": "Atomics", "sequential": "The tree"},
)

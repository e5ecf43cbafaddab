"""The exercises. Each starter is the file of its name in kernels/."""

from ..core.errors import InputError
from ..core.text import quoted
from .record import Edit, Exercise

FINISH_THE_TREE = Exercise(
    name="finish-the-tree",
    title="Finish the tree",
    minutes=9,
    core=True,
    task=(
        "The load, the loop and the barriers are there, but nothing is added. Write one round of the tree, "
        "so that `shared[0]` ends up with the sum of the block's cells. The block size is a power of two."
    ),
    gap="        # Your turn: one round of the tree goes here.",
    edits=(
        Edit(
            "        shared[t] += shared[t + stride]",
            "With no `if`, the upper threads work too: they read past the end of `shared`, and change cells "
            "that the lower threads are reading.",
        ),
        Edit(
            "        if t < stride:\n            shared[t] += shared[t + 1]",
            "The partner is `stride` cells away. Cell `t + 1` belongs to a thread that is changing it in the "
            "same round, and most of the upper half is never read.",
        ),
        Edit(
            "        if t < stride:\n            shared[t] += shared[t + stride]",
            "The lower `stride` threads each fold in one cell of the upper half. No cell is written by one "
            "thread while another reads it, and every value arrives exactly once.",
            solves=True,
        ),
        Edit(
            "        if t < stride:\n            shared[t] = shared[t + stride]",
            "`=` replaces the thread's own value where it should add to it, so only the last cell survives.",
        ),
    ),
    hints=(
        "Each round halves the cells that still matter. Which threads have work to do, and which must sit "
        "out?",
        "Thread `t` works if `t < stride`. Its partner's cell is `stride` places to the right of its own.",
    ),
)

ONE_TOTAL = Exercise(
    name="one-total",
    title="One total from many blocks",
    minutes=10,
    task=(
        "This kernel is right for one block and wrong for two. Mend it, so that a single launch leaves the "
        "sum of all the blocks in `total[0]`. The host sets `total[0]` to 0 first."
    ),
    gap="    if t == 0:\n        total[0] = shared[0]",
    edits=(
        Edit(
            "    if t == 0:\n        total[0] += shared[0]",
            "`+=` reads, adds and writes. Two blocks can read the same old total, and one's sum is lost.",
        ),
        Edit(
            "    if t == 0:\n        cuda.atomic.add(total, 0, shared[0])",
            "An atomic makes the read, the add and the write one step. There is only one a block, so the "
            "queue for `total[0]` stays short.",
            solves=True,
        ),
        Edit(
            "    cuda.syncthreads()\n    if t == 0:\n        total[0] += shared[0]",
            "A barrier holds the threads of one block. The blocks still race with each other for `total[0]`.",
        ),
        Edit(
            "    cuda.atomic.add(total, 0, shared[0])",
            "There is no race now, but every thread adds the block's sum, where one should.",
        ),
    ),
    hints=(
        "The tree is fine. What happens at the very end, when several blocks get there at once?",
        "`cuda.atomic.add(array, index, value)` is safe across blocks. How many threads of a block should "
        "call it?",
    ),
    result="first",
)

_PADDED = "    shared[t] = values[i] if i < values.size else "

MEND_THE_MAX = Exercise(
    name="mend-the-max",
    title="Mend the maximum",
    minutes=8,
    task=(
        "Someone turned the sum into a maximum by changing `+` to `max`. It passed their tests, and then got "
        "the warmest day of an Antarctic winter wrong. Mend it for any float32 values."
    ),
    gap=f"{_PADDED}float32(0)",
    edits=(
        Edit(
            f"{_PADDED}float32(-1000)",
            "It mends the winter, but any data that lies below -1000 still loses to the padding.",
        ),
        Edit(
            "    if i < values.size:\n        shared[t] = values[i]",
            "The spare cells are now never written, and whatever was left in them takes part in the maximum.",
        ),
        Edit(f"{_PADDED}math.inf", "Plus infinity beats every value. It is the padding for a minimum."),
        Edit(
            f"{_PADDED}-math.inf",
            "Minus infinity loses to every value, so it changes no maximum. Pad with the operation's "
            "**identity**: 0 for a sum, 1 for a product, plus infinity for a minimum.",
            solves=True,
        ),
    ),
    hints=(
        "Run it as it is. The wrong answer is not one of the inputs: where does it come from?",
        "Adding 0 changes no sum. Which value changes no maximum? `math` is already imported.",
    ),
    op="max",
)

_ROUND = "        if t < stride:\n            shared[t] += shared[t + stride]"

MEND_THE_BARRIER = Exercise(
    name="mend-the-barrier",
    title="Mend the barrier",
    minutes=8,
    task=(
        "This kernel often gives the right sum, and it is still broken: CUDA would be within its rights to "
        "hang. Find the rule that it breaks, and mend it without letting a race in."
    ),
    gap=f"{_ROUND}\n            cuda.syncthreads()",
    edits=(
        Edit(
            f"{_ROUND}\n        cuda.syncthreads()",
            "Outside the `if`, every thread of the block reaches the barrier in every round, the idle ones "
            "too.",
            solves=True,
        ),
        Edit(_ROUND, "No barrier is skipped now, but nothing keeps one round from overtaking the last."),
        Edit(
            f"{_ROUND}\n        cuda.syncwarp()",
            "`syncwarp` holds the 32 threads of one warp. That is enough for a small block, and a race in "
            "any larger one.",
        ),
        Edit(
            f"{_ROUND}\n        if t == 0:\n            cuda.syncthreads()",
            "Now only thread 0 comes to the barrier. It is a meeting, and every thread must attend.",
        ),
    ),
    hints=(
        "`cuda.syncthreads()` waits for every thread of the block. Do they all get to each one?",
        "The mend changes only the indentation of one line.",
    ),
)

_LOOP = "    while i < values.size:\n        total += values[i]\n        i += "

STRIDE_THE_GRID = Exercise(
    name="stride-the-grid",
    title="Many values a thread",
    minutes=10,
    task=(
        "Fast reductions launch just enough blocks to fill the GPU, however long the array is. This kernel "
        "gets two blocks at most. Make each thread add up its share of all the values before the tree "
        "begins."
    ),
    gap="    if i < values.size:\n        total += values[i]",
    edits=(
        Edit(
            "    for j in (i, i + cuda.gridsize(1)):\n"
            "        if j < values.size:\n"
            "            total += values[j]",
            "Two values a thread is enough for short arrays only. The loop must go on to the end of the "
            "array.",
        ),
        Edit(
            f"{_LOOP}cuda.blockDim.x",
            "A step of one block lands on the next block's values. It is right only while there is one "
            "block.",
        ),
        Edit(
            f"{_LOOP}cuda.gridsize(1)",
            "Each thread hops by the size of the whole grid, so every value is read once, and neighbouring "
            "threads still read neighbouring cells. This is the **grid-stride loop**.",
            solves=True,
        ),
        Edit(
            f"{_LOOP}cuda.gridDim.x",
            "`gridDim.x` counts the grid's blocks. The step must be the number of its threads.",
        ),
    ),
    hints=(
        "Turn the `if` into a `while`. How far must `i` move, so that no two threads meet on a value?",
        "`cuda.gridsize(1)` is the number of threads in the whole grid: `blockDim.x * gridDim.x`.",
    ),
    most_blocks=2,
)

EXERCISES = {
    each.name: each for each in (FINISH_THE_TREE, ONE_TOTAL, MEND_THE_MAX, MEND_THE_BARRIER, STRIDE_THE_GRID)
}


def exercise_named(name: str) -> Exercise:
    if name not in EXERCISES:
        raise InputError(f"There is no exercise {quoted(name)}. Choose from {', '.join(EXERCISES)}.")
    return EXERCISES[name]


def edit_named(exercise: Exercise, letter: str) -> Edit:
    by_letter = lettered(exercise)
    if letter.upper() not in by_letter:
        raise InputError(f"{exercise.name} has no edit {quoted(letter)}. Choose from {', '.join(by_letter)}.")
    return by_letter[letter.upper()]


def lettered(exercise: Exercise) -> dict[str, Edit]:
    return {chr(ord("A") + index): edit for index, edit in enumerate(exercise.edits)}

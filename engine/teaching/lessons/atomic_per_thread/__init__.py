from ..guesses import ONE_TURN_PER_BLOCK, ONE_TURN_PER_THREAD
from ..record import SLOW, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="atomic-per-thread",
    title="One atomic per thread",
    complaint=(
        "I replaced my whole tree with one atomic add. It is three lines long and always right, but on a "
        "large array my CPU is faster."
    ),
    asks="How many turns does one block take at the cell `total[0]`?",
    guesses=(ONE_TURN_PER_BLOCK, ONE_TURN_PER_THREAD),
    cause=(
        "An atomic is safe because only one thread at a time may update its cell. Here every thread of the "
        "grid wants the same cell, so all the additions happen one after another. It does not matter how "
        "many threads the GPU could run at once: they all stand in one queue."
    ),
    cure=(
        "Do nearly all the additions where nobody has to wait. Each thread adds many values in a register, "
        "a tree combines the threads of a block, and only then does one thread per block use an atomic."
    ),
    today=(
        "Atomics are fast when they go to different cells. For 32-bit integers, the compiler also combines "
        "a warp's additions to one cell into a single atomic. It does not do that for floats."
    ),
    experiment="Raise n. The queue on the left grows with it, while the fix has at most 1,024 atomics.",
    variants=(SLOW, Variant("fixed", "One atomic per block", fixed=True)),
    sizes=LessonSizes(n=64, block=16),
    topic="speed",
)

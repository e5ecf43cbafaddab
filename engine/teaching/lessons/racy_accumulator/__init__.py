from ..guesses import LUCKY, RIGHT, exactly
from ..record import FAULT, POWERS_OF_TWO, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="racy-accumulator",
    title="256 threads, one +=",
    complaint=(
        "Each thread of my 16 x 16 block adds 1 to each of 16 shared cells, so every cell should reach 256. "
        "In the simulator it does."
    ),
    guesses=(RIGHT, LUCKY, exactly(16), exactly(1)),
    cause=(
        "`+=` is three steps: read, add, write. Threads that run together all read 0, all work out 1, and "
        "all write 1. Each write overwrites the others. This is called a *lost update*. The barriers do not "
        "help, since they order what comes before and after the loop, not the threads inside it."
    ),
    cure=(
        "`cuda.atomic.add` is an *atomic* operation: it does all three steps without interruption. But "
        "atomics on one cell must take turns, so for real work let each thread own a cell and combine them "
        "in a tree, as `column-mean` does."
    ),
    today=(
        "A simulator that lets one thread finish before the next begins gives 256. A GPU runs threads "
        "together in groups of 32, called *warps*, and runs many warps at once, so nearly every update is "
        "lost."
    ),
    experiment=(
        "Set the schedule to “One thread at a time”, and the faulty kernel gives 256, just as the simulator "
        "does."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Add atomically", fixed=True),
        Variant(
            "column-mean",
            "A tree (column-mean)",
            fixed=True,
            algorithm="column-mean",
            remark=(
                "Counters like these usually stand for an average of vectors. This kernel does that whole "
                "job, with a 2-D block and no atomics. It gives each column's mean, not its sum, so for "
                "ones the right answer is 1."
            ),
        ),
    ),
    sizes=LessonSizes(n=256, block=256, blocks=POWERS_OF_TWO[3:], one_block=True),
    data=("ones", "digits"),
)

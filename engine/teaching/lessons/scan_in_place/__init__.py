from ..guesses import LUCKY, RIGHT, SOME_TOO_LARGE, SOME_TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="scan-in-place",
    title="A scan with one barrier per round",
    complaint=(
        "I turned my sum into a scan, which gives the running total at every place. There is a barrier "
        "after each round, just as in the tree."
    ),
    guesses=(RIGHT, LUCKY, SOME_TOO_SMALL, SOME_TOO_LARGE),
    cause=(
        "In the tree of a sum, no thread writes a cell that another thread reads in the same round. In a "
        "scan, nearly every cell is written by its own thread and read by one to its right. If the write "
        "comes first, the reader gets this round's total in place of the last round's, and counts some "
        "values twice."
    ),
    cure=(
        "Split each round in two. Every thread reads into a variable and waits at a barrier, and then "
        "writes and waits again. Or keep two arrays, read one and write the other, and swap them after each "
        "round."
    ),
    today=(
        "The threads of a *warp*, a group of 32, usually read together and then write together, so a small "
        "test passes. Nothing keeps one warp in step with another."
    ),
    experiment=(
        "Set the schedule to “Lock-step”. Every total comes out right, but the race condition is still "
        "reported."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Read, wait, then write", fixed=True),
    ),
    sizes=LessonSizes(n=8, block=8, one_block=True, also_recorded=((1024, 1024),)),
    op="scan",
    data=("ones", "digits"),
    schedule="one-at-a-time",
)

from ..guesses import LEFTOVERS, OUT_OF_BOUNDS, RIGHT, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="unwritten-tail",
    title="Cells that nobody wrote",
    complaint=(
        "It is right when n is a multiple of the block size. Otherwise it depends on which kernel ran before."
    ),
    guesses=(RIGHT, TOO_SMALL, LEFTOVERS, OUT_OF_BOUNDS),
    cause=(
        "Threads past the end of the input skip the load, as they must, but leave their shared cells unset. "
        "Shared memory does not start at zero. The tree adds every cell, so whatever was there goes into "
        "the sum."
    ),
    cure=(
        "Make every thread write its cell. A thread with no input writes a value that does not change the "
        "result. For a sum, that is 0."
    ),
    today=(
        "On any GPU those cells hold whatever an earlier kernel left there. That may be zero, so that your "
        "test passes. Repeating the run can give the same wrong answer every time, until another kernel "
        "leaves something else."
    ),
    experiment=(
        "Set n to 32. The block is then full, so nothing goes wrong. That is how this bug gets through tests."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Pad with zero", fixed=True),
    ),
    sizes=LessonSizes(n=20, block=32, tried=((32, 32),)),
)

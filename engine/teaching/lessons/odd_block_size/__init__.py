from ..guesses import OUT_OF_BOUNDS, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="odd-block-size",
    title="A block that does not halve evenly",
    complaint="It works with 16 threads and with 32. I have 24 values, so I launched 24 threads.",
    guesses=(RIGHT, TOO_SMALL, TOO_LARGE, OUT_OF_BOUNDS),
    cause=(
        "Halving 24 gives strides of 12, 6, 3 and 1. Three cells are left before the last level, but `3 // "
        "2` rounds down: cell 1 is added to cell 0, and cell 2 is never added. Halving any size that is not "
        "a power of two reaches an odd count like this."
    ),
    cure=(
        "Keep count of the cells that are left, round the stride up, and test that the partner exists. Or "
        "always launch a power of two, and fill the spare cells with 0."
    ),
    today=(
        "Every GPU gives the same wrong answer, every time. Sizes such as 96, 192 and 384 are multiples of "
        "32 and look safe, but they lose a third of the values."
    ),
    experiment=(
        "Set the block size to 32, and the answer is right. Then set both sizes to 1000, and nearly half of "
        "the values are lost."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Round the stride up", fixed=True),
    ),
    sizes=LessonSizes(
        n=24,
        block=24,
        blocks=(3, 6, 7, 12, 16, 24, 32, 48, 96, 100, 192, 256, 384, 1000),
        tried=((24, 32), (1000, 1000)),
    ),
    data=("arange", "ones", "digits"),
)

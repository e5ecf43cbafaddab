from ..guesses import OUT_OF_BOUNDS, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="short-shared-size",
    title="Bytes counted for the wrong type",
    complaint=(
        "I changed my kernel from float32 to float64. Now the numbers 0 to 63 no longer add up to 2016."
    ),
    guesses=(RIGHT, TOO_SMALL, TOO_LARGE, OUT_OF_BOUNDS),
    cause=(
        "The launch still counts 4 bytes per value, but a float64 takes 8. The array has half the cells "
        "that the block needs, so the upper half of the threads write past its end, and the first level of "
        "the tree reads from there."
    ),
    cure=(
        "Do not write the size as a number. Take the size from the data: `values.dtype.itemsize` in Numba, "
        "`sizeof(*values)` in C++."
    ),
    today=(
        "If the missing cells read as zero, the sum holds half of the values, and that is what old reports "
        "describe. A current GPU tends to stop with an illegal-address error instead. It hands out shared "
        "memory in chunks, so a small overrun can also go unnoticed."
    ),
    experiment=(
        "Set the data to ones. On the CPU model a cell that does not exist reads as 0, so the answer is "
        "exactly half."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Count bytes from the type", fixed=True),
    ),
    sizes=LessonSizes(n=64, block=64),
    dtype="float64",
    data=("arange", "ones", "digits"),
)

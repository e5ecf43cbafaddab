from ..guesses import OUT_OF_BOUNDS, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="missing-shared-size",
    title="Shared memory with no size",
    complaint=(
        "I sum 20,000 values in blocks of 256. The kernel is the one from the textbook, line for line, and "
        "I never get the sum."
    ),
    guesses=(RIGHT, TOO_SMALL, TOO_LARGE, OUT_OF_BOUNDS),
    cause=(
        "The kernel is fine, and the mistake is in its launch. A shared array of size 0 is *dynamic*: it "
        "gets as many bytes as the launch asks for. This launch asks for none, so even `cells[0]` is "
        "outside the array."
    ),
    cure=(
        "Ask for one cell per thread, in bytes, and put that number in the right position. Numba takes "
        "`[blocks, threads, stream, bytes]`, and C++ takes `<<<blocks, threads, bytes, stream>>>`."
    ),
    today=(
        "Old reports describe a sum of zero, or one that is right only for a handful of values. A current "
        "GPU usually stops the kernel with an illegal-address error, which you see at the next copy or "
        "synchronize, not at the launch."
    ),
    experiment="Choose the second fault, where the size is given but is in the position of the stream.",
    variants=(
        Variant("faulty", "No size given"),
        Variant(
            "wrong-slot",
            "Size in the wrong position",
            remark=(
                "This launch lists its numbers in the order that C++ uses. Numba takes the fourth number, "
                "0, as the bytes."
            ),
        ),
        Variant("fixed", "Bytes as the fourth number", fixed=True),
    ),
    sizes=LessonSizes(n=20_000, block=256),
)

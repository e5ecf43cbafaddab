from ..guesses import OUT_OF_BOUNDS, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="unguarded-up-sweep",
    title="An index that runs past the array",
    complaint=(
        "I had forgotten to size the shared memory. I fixed that, and it works now. At least, it did on my "
        "old GPU."
    ),
    guesses=(RIGHT, TOO_SMALL, TOO_LARGE, OUT_OF_BOUNDS),
    cause=(
        "Each level of the tree needs half as many threads as the one before, yet here every thread takes "
        "part in every level. The index doubles each time, so the spare threads read and write far beyond "
        "the array. The cells inside it still get the right sums, which is why it can seem to work."
    ),
    cure=(
        "Let a thread work only while its cell exists: `if right < width`. Keep the barrier outside that "
        "test."
    ),
    today=(
        "Old GPUs sometimes ignored the out-of-bounds writes, and the sum came out right. A current GPU "
        "stops the kernel with an illegal-address error once they are far enough outside the array."
    ),
    experiment="Sum 512 values in 256 threads, and see how far past the end the last level reaches.",
    variants=(
        FAULT,
        Variant("fixed", "Guard the index", fixed=True),
    ),
    sizes=LessonSizes(n=32, block=16, also_recorded=((512, 256),)),
)

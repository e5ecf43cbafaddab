from ..guesses import LUCKY, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="cross-block-race",
    title="Blocks that do not wait for each other",
    complaint="I sum 768 ones in three blocks of 256. Sometimes I get 768, sometimes 512, and sometimes 384.",
    guesses=(RIGHT, LUCKY, TOO_SMALL, TOO_LARGE),
    cause=(
        "Each block sums its own part, then adds that to `v[0]`. But `syncthreads` only makes the threads "
        "of one block wait for each other. If blocks 1 and 2 both read `v[0]` before either writes, one "
        "update is lost, and the answer is 512. If they read it while it still holds 128, before the last "
        "level of block 0, they overwrite that level too, and the answer is 384.\n\n"
        "The tree here lives in global memory. In C++ people write `__shared__ int *part;` and point it at "
        "`v`, hoping for a copy. That shares one address and copies nothing: the cells stay global."
    ),
    cure=(
        "Let each block write its result to a cell of its own, and sum those in a second launch. The end of "
        "a kernel is a barrier for all of its blocks. An atomic alone would not be enough, since block 0 is "
        "still using `v[0]` for its tree."
    ),
    today=(
        "An old card with few multiprocessors could run the blocks one after another, and get 768. A "
        "current GPU starts all three together, so it can lose the same update in every run. An answer that "
        "never changes does not rule out a race condition."
    ),
    experiment=(
        "Change the schedule. “One thread at a time” gives 768, “Lock-step” gives 512, and “Random” with "
        "seed 23 gives 384."
    ),
    variants=(
        FAULT,
        Variant("fixed", "A second pass", fixed=True),
    ),
    sizes=LessonSizes(n=768, block=256),
    dtype="int32",
    seeds=(0, 23, 27),
    data=("ones", "digits", "arange"),
)

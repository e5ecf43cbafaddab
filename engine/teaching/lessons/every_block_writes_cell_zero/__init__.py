from ..guesses import LUCKY, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="every-block-writes-cell-zero",
    title="Every block writes the same cell",
    complaint="With one block my sum is right. With four blocks it is not.",
    guesses=(RIGHT, LUCKY, TOO_SMALL, TOO_LARGE),
    cause=(
        "Shared memory belongs to one block, so `cells[0]` is the sum of that block's values alone. Every "
        "block then stores its own sum in `total[0]`, which overwrites the sum of the block before. The "
        "answer is the sum of whichever block finished last."
    ),
    cure=(
        "Set the total to zero before the launch, and add to it with an *atomic* operation, which no other "
        "thread can interrupt. Or give each block a cell of its own and sum those in a second pass."
    ),
    today="No GPU reports an error. Which block writes last is not defined, and can change from run to run.",
    experiment=(
        "Set n to 16, which is one block. Then go back to 64 and change the schedule, to see another block "
        "write last."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Add atomically", fixed=True),
        Variant("second-pass", "A second pass", fixed=True),
    ),
    sizes=LessonSizes(n=64, block=16, tried=((16, 16),)),
)

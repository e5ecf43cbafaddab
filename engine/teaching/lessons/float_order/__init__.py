from ..guesses import EXACT, ROUNDED, TOO_LARGE, TOO_SMALL
from ..record import Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="float-order",
    title="No bug: the order of a float sum matters",
    complaint=(
        "My GPU sum and my CPU loop differ in the last digits, and with atomics the GPU even differs from "
        "itself. Which one is wrong?"
    ),
    guesses=(EXACT, ROUNDED, TOO_SMALL, TOO_LARGE),
    cause=(
        "Nothing is wrong. A float32 keeps about 7 digits and rounds after every addition, so another order "
        "gives another sum. A loop adds small values to an ever larger total, and its error grows with n. A "
        "tree adds values of similar size, and its error hardly grows. Atomic additions behave like a loop, "
        "in whatever order the threads arrive."
    ),
    cure=(
        "Compare floats within a tolerance, never with `==`. For the same bits on every run, and the "
        "smallest error, use a tree."
    ),
    today=(
        "Every GPU rounds each addition just as your CPU does. The loop and the tree give the same bits on "
        "every run; only the order of atomics changes."
    ),
    experiment=(
        "Choose the atomic order, and change the random schedule's seed. Then set the data to digits: small "
        "whole numbers add exactly."
    ),
    variants=(
        Variant("serial", "Serial order"),
        Variant("atomic", "Atomic order"),
        Variant("tree", "Tree order", fixed=True),
    ),
    sizes=LessonSizes(n=1024, block=64, most=4096, also_recorded=((4096, 64),)),
    data=("uniform", "digits"),
    schedule="random",
    seeds=(0, 3, 4, 5),
    topic="rounding",
)

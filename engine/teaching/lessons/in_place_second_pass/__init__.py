from ..guesses import LUCKY, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="in-place-second-pass",
    title="A pass that overwrites its own input",
    complaint=(
        "To save memory, my later passes write their results to the front of the array that they read. "
        "Small arrays are fine. Large ones are wrong now and then."
    ),
    guesses=(RIGHT, LUCKY, TOO_SMALL, TOO_LARGE),
    cause=(
        "In the second pass, block 1 writes its result to cell 1, and cell 1 is one of block 0's inputs. "
        "Blocks run in any order. If block 1 finishes before block 0 has loaded, one input is lost and all "
        "of block 1's are counted twice. As long as the second pass has only one block, this cannot happen."
    ),
    cure=(
        "Give each pass an array of its own to write. Two scratch arrays that take turns are enough for any "
        "number of passes."
    ),
    today=(
        "A current GPU starts hundreds of blocks at once, low numbers first, so block 0 nearly always loads "
        "in time. The kernel can pass every test, and then fail on a busier GPU."
    ),
    experiment=(
        "Set the schedule to “Lock-step”, in which every block loads before any block stores. Then lower n "
        "to 64, so that the second pass is one block."
    ),
    variants=(
        FAULT,
        Variant("fixed", "A new array for each pass", fixed=True),
    ),
    sizes=LessonSizes(n=256, block=8, also_recorded=((2**17, 2),), tried=((64, 8),)),
    schedule="warps-reversed",
)

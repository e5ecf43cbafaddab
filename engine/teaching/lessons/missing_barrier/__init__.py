from ..guesses import LUCKY, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, Sizes, Variant

LESSON = Lesson(
    name="missing-barrier",
    title="No barrier between the levels",
    complaint=(
        "I took the barrier out of the loop to save time, and my tests still pass. A colleague's do not."
    ),
    guesses=(RIGHT, LUCKY, TOO_SMALL, TOO_LARGE),
    cause=(
        "Each level reads what other threads wrote in the level before. With no barrier, a fast thread can "
        "read its partner's cell before the partner has added to it, and that part of the sum never arrives."
    ),
    cure="End every level with `cuda.syncthreads()`.",
    today=(
        "On a GPU with nothing else to do, a block's warps can stay close enough in step for this to be "
        "right hundreds of times in a row. Nothing promises that, and a passing test proves nothing about a "
        "race."
    ),
    experiment="Set the schedule to lock-step. The answer comes out right, and the finding stays.",
    variants=(
        FAULT,
        Variant("fixed", "A barrier after each level", fixed=True),
    ),
    sizes=Sizes(n=128, block=128, also_recorded=((2**17, 1024),)),
    schedule="random",
)

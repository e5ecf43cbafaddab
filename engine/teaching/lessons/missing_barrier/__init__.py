from ..guesses import LUCKY, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="missing-barrier",
    title="No barrier between the levels",
    complaint=(
        "I took the barrier out of the loop to save time, and my tests still pass. A colleague's do not."
    ),
    guesses=(RIGHT, LUCKY, TOO_SMALL, TOO_LARGE),
    cause=(
        "Each level of the tree reads what other threads wrote in the level before. A *barrier* makes every "
        "thread wait until the whole block has arrived. With no barrier, a fast thread can read its "
        "partner's cell before the partner has added to it, and that part of the sum never arrives."
    ),
    cure="End every level with `cuda.syncthreads()`.",
    today=(
        "On a GPU with nothing else to do, the threads of a block can stay so close together that this is "
        "right hundreds of times in a row. Nothing guarantees that, so a passing test does not prove that "
        "there is no race condition."
    ),
    experiment=(
        "Set the schedule to “Lock-step”. The answer comes out right, but the race condition is still "
        "reported."
    ),
    variants=(
        FAULT,
        Variant("fixed", "A barrier after each level", fixed=True),
    ),
    sizes=LessonSizes(n=128, block=128, also_recorded=((2**17, 1024),)),
    schedule="random",
)

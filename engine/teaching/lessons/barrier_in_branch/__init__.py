from ..guesses import RIGHT, TOO_LARGE, TOO_SMALL, UNDEFINED
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="barrier-in-branch",
    title="A barrier that some threads skip",
    complaint=(
        "Only the working threads need to wait, so I moved the barrier inside the if. It runs on one GPU "
        "and hangs on another."
    ),
    guesses=(RIGHT, TOO_SMALL, TOO_LARGE, UNDEFINED),
    cause=(
        "`syncthreads` is a *barrier*: it waits forevery thread of the block. Inside the `if`, the idle "
        "threads never reach it. CUDA does not define what happens then: the block may continue, give a "
        "wrong answer, or wait forever."
    ),
    cure=(
        "Move the barrier out of the branch, so that idle threads reach it too. Only the indentation of one "
        "line changes."
    ),
    today=(
        "A current GPU stops waiting for threads that have left the kernel, so this can look fine. If the "
        "idle threads reach another barrier later in the kernel, the block can hang, or threads can "
        "continue too early."
    ),
    experiment=(
        "Change the schedule and the sizes. The bug is reported every time, even when the answer is right."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Move the barrier out", fixed=True),
    ),
    sizes=LessonSizes(n=32, block=32, also_recorded=((256, 256),)),
)

from ..guesses import RIGHT, TOO_LARGE, TOO_SMALL, UNDEFINED
from ..record import FAULT, Lesson, Sizes, Variant

LESSON = Lesson(
    name="barrier-in-branch",
    title="A barrier that some threads skip",
    complaint=(
        "Only the working threads need to wait, so I moved the barrier inside the if. It runs on one GPU and "
        "hangs on another."
    ),
    guesses=(RIGHT, TOO_SMALL, TOO_LARGE, UNDEFINED),
    cause=(
        "`syncthreads` waits for every thread of the block. Inside the `if`, the idle threads never reach "
        "it. CUDA does not define what happens then: the block may carry on, give a wrong answer, or wait "
        "for ever."
    ),
    cure=(
        "Move the barrier out of the branch, so that idle threads reach it too. It is one level of "
        "indentation."
    ),
    today=(
        "A current GPU stops waiting for threads that have left the kernel, so this can look fine. Give the "
        "idle threads another barrier further down, and it can hang or release the wrong ones."
    ),
    experiment="Change the schedule and the sizes. Whatever the answer, the finding stays.",
    variants=(
        FAULT,
        Variant("fixed", "Move the barrier out", fixed=True),
    ),
    sizes=Sizes(n=32, block=32, also_recorded=((256, 256),)),
)

from ..guesses import LUCKY, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, POWERS_OF_TWO, Lesson, Sizes, Variant

LESSON = Lesson(
    name="lockstep-warp",
    title="Trusting a warp to move as one",
    complaint=(
        "I unrolled the last warp with no barriers, as the classic slides do. It was right for years, until "
        "we changed GPU and compiler."
    ),
    guesses=(RIGHT, LUCKY, TOO_SMALL, TOO_LARGE),
    cause=(
        "The trick assumes that all 32 lanes of a warp finish each line before any starts the next, and that "
        "every store really goes to memory. Neither is promised. A lane may run ahead, and the compiler may "
        "keep `cells[t]` in a register, where its neighbours cannot see it."
    ),
    cure=(
        "Read, `syncwarp`, write, `syncwarp`. Better still, pass the values between lanes with shuffles, "
        "which need no shared memory and synchronize as they go."
    ),
    today=(
        "Before Volta (2017) a warp did move as one, and `volatile` was enough. Since then its lanes usually "
        "stay together, so this often still passes, but they are free to drift apart. `volatile` stops the "
        "compiler's shortcut, not the race."
    ),
    experiment="Compare lock-step, which is how the old cards ran, with one thread at a time.",
    variants=(
        FAULT,
        Variant("fixed", "Warp barriers", fixed=True),
        Variant("shuffles", "Shuffles", fixed=True),
    ),
    sizes=Sizes(n=64, block=64, blocks=POWERS_OF_TWO[5:]),
    schedule="one-at-a-time",
)

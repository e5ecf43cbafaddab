from ..guesses import LUCKY, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, POWERS_OF_TWO, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="lockstep-warp",
    title="Trusting a warp to stay in step",
    complaint=(
        "I unrolled the last warp with no barriers, as the classic slides do. It was right for years, until "
        "we changed GPU and compiler."
    ),
    guesses=(RIGHT, LUCKY, TOO_SMALL, TOO_LARGE),
    cause=(
        "A *warp* is a group of 32 threads that usually run together, and each of them is called a *lane*. "
        "The trick assumes that all 32 lanes finish each line before any of them starts the next, and that "
        "every store really goes to memory. CUDA guarantees neither. A lane may run ahead, and the compiler "
        "may keep `cells[t]` in a register, where its neighbours cannot see it."
    ),
    cure=(
        "Call `syncwarp` after reading and again after writing, so that the lanes wait for each other. "
        "Better still, use *shuffles*, which pass values directly between lanes. They need no shared "
        "memory, and they synchronize the lanes by themselves."
    ),
    today=(
        "Before the Volta GPUs of 2017, the lanes of a warp did stay in step, and `volatile` was enough. "
        "Since then its lanes usually stay together, so this often still passes, but they are free to drift "
        "apart. `volatile` stops the compiler from keeping the value in a register, but the race condition "
        "remains."
    ),
    experiment=(
        "Compare the schedule “Lock-step”, which is how old GPUs ran a warp, with “One thread at a time”."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Warp barriers", fixed=True),
        Variant("shuffles", "Shuffles", fixed=True),
    ),
    sizes=LessonSizes(n=64, block=64, blocks=POWERS_OF_TWO[5:]),
    schedule="one-at-a-time",
)

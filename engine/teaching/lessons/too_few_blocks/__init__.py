from ..guesses import EVERY_MULTIPROCESSOR, multiprocessors_at_work
from ..record import SLOW, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="too-few-blocks",
    title="Four blocks for the whole array",
    complaint=(
        "My loop strides over the grid, so it is right for any number of blocks. I chose four, as my laptop "
        "has four cores. A much larger GPU does not make it any faster."
    ),
    asks="An H100 has 132 multiprocessors, which run the blocks. How many of them get any work?",
    guesses=(EVERY_MULTIPROCESSOR, multiprocessors_at_work(64), multiprocessors_at_work(4)),
    cause=(
        "A block stays on one multiprocessor, so four blocks leave nearly all of the GPU idle. Each load "
        "also takes hundreds of clock cycles to come back, which is its *latency*. A GPU hides that wait by "
        "running other warps meanwhile, but here there are hardly any others."
    ),
    cure=(
        "The kernel stays as it is, and only the launch changes. Start enough blocks to fill every "
        "multiprocessor with warps. About a thousand blocks of 256 threads do that on a large GPU, and the "
        "loop takes care of any values beyond them."
    ),
    today=(
        "GPUs have grown much wider, but the wait for memory has hardly shrunk. So a grid that filled an "
        "old card can leave most of a new one idle."
    ),
    experiment="Raise n. Each thread on the left gets more values to add, while the fix starts more blocks.",
    variants=(SLOW, Variant("fixed", "Enough blocks to fill the GPU", fixed=True)),
    sizes=LessonSizes(n=256, block=16),
    topic="speed",
)

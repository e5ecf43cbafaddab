from ..guesses import sectors_per_load
from ..record import POWERS_OF_TWO, SLOW, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="uncoalesced-loads",
    title="Each thread reads its own stretch",
    complaint=(
        "Each of my threads adds 32 neighbouring values, just as I would share the work among CPU cores. "
        "The sum is right, but it is far slower than the library's."
    ),
    asks="Memory is moved in sectors of 32 bytes. How many does one load of a warp (32 threads) touch?",
    guesses=(sectors_per_load(1), sectors_per_load(4), sectors_per_load(32)),
    cause=(
        "The 32 threads of a warp load at the same moment, and the GPU serves them as one request. Here "
        "thread 0 wants `values[0]`, thread 1 wants `values[32]`, and so on. Each of those lies in another "
        "sector, so the request moves 1,024 bytes to deliver 128. Such a load is called *uncoalesced*."
    ),
    cure=(
        "Let neighbouring threads take neighbouring values, and move on by a whole block in each turn. A "
        "warp's 32 values then fill 4 sectors exactly. Each thread still adds 32 values, only not the same "
        "ones, which makes no difference to a sum."
    ),
    today=(
        "The cache keeps the rest of each sector for the thread's next turns, so the slow kernel is not "
        "eight times slower. It loses its time in the cache, which has to serve the 32 threads one by one."
    ),
    experiment="Look at the band under each picture. Blue bytes are used, and amber ones are moved in vain.",
    variants=(SLOW, Variant("fixed", "Neighbours read neighbours", fixed=True)),
    sizes=LessonSizes(n=1024, block=32, blocks=POWERS_OF_TWO[4:]),
    topic="speed",
    overlay="memory",
)

from ..guesses import NEGATIVE, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="int-overflow",
    title="A sum too large for its type",
    complaint="I add up 0, 1, 2, ... as int32. It is right up to 65,536 values. I need 70,000.",
    guesses=(RIGHT, NEGATIVE, TOO_SMALL, TOO_LARGE),
    cause=(
        "Every value fits in an int32, but their sum does not: the largest int32 is 2,147,483,647. Adding 1 "
        "to that wraps around to the most negative int32. The early passes are right, and the answer goes "
        "wrong once the partial sums are large."
    ),
    cure=(
        "Keep the sums in a wider type than the values. Use int64 for the shared cells and the partial "
        "results, and ask for 8 bytes per cell in the launch. The input can stay int32."
    ),
    today=(
        "No GPU reports integer overflow. NumPy sums int32 values in 64 bits, which is why the check on the "
        "CPU gets it right."
    ),
    experiment="Set n to 65,536, then to 65,537.",
    variants=(
        FAULT,
        Variant("fixed", "Sum in int64", fixed=True),
    ),
    sizes=LessonSizes(n=70_000, block=256, tried=((65_536, 256), (65_537, 256))),
    dtype="int32",
    data=("arange", "digits", "ones"),
)

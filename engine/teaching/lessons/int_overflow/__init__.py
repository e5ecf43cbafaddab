from ..guesses import NEGATIVE, RIGHT, TOO_LARGE, TOO_SMALL
from ..record import FAULT, Lesson, Sizes, Variant

LESSON = Lesson(
    name="int-overflow",
    title="A sum too large for its type",
    complaint="I add up 0, 1, 2, ... as int32. It is right up to 65,536 values. I need 70,000.",
    guesses=(RIGHT, NEGATIVE, TOO_SMALL, TOO_LARGE),
    cause=(
        "Every value fits in an int32, but their sum does not: the largest int32 is 2,147,483,647. One more, "
        "and the number wraps round to the most negative. The early passes are right; it goes wrong where "
        "the partial sums grow large."
    ),
    cure=(
        "Keep the sums in a wider type than the values: int64 for the shared cells and the partial results, "
        "and 8 bytes a cell in the launch. The input can stay int32."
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
    sizes=Sizes(n=70_000, block=256, tried=((65_536, 256), (65_537, 256))),
    dtype="int32",
    data=("arange", "digits", "ones"),
)

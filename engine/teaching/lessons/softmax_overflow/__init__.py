from ..guesses import ALL_ZERO, INFINITE, NOT_A_NUMBER, RIGHT
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="softmax-overflow",
    title="A softmax without its maximum",
    complaint=(
        "My softmax is the formula from the book: the exp of each score, divided by the sum of them all. It "
        "passes my tests. In training, the scores keep growing."
    ),
    guesses=(RIGHT, ALL_ZERO, INFINITE, NOT_A_NUMBER),
    cause=(
        "A softmax turns scores into probabilities that add up to 1. The probabilities are small, but the "
        "intermediate numbers are not: `exp(89)` is already too large for a float32, and becomes infinity. "
        "Then the sum is infinite too, and infinity divided by infinity is NaN, *not a number*."
    ),
    cure=(
        "Find the largest score with a tree of its own, and subtract it from every score before `exp`. That "
        "divides the top and the bottom of each fraction by the same number, so the probabilities do not "
        "change. Now the largest term is `exp(0)`, which is 1: nothing overflows, and the sum is never 0."
    ),
    today=(
        "No GPU reports a float that overflows. The NaN goes into whatever is computed from it, so it is "
        "often noticed far from where it began."
    ),
    experiment=(
        "Set the data to digits, which are the same scores minus 10,000. They have the same probabilities, "
        "and now the faulty kernel gets them right. With far-below, every `exp` is 0, and 0 / 0 is NaN too."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Subtract the maximum first", fixed=True),
        Variant(
            "online-softmax",
            "One tree (online-softmax)",
            fixed=True,
            algorithm="online-softmax",
            remark=(
                "It finds the maximum and the sum together. Each sum is kept relative to the largest score "
                "in it, and is scaled down when it meets a larger one."
            ),
        ),
    ),
    sizes=LessonSizes(n=8, block=8, one_block=True),
    op="softmax",
    data=("offset", "digits", "far-below", "arange"),
)

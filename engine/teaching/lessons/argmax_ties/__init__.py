from ..guesses import ANOTHER_PEAK, LUCKY, NO_PEAK, RIGHT
from ..record import FAULT, Lesson, Sizes, Variant

LESSON = Lesson(
    name="argmax-ties",
    title="An argmax that compares only values",
    complaint=(
        "My argmax gives the index of the largest value. On random fractions it always agrees with NumPy. "
        "Then I gave it marks out of 9."
    ),
    guesses=(RIGHT, LUCKY, ANOTHER_PEAK, NO_PEAK),
    cause=(
        "Of equal values, an argmax should give the first. With `>`, a thread keeps its own value in a tie, "
        "so the lower *thread* wins. But the tree moves values: after one round, a lower thread can hold a "
        "value from further on in the input. With `>=`, other inputs go wrong."
    ),
    cure=(
        "Compare the pair. The larger value wins, and of two equal values, the one with the smaller index. "
        "Then it no longer matters which thread holds which, or in what order they meet."
    ),
    today=(
        "This is no race: every GPU gives the same index, every time. Ties are rare among random fractions, "
        "and common among whole numbers and in half precision."
    ),
    experiment="Set the data to distinct, or to ones. A test on either would pass.",
    variants=(
        FAULT,
        Variant("fixed", "Break ties by index", fixed=True),
    ),
    sizes=Sizes(n=16, block=16, one_block=True),
    op="argmax",
    data=("digits", "distinct", "ones", "ties"),
)

from ..guesses import ANOTHER_PEAK, LUCKY, NO_PEAK, RIGHT
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="argmax-ties",
    title="An argmax that compares only values",
    complaint=(
        "My argmax gives the index of the largest value. On random fractions it always agrees with NumPy. "
        "Then I gave it whole numbers from 0 to 9."
    ),
    guesses=(RIGHT, LUCKY, ANOTHER_PEAK, NO_PEAK),
    cause=(
        "When several values are equal, an argmax should give the index of the first one. With `>`, a "
        "thread keeps its own value in a tie, so the lower *thread* wins. But the tree moves values: after "
        "one round, a lower thread can hold a value from later in the input. Changing `>` to `>=` only "
        "makes other inputs go wrong."
    ),
    cure=(
        "Compare both the value and the index. The larger value wins. If the values are equal, the smaller "
        "index wins. Then it no longer matters which thread holds which value."
    ),
    today=(
        "This is not a race condition: every GPU gives the same index, every time. Ties are rare among "
        "random fractions, and common among whole numbers and in half precision."
    ),
    experiment="Set the data to distinct, or to ones. A test with either of them would pass.",
    variants=(
        FAULT,
        Variant("fixed", "Break ties by index", fixed=True),
    ),
    sizes=LessonSizes(n=16, block=16, one_block=True),
    op="argmax",
    data=("digits", "distinct", "ones", "ties"),
)

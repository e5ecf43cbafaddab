from ..guesses import LEFTOVERS, RIGHT, TOO_SMALL, exactly
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="wrong-identity",
    title="A maximum padded with zero",
    complaint=(
        "I turned my sum into a maximum by changing one line. Then I gave it winter temperatures, all below "
        "zero."
    ),
    guesses=(RIGHT, exactly(0), TOO_SMALL, LEFTOVERS),
    cause=(
        "Threads past the end of the input pad their cells with 0. A 0 does not change a sum, but it takes "
        "part in a maximum like any other value, and it is larger than every negative value."
    ),
    cure=(
        "Pad with the operation's *identity*, the value that changes nothing: 0 for a sum, 1 for a product, "
        "minus infinity for a maximum, plus infinity for a minimum."
    ),
    today=(
        "Every GPU gives the same wrong answer, every time. In C++, beware of `FLT_MIN`: it is the smallest "
        "positive float, not the most negative."
    ),
    experiment="Set the data to digits, or n to 32. Either one hides the fault.",
    variants=(
        FAULT,
        Variant("fixed", "Pad with minus infinity", fixed=True),
    ),
    sizes=LessonSizes(n=20, block=32, tried=((32, 32),)),
    op="max",
    data=("negative", "digits", "signed"),
)

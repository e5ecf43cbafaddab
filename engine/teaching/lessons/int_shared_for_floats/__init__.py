from ..guesses import RIGHT, TOO_LARGE, TOO_SMALL, exactly
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="int-shared-for-floats",
    title="Floats in an integer array",
    complaint=(
        "My kernel passed every test with 1.0, 2.0, 3.0. On real measurements, all between 0 and 1, it fails."
    ),
    guesses=(RIGHT, exactly(0), TOO_SMALL, TOO_LARGE),
    cause=(
        "The shared array is declared `int32`. Storing a float in it cuts off the fraction, with no warning, "
        "before a single addition is made. Whole numbers have no fraction to lose, so the tests passed."
    ),
    cure="Give the shared array the type of the values, and put fractions in your tests.",
    today="Every GPU gives the same wrong answer, every time, with no error: the conversion is legal code.",
    experiment="Set the data to digits, and the faulty kernel gets the right answer.",
    variants=(
        FAULT,
        Variant("fixed", "Declare the array float32", fixed=True),
    ),
    sizes=LessonSizes(n=16, block=16),
    data=("uniform", "digits", "ones"),
)

from ..guesses import CLOSE, FAR_OFF, INFINITE, RIGHT
from ..record import FAULT, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="variance-cancels",
    title="A variance from the sum of squares",
    complaint=(
        "I get the variance in one pass, from the sum of the values and the sum of their squares. The "
        "algebra is right, and so are my tests. My real readings all lie near 10,000."
    ),
    guesses=(RIGHT, CLOSE, FAR_OFF, INFINITE),
    cause=(
        "The variance is the mean squared distance from the mean. This formula gets it as the difference of "
        "two huge numbers, and a float32 keeps only about 7 digits of each. Those are the digits in which "
        "the two agree, so they *cancel*. The digits that held the answer were already lost to rounding."
    ),
    cure=(
        "Subtract first, and square afterwards. One tree finds the mean. Each thread then takes its value's "
        "distance from the mean, which is small. A second tree adds the squares of those distances."
    ),
    today=(
        "Every GPU rounds as your CPU does, so the same formula fails there too. A float64 only delays the "
        "problem until the values are further from zero."
    ),
    experiment=(
        "Set the block size to 64: the values differ, and yet their variance comes out as 0. Then set the "
        "data to digits, which are the same values minus 10,000, and the answer is right."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Subtract the mean first", fixed=True),
        Variant(
            "welford",
            "One tree (welford)",
            fixed=True,
            algorithm="welford",
            remark=(
                "It needs no second tree. Each cell holds a count, a mean, and the squared distances from "
                "that mean, and two cells are merged using the difference between their means. No large "
                "value is squared."
            ),
        ),
    ),
    sizes=LessonSizes(n=4, block=4, one_block=True, also_recorded=((64, 64),)),
    op="variance",
    data=("offset", "digits", "uniform"),
)

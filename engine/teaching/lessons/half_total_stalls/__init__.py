from ..guesses import INFINITE, RIGHT, exactly
from ..record import FAULT, POWERS_OF_TWO, Lesson, LessonSizes, Variant

LESSON = Lesson(
    name="half-total-stalls",
    title="A total in half precision",
    complaint=(
        "My values are float16, so my total is too. That type goes up to 65,504, and I am nowhere near it: "
        "my count stands at 2,044, and I add a few more ones."
    ),
    guesses=(RIGHT, exactly(2044), exactly(2048), INFINITE),
    cause=(
        "A float16 keeps about 3 digits. It can hold every whole number up to 2,048, but above that only "
        "every second one. So 2,048 + 1 is rounded back to 2,048, and so is every further addition of 1: "
        "the total *stalls*. Every float type does this. A bfloat16 stalls at 256, and a float32 at "
        "16,777,216."
    ),
    cure=(
        "Store the values in half precision, but add them in float32. Declare the shared cells as float32, "
        "and ask for 4 bytes per cell in the launch. The input stays as small as it was. A tree helps too, "
        "since it adds values of similar size."
    ),
    today=(
        "Every GPU gives the same wrong answer, every time, and no error. One thread adds here so that you "
        "can follow it; in a real kernel, each thread's own running total can stall in the same way."
    ),
    experiment=(
        "Set the block size to 1,024. That adds nearly a thousand more ones, but the total stays the same. "
        "Then set the data to arange, and the total does overflow."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Add in float32", fixed=True),
    ),
    sizes=LessonSizes(n=32, block=32, blocks=POWERS_OF_TWO[4:], one_block=True, tried=((1024, 1024),)),
    dtype="float16",
    data=("head-start", "ones", "arange"),
)

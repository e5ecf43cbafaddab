from ..guesses import INFINITE, RIGHT, exactly
from ..record import FAULT, POWERS_OF_TWO, Lesson, Sizes, Variant

LESSON = Lesson(
    name="half-total-stalls",
    title="A total in half precision",
    complaint=(
        "My values are float16, so my total is too. That type goes up to 65,504, and I am nowhere near it: "
        "my count stands at 2,044, and I add a few more ones."
    ),
    guesses=(RIGHT, exactly(2044), exactly(2048), INFINITE),
    cause=(
        "A float16 keeps about 3 digits. Up to 2,048 it has every whole number, and from there only every "
        "second one. So 2,048 + 1 is rounded back to 2,048, and so is the next, and the next: the total "
        "*stalls*. Every float type does this, a bfloat16 at 256 and a float32 at 16,777,216."
    ),
    cure=(
        "Store the values in half precision, and add them in float32: float32 cells, and 4 bytes a cell in "
        "the launch. The input stays as small as it was. A tree helps too, since it adds values of like size."
    ),
    today=(
        "Every GPU gives the same wrong answer, every time, and no error. One thread adds here so that you "
        "can follow it; in a real kernel, each thread's own running total can stall in the same way."
    ),
    experiment=(
        "Set the block size to 1,024: nearly a thousand more ones, and the same total. Then set the data to "
        "arange, and the total does overflow."
    ),
    variants=(
        FAULT,
        Variant("fixed", "Add in float32", fixed=True),
    ),
    sizes=Sizes(n=32, block=32, blocks=POWERS_OF_TWO[4:], one_block=True, tried=((1024, 1024),)),
    dtype="float16",
    data=("head-start", "ones", "arange"),
)

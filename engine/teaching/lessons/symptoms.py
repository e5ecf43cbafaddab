"""The way in: what people see, and the lessons that can cause it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Symptom:
    name: str
    complaint: str
    today: str
    """How to read old reports of it on a current GPU."""
    causes: tuple[tuple[str, str], ...]
    """Each is a lesson's name, and the sign that points to it."""


_SYMPTOMS = (
    Symptom(
        "half",
        "My sum is half of what it should be",
        "Old reports of half often come down to too little shared memory. A current GPU tends to answer that "
        "with an error, so if you do get a number, look at the other causes first.",
        (
            ("short-shared-size", "You changed to an 8-byte type, or typed the size of a value as 4."),
            ("every-block-writes-cell-zero", "Half with two blocks, a quarter with four."),
            ("odd-block-size", "The block size is not a power of two."),
            ("cross-block-race", "Half in some runs, more in others."),
            ("int-shared-for-floats", "The answer is a whole number, and your values are not."),
        ),
    ),
    Symptom(
        "small-only",
        "It works up to 8 elements, or for some sizes only",
        "Old cards could let a small overrun of shared memory pass, so tiny arrays worked and larger ones "
        "went wrong. A current GPU tends to stop with an error where they gave a wrong number.",
        (
            ("missing-shared-size", "Only the tiniest arrays work, if any."),
            ("every-block-writes-cell-zero", "Right as long as one block is enough."),
            ("unwritten-tail", "Right when n is a multiple of the block size."),
            ("odd-block-size", "Right when the block size is a power of two."),
            ("scan-in-place", "A scan is right while one warp is enough."),
            ("in-place-second-pass", "Right until the second pass needs several blocks."),
            ("int-overflow", "Right up to some large n, then negative."),
        ),
    ),
    Symptom(
        "emulator",
        "It's right in the emulator, or on another GPU",
        "An emulator runs threads in turn, and cards before Volta ran a warp in strict lock-step. Both hide "
        "races that a current GPU can show, though it need not.",
        (
            ("racy-accumulator", "Many threads do += on one cell."),
            ("missing-barrier", "Threads read what others wrote, with no barrier between."),
            ("lockstep-warp", "The last 32 threads finish with no barriers."),
            ("unguarded-up-sweep", "The index doubles at each level, and nothing tests it."),
            ("barrier-in-branch", "A barrier stands inside an if."),
        ),
    ),
    Symptom(
        "varies",
        "Sometimes 768, sometimes 384: it changes between runs",
        "A current GPU runs far more blocks at once than the cards in old reports. Some races now go wrong "
        "every time, and others almost never. Both are still bugs.",
        (
            ("cross-block-race", "Blocks add into one cell, and large parts go missing."),
            ("every-block-writes-cell-zero", "You get one block's sum, but not always the same block's."),
            ("in-place-second-pass", "Later passes reuse one array, and only large n goes wrong."),
            ("missing-barrier", "It happens even with one block."),
            ("unwritten-tail", "It depends on what ran before."),
            ("float-order", "Only the last digits change."),
        ),
    ),
    Symptom(
        "crash",
        "I get a CUDA error, or it hangs",
        "These kernels gave wrong numbers, or even right ones, in old reports. An illegal address is "
        "reported by a later call, not by the launch, and every CUDA call then fails until you restart.",
        (
            ("missing-shared-size", "Illegal address, and the shared array is dynamic."),
            ("short-shared-size", "Illegal address after a change of type."),
            ("unguarded-up-sweep", "Illegal address, although the size is right."),
            ("barrier-in-branch", "No error: it never returns."),
        ),
    ),
    Symptom(
        "data",
        "It's right on my test data, wrong on real data",
        "Here old and new GPUs agree: the same wrong answer every time, and no error. All ones is the worst "
        "test there is, so try fractions, negative values and large ones.",
        (
            ("int-shared-for-floats", "Right on whole numbers, wrong on fractions."),
            ("wrong-identity", "A maximum or minimum comes out as 0."),
            ("int-overflow", "Positive values give a negative sum."),
            ("float-order", "It differs from the CPU in the last digits."),
            ("half-total-stalls", "The values are float16, and the total stops growing."),
        ),
    ),
    Symptom(
        "tiny",
        "I get 0, 1, or next to nothing",
        "Old reports of a zero are often a kernel that failed while nobody checked for errors. Numba raises "
        "them for you; in C++, check what cudaDeviceSynchronize returns.",
        (
            ("racy-accumulator", "A count that should be in the hundreds is 1."),
            ("missing-shared-size", "The output still holds what it held before."),
            ("int-shared-for-floats", "Every value is below 1."),
            ("wrong-identity", "It is a maximum, and every value is negative."),
        ),
    ),
    Symptom(
        "next",
        "My softmax, variance, argmax or scan is off",
        "These are built from the same tree as a sum, so check its faults too. The ones here stop no GPU, "
        "old or new, and most tests miss them: try values far from zero, equal values, and a large block.",
        (
            ("softmax-overflow", "A softmax gives NaN once the scores are large."),
            ("variance-cancels", "A variance is far off, or 0, when the values lie far from zero."),
            ("argmax-ties", "It points at a largest value, but not at the one that NumPy finds."),
            ("scan-in-place", "Some running totals are too large, in some runs."),
            ("half-total-stalls", "A float16 total sticks at a power of two."),
        ),
    ),
)

SYMPTOMS = {symptom.name: symptom for symptom in _SYMPTOMS}

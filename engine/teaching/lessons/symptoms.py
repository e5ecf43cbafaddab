"""The symptoms that people see, each with the lessons whose faults can cause it."""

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
        "In old reports, half of the sum was often caused by too little shared memory. A current GPU "
        "usually stops with an error in that case, so if you do get a number, look at the other causes "
        "first.",
        (
            ("short-shared-size", "You changed to an 8-byte type, or typed the size of a value as 4."),
            ("every-block-writes-cell-zero", "You get half with two blocks, and a quarter with four."),
            ("odd-block-size", "The block size is not a power of two."),
            ("cross-block-race", "You get half in some runs, and more in others."),
            ("int-shared-for-floats", "The answer is a whole number, and your values are not."),
        ),
    ),
    Symptom(
        "small-only",
        "It works up to 8 elements, or for some sizes only",
        "Old GPUs sometimes ignored a small overrun of shared memory, so tiny arrays worked and larger ones "
        "went wrong. A current GPU tends to stop with an error instead.",
        (
            ("missing-shared-size", "Only the tiniest arrays work, if any."),
            ("every-block-writes-cell-zero", "It is right as long as one block is enough."),
            ("unwritten-tail", "It is right when n is a multiple of the block size."),
            ("odd-block-size", "It is right when the block size is a power of two."),
            ("scan-in-place", "A scan is right for up to 32 values, which is one warp of threads."),
            ("in-place-second-pass", "It is right until the second pass needs several blocks."),
            ("int-overflow", "It is right up to some large n, and then it is negative."),
        ),
    ),
    Symptom(
        "emulator",
        "It's right in the emulator, or on another GPU",
        "An emulator runs one thread at a time. GPUs before 2017 kept each warp (a group of 32 threads) "
        "exactly in step. Both hide race conditions that may show on a current GPU.",
        (
            ("racy-accumulator", "Many threads do += on one cell."),
            ("missing-barrier", "Threads read what others wrote, with no barrier between."),
            ("lockstep-warp", "The last 32 threads finish with no barriers."),
            ("unguarded-up-sweep", "The index doubles at each level, and nothing tests it."),
            ("barrier-in-branch", "A barrier is inside an if statement."),
        ),
    ),
    Symptom(
        "varies",
        "Sometimes 768, sometimes 384: it changes between runs",
        "A current GPU runs far more blocks at once than the GPUs in old reports. Some races now go wrong "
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
            ("missing-shared-size", "The error is an illegal address, and the shared array is dynamic."),
            ("short-shared-size", "The error is an illegal address, after a change of type."),
            ("unguarded-up-sweep", "The error is an illegal address, although the size is right."),
            ("barrier-in-branch", "There is no error, but the kernel never returns."),
        ),
    ),
    Symptom(
        "data",
        "It's right on my test data, wrong on real data",
        "Old and new GPUs behave alike here: they give the same wrong answer every time, with no error. An "
        "input of all ones hides most bugs, so try fractions, negative values and large ones.",
        (
            ("int-shared-for-floats", "It is right on whole numbers, and wrong on fractions."),
            ("wrong-identity", "A maximum or minimum comes out as 0."),
            ("int-overflow", "Positive values give a negative sum."),
            ("float-order", "It differs from the CPU in the last digits."),
            ("half-total-stalls", "The values are float16, and the total stops growing."),
        ),
    ),
    Symptom(
        "tiny",
        "I get 0, 1, or a very small number",
        "In old reports, a zero often meant that the kernel had failed and nobody checked for errors. Numba "
        "raises them for you; in C++, check what cudaDeviceSynchronize returns.",
        (
            ("racy-accumulator", "A count that should be in the hundreds is 1."),
            ("missing-shared-size", "The output still holds what it held before."),
            ("int-shared-for-floats", "Every value is below 1."),
            ("wrong-identity", "It is a maximum, and every value is negative."),
        ),
    ),
    Symptom(
        "next",
        "My softmax, variance, argmax or scan is wrong",
        "These are built from the same tree as a sum, so check its faults too. These bugs cause no error on "
        "any GPU, and most tests miss them. Try values far from zero, equal values, and a large block.",
        (
            ("softmax-overflow", "A softmax gives NaN once the scores are large."),
            ("variance-cancels", "A variance is far off, or 0, when the values lie far from zero."),
            ("argmax-ties", "It points at a largest value, but not at the one that NumPy finds."),
            ("scan-in-place", "Some running totals are too large, in some runs."),
            ("half-total-stalls", "A float16 total sticks at a power of two."),
        ),
    ),
    Symptom(
        "slow",
        "Right, but slow",
        "Old advice is mostly about the tree. On a current GPU, it matters far more how the input is read "
        "and how many threads share one cell. `reduction-lab profile` names the limit of your own kernel.",
        (
            ("uncoalesced-loads", "Each thread loops over a stretch, or a row, of its own."),
            ("atomic-per-thread", "Every thread adds to the result with an atomic."),
            ("too-few-blocks", "The grid has one block, or only a few."),
        ),
    ),
)

SYMPTOMS = {symptom.name: symptom for symptom in _SYMPTOMS}

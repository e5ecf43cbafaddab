"""What Explore and Compare say, in the app and on the site. It is Markdown."""

ABOUT = (
    "A GPU shares an array out among blocks of threads. You are watching **one block of {threads} threads** "
    "work on its part, and each box with a number is a cell of memory. Press **Play**."
)
PRIMER = """
A **reduction** turns many values into one, such as their sum. A GPU does it with many **threads** at
once. Threads come in **blocks**. Each block copies its part of the array from **global memory** into its
own small, fast **shared memory**, and combines pairs of cells there until one value is left. The
**stride** is the distance between the two cells of a pair. At a **barrier**, every thread waits until
the whole block has caught up, so that nobody reads a cell too early. Blocks cannot wait for each other,
so their results are reduced by another launch: the next **pass**. A **warp** is 32 threads that run
together. With a **shuffle** they read each other's **registers** directly, with no shared memory at all.

Press **Play**, or step with **←** and **→**. Point at a cell to see who wrote it, and click it to light
up the inputs that it is made of.
"""
PRIMER_TITLE = "New to CUDA? The words on this page"
COSTS = "The one block is block 0 of pass 0. Choose Warps or Banks in the player to see where."

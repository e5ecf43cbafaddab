"""Explore: one run, step by step, and then all of its blocks."""

from collections.abc import Iterator

from ...analysis.report import Report
from ...core.problems import problems
from ...figures.sheets.sheet import settings_text
from ...figures.summary import overview, panels
from ...figures.summary.result_panel import result_html
from ...figures.summary.vector import is_vector
from ...kernels import Algorithm
from .parts import Folded, Heading, Overview, Panel, Part, Player, Prose, Slot

INTRODUCTION = (
    "A GPU splits the array among blocks of threads. You are watching **one block of {threads} threads** "
    "work on its part of the {problem}. Each box is a memory cell. Press **Play**."
)
PRIMER = """
A **reduction** turns many values into one, such as their sum. A GPU does this with many **threads** at once.

- A **kernel** is the function that every thread runs. Starting it is called a **launch**.
- A **block** is a group of threads that can share memory and wait for each other.
- **Global memory** is the GPU's large main memory. It is read in **sectors** of 32 bytes.
- **Shared memory** is a small, fast memory that belongs to one block. The block copies its part of the array
  into it, and combines pairs of cells until one value is left.
- The **stride** is the distance between the two cells of a pair.
- At a **barrier**, each thread waits until the whole block has arrived, so that no thread reads a cell too
  early.
- Blocks cannot wait for each other, so another launch reduces their results. Each launch is one **pass**.
- A **warp** is a group of 32 threads that run together. Each of its threads is a **lane**.
- A **register** holds one thread's own variable. With a **shuffle**, the lanes of a warp read each other's
  registers, without using shared memory.
- Shared memory is divided into 32 **banks**. When threads of one warp want different cells of the same bank,
  they must take turns. This is a **bank conflict**.

Press **Play**, or step with **←** and **→**. Point at a cell to see which thread wrote it. Click a cell to
highlight the inputs that its value was made from.
"""


def explore_layout(
    report: Report, algorithm: Algorithm | None, title: str, about: str = ""
) -> Iterator[Part]:
    """A saved run has no `algorithm`. `title` and `about` are those of the player."""
    # The first screen has room for either the introduction or a long result.
    has_room = algorithm and not (report.comparison.note or is_vector(report))
    problem = problems()[report.trace.op or "sum"].title if has_room else ""
    yield Prose(INTRODUCTION.format(threads=report.story.threads, problem=problem) if has_room else "")
    yield Player((report,), title, about, result=result_html(report))
    if report.findings:
        yield Panel(panels.findings_html(report, "player"))

    yield Heading(overview.heading(report))
    if algorithm:
        yield Prose(f"**{algorithm.title}.** {algorithm.summary}")
    yield Slot("blocks")
    yield Overview(report, title, f"{settings_text(report)} · {report.trace.origin.label}")
    yield Panel(panels.totals_html({"Total": report}))
    yield Folded("New to CUDA? The words on this page", [Prose(PRIMER)])

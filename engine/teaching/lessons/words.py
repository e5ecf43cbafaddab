"""What the clinic says around a lesson, in the app and on the site. It is Markdown, unless called plain."""

from ...analysis.report import Report
from ...backends.model.schedule import Schedule
from ...core.data.patterns import PATTERNS
from ...core.text import counted
from ...figures.canvas.numbers import result_text
from .case import Case
from .record import Lesson

ON_GPU = "gpu"
SCHEDULE_TITLES = {
    ON_GPU: "This GPU's own",
    "lock-step": "Lock-step",
    "one-at-a-time": "One thread at a time",
    "warps-reversed": "Warps reversed",
    "random": "Random",
}
ASKING = "What does your kernel do?"
METHOD = (
    "Each cause is a lesson with a real faulty kernel. You predict what it does, then watch it run beside "
    "its fix."
)
BY_SCHEDULE = (
    "**The answer under each schedule.** A schedule is an order in which the CPU model runs the threads. "
    "Click one to play it."
)
NOT_RUN = "No GPU has run this kernel at these settings."
_FEW = 16
"""A question lists its inputs if there are at most this many."""


def order_title(order: Schedule) -> str:
    return f"Random {order.seed}" if order.name == "random" else SCHEDULE_TITLES[order.name]


def headings(lesson: Lesson) -> tuple[str, str]:
    """The headings over the lesson's cause and over its cure."""
    if lesson.topic == "rounding":
        return "Why they differ", "What to do"
    return "What goes wrong" if lesson.has_bug else "Why it is slow", "The fix"


def fault_label(lesson: Lesson) -> str:
    return "Order of addition" if lesson.topic == "rounding" else "Fault"


def on_model(schedule: str) -> str:
    return f"the CPU model (a simulated GPU), under the schedule “{SCHEDULE_TITLES[schedule]}”"


def question(case: Case) -> str:
    """The rest of the sentence that begins "We will run it on ...,", and the question."""
    values = result_text(tuple(case.values.tolist()), most=_FEW) if case.n <= _FEW else PATTERNS[case.data]
    return (
        f"with {case.block} threads per block. The input is {case.n:,} values of {case.lesson.dtype} "
        f"({values.strip('[]')}), and the right answer is **{result_text(case.expected, most=8)}**. "
        f"{case.lesson.asks}"
    )


def judgement(guess: str, outcome: str, came_true: bool) -> tuple[str, str]:
    """A prediction's verdict, and the reason."""
    if came_true:
        return "✓ Well predicted.", f"You said: *{guess}*. That is what this run did."
    return "Not this time.", f"You said: *{guess}*. What happened: **{outcome}**."


def remarks(lesson: Lesson, fault: Report) -> str:
    """Remarks on what the player shows, as plain text."""
    shown, passes = fault.trace.shown, fault.trace.passes
    lines: list[str] = []
    if fault.findings and sum(each.blocks for each in passes) > 1:
        blocks = counted(passes[shown.launch].blocks, "block")
        lines.append(
            f"This is block {shown.block} of pass {shown.launch} ({blocks}), where it first goes wrong.",
        )
    if lesson.has_bug and not fault.findings:
        lines.append("At these settings the fault does not happen, so a test with them would pass.")
    if note := fault.trace.origin.note:
        lines.append(f"The picture comes from the CPU model. {note}")
    return " ".join(filter(None, [*lines, fault.trace.unfinished]))

"""What the clinic says round a lesson, in the app and on the site. It is Markdown, unless called plain."""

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
METHOD = "Each cause is a real faulty kernel. You predict what it does, then watch it run beside its fix."
BY_SCHEDULE = "**The CPU model's answer under each schedule.** Click one to play it."
NOT_RUN = "No GPU has run this one at these settings."
_FEW = 16
"""So many inputs are listed in a question."""


def order_title(order: Schedule) -> str:
    return f"Random {order.seed}" if order.name == "random" else SCHEDULE_TITLES[order.name]


def headings(lesson: Lesson) -> tuple[str, str]:
    """Over its cause, and over its cure."""
    return ("What goes wrong", "The fix") if lesson.has_bug else ("Why they differ", "What to do")


def fault_label(lesson: Lesson) -> str:
    return "Fault" if lesson.has_bug else "Order of addition"


def on_model(schedule: str) -> str:
    return f"the CPU model ({SCHEDULE_TITLES[schedule].lower()})"


def question(case: Case) -> str:
    """It follows "We will run it on ...,"."""
    values = result_text(tuple(case.values.tolist()), most=_FEW) if case.n <= _FEW else PATTERNS[case.data]
    return (
        f"with {case.block} threads a block. The input is {case.n:,} values of {case.lesson.dtype} "
        f"({values.strip('[]')}), and the right answer is **{result_text(case.expected, most=8)}**. "
        "What do you predict?"
    )


def judgement(guess: str, outcome: str, came_true: bool) -> tuple[str, str]:
    """A prediction's verdict, and the reason."""
    if came_true:
        return "✓ Well predicted.", f"You said: *{guess}*. That is what this run did."
    return "Not this time.", f"You said: *{guess}*. The run says: **{outcome}**."


def remarks(lesson: Lesson, fault: Report) -> str:
    """On what the player shows. It is plain."""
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
        lines.append(f"The picture is the CPU model's. {note}")
    return " ".join(filter(None, [*lines, fault.trace.unfinished]))

"""The bug clinic's first screen: the symptoms, and the lessons that can cause the chosen one."""

from collections.abc import Iterator

from ..lessons import LESSONS, Symptom, words
from .parts import Columns, Folded, Heading, Links, PageLink, Part, Prose, Slot


def symptoms_layout(chosen: Symptom) -> Iterator[Part]:
    """The slot "symptoms" is for the control that chooses one."""
    causes = [PageLink(LESSONS[name].title, {"lesson": name}, note=sign) for name, sign in chosen.causes]
    asking: list[Part] = [Heading(words.ASKING), Slot("symptoms"), Prose(words.METHOD, "quiet")]
    answering: list[Part] = [
        Heading("Possible causes"),
        Links("causes", causes, "rows"),
        Prose(f"**On old and new GPUs.** {chosen.today}", "aside"),
    ]
    yield Columns([asking, answering], widths=(2, 3))
    every = [PageLink(lesson.title, {"lesson": name}) for name, lesson in LESSONS.items()]
    yield Folded(f"All {len(LESSONS)} lessons", [Links("lessons", every)])

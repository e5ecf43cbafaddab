"""A run's phases: as a ribbon above a picture, and as brackets beside the rows of a tree."""

from ...analysis.story import Story
from ..canvas.drawing import Box, Drawing, Label, first_fitting, rectangle, text_width

RIBBON = 24
"""The height of the ribbon."""
HEADING = 14
"""The room above a phase's rows for its name."""
_TALL = 18
_POINT = 6
_SIZE = 11.5


def phase_at(story: Story, step: int) -> range:
    """The steps of a step's phase; all of them, in a story with no phases."""
    return next((steps for _, steps in story.phases if step in steps), range(len(story.steps)))


def draw_ribbon(drawing: Drawing, story: Story, step: int, area: Box) -> None:
    """As many phases as fit round that of the step, which is picked out."""
    widest = max(text_width(name, _SIZE, "bold") for name, _ in story.phases) + 2 * _POINT + 4
    most = max(1, min(len(story.phases), int(area.width // widest)))
    now = sum(steps.stop <= step for _, steps in story.phases)
    first = max(0, min(now - most // 2, len(story.phases) - most))
    width = (area.width - _POINT) / most
    for place, (name, steps) in enumerate(story.phases[first : first + most]):
        box = Box(area.x + place * width, area.y, width - 2, _TALL)
        notch, current = _POINT * (first + place > 0), step in steps
        drawing.path(
            "phase" if current else "spent",
            f"M{box.x:.1f},{box.y:.1f}H{box.right:.1f}L{box.right + _POINT:.1f},{box.middle:.1f}"
            f"L{box.right:.1f},{box.bottom:.1f}H{box.x:.1f}L{box.x + notch:.1f},{box.middle:.1f}Z",
        )
        colour, text = "on-strong" if current else "muted", first_fitting(box.width, _SIZE, name, face="bold")
        drawing.write(Label(box.centre + _POINT / 2, box.middle, text, _SIZE, colour, "middle", "bold"))


def draw_bracket(drawing: Drawing, name: str, beside: Box, current: bool) -> None:
    """`beside` is the gutter, from above the phase's first row to the foot of its last."""
    drawing.path("phase" if current else "live", rectangle(beside._replace(width=3)))
    size = 11 if text_width(name, 11, "bold") <= beside.width - 8 else 10
    text, colour = first_fitting(beside.width - 6, size, name, face="bold"), "text" if current else "muted"
    drawing.write(Label(beside.x + 6, beside.y + size / 2, text, size, colour, "start", "bold"))

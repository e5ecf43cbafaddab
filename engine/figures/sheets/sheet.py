"""What surrounds a picture that leaves the page: title, settings, origin, findings and caption.

Text that is too long for a line wraps, so each part says how tall it is.
"""

import textwrap
from collections.abc import Sequence

from ...analysis.costs.totals import in_brief
from ...analysis.report import Report
from ...core.text import visible
from ..block.cells import step_title
from ..canvas.drawing import Box, Drawing, Label, line, rectangle, shortened, text_width, wrapped
from ..canvas.numbers import result_text
from ..summary import vector

MARGIN = 16
LEADING = 1.3
CAPTION_TYPE = 14
NARROW = 700
"""Less than this is half a sheet."""
MOST_LINES = 6
"""The most lines of any one text. Only a made-up trace file has more, and it is cut there."""

_IN_TITLE = ("algorithm", "lesson", "variant")
_DEFAULTS = {"dtype": "float32", "op": "sum", "data": "digits", "seed": 0}
_WORDED = {"n": "array size {}", "block": "{} threads per block", "dtype": "{}", "op": "{}"}


def joint_title(titles: Sequence[str]) -> str:
    """Two runs' titles as one. What both have before a bracket is said once."""
    shared = titles[0].partition(" (")[0] + " ("
    if all(title.startswith(shared) and title.endswith(")") for title in titles):
        return f"{shared}{', and '.join(title[len(shared) : -1] for title in titles)})"
    return " and ".join(titles)


def settings_text(report: Report) -> str:
    """The size, the block and any setting that is not the default; and which part of the run is shown."""
    trace, parts = report.trace, []
    for name, value in trace.settings.items():
        unnamed = name == "op" and value in ("none", "reference")
        if name not in _IN_TITLE and _DEFAULTS.get(name) != value and not unnamed:
            shown = f"{value:,}" if isinstance(value, int) else value
            parts.append(
                _WORDED[name].format(shown) if name in _WORDED else f"{name.replace('_', ' ')} {shown}"
            )
    part = f"the first {len(report.story.steps)} steps of " if report.story.omitted_steps else ""
    if part or sum(each.blocks for each in trace.passes) > 1:
        which = f" of pass {trace.shown.launch}" if len(trace.passes) > 1 else ""
        parts.append(f"showing {part}block {trace.shown.block:,}{which}")
    return " · ".join(parts)


def outcome_text(report: Report) -> str:
    dtype = report.trace.dtype
    text = "No result" if report.result is None else f"Result {result_text(report.result, dtype)}"
    if vector.is_vector(report) and len(report.comparison.wrong):
        first = next(each for each in vector.elements(report, 3) if each.wrong)
        place = first.place if "[" in first.place else f"[{first.place}]"
        text = f"Result: {vector.tally(report)}; {place} is {first.result}, and should be {first.expected}"
    elif vector.is_vector(report) and vector.length(report) > 4:
        text = f"Result: {vector.tally(report)}"
    elif report.correct is False:
        text += f", expected {result_text(report.expected, dtype)}"
    verdict = report.standing.headline
    return f"{text} · {verdict[0].lower()}{verdict[1:]}"


def totals_text(report: Report) -> str:
    return in_brief(report.trace.totals) if report.trace.totals else ""


def findings_text(report: Report, step: int | None = None) -> str:
    """The headlines of all the findings, or of those at one step."""
    chosen = [finding for finding in report.findings if step in (None, finding.step)]
    return " · ".join(
        dict.fromkeys(f"{f.headline} (line {f.line})" if f.line > 0 else f.headline for f in chosen)
    )


def caption_text(report: Report, step: int) -> str:
    story = report.story
    if not story.steps:
        return "This block has no steps."
    cut = story.omitted_steps and step == len(story.steps) - 1
    return story.steps[step].caption + (" The later steps are not shown." if cut else "")


def step_heading(report: Report, step: int) -> str:
    return step_title(report.story, step) if report.story.steps else "No steps"


def folded(text: str, width: float, size: float, face: str = "plain", most: int = MOST_LINES) -> list[str]:
    """The text in lines of at most `width`."""
    width /= text_width("0", 1, face) / text_width("0", 1)
    longest = max(int(width / size / 0.7), 1)
    words = (
        part
        for word in visible(text[:4000]).split()
        for part in (textwrap.wrap(word, longest) if text_width(word, size) > width else [word])
    )
    lines = wrapped(" ".join(words), width, size)
    return (
        [*lines[: most - 1], shortened(" ".join(lines[most - 1 :]), width, size)] if lines[most:] else lines
    )


def draw_header(
    drawing: Drawing, report: Report, area: Box, title: str | None = None, least: float = 0
) -> float:
    """Title and origin, settings and result, totals, findings. Returns its height, at least `least`."""
    trace = report.trace
    tone = "fault" if report.exit_status else "muted"
    name = Label(0, 0, title or trace.title, 18, "text", "start", "bold")
    origin = Label(0, 0, trace.origin.label, 13, "text", "end", "bold")
    if name.box.width + origin.box.width + 20 > area.width or area.width < NARROW:
        name = name._replace(size=15)
    y = _write_row(drawing, name, origin, area)
    settings = Label(0, 0, settings_text(report), 11.5, "muted", "start")
    y = _write_row(drawing, settings, Label(0, 0, outcome_text(report), 12, tone, "end"), area._replace(y=y))
    y = _write(drawing, Label(0, 0, totals_text(report), 11.5, "muted", "start"), area._replace(y=y))
    y = _write(drawing, Label(0, 0, findings_text(report), 12, "fault", "start", "bold"), area._replace(y=y))
    y = max(y, area.y + least - 10)
    drawing.path("rule", line(area.x, y + 4, area.right, y + 4))
    return y + 10 - area.y


def header_height(report: Report, width: float, title: str | None = None) -> float:
    return draw_header(Drawing(), report, Box(0, 0, width, 0), title)


def draw_caption(drawing: Drawing, report: Report, step: int, area: Box) -> float:
    """The step's number on a chip, and its sentence. Returns its height."""
    chip = Box(area.x, area.y + 1, text_width(f"Step {len(report.story.steps)}", 12, "bold") + 14, 20)
    if report.story.steps:
        drawing.path("read", rectangle(chip, 5))
        drawing.write(Label(chip.centre, chip.middle, f"Step {step}", 12, "text", "middle", "bold"))
    words = Box(chip.right + 8, area.y + 2, area.right - chip.right - 8, 0)
    sentence = Label(0, 0, caption_text(report, step), CAPTION_TYPE, "text", "start")
    return _write(drawing, sentence, words) + 8 - area.y


def caption_height(report: Report, width: float) -> float:
    """The height of the run's longest caption, so that the picture below keeps its place."""
    steps = range(max(len(report.story.steps), 1))
    return max(draw_caption(Drawing(), report, step, Box(0, 0, width, 0)) for step in steps)


def _write_row(drawing: Drawing, left: Label, right: Label, area: Box) -> float:
    """Side by side, unless the right one would leave too little room. Returns where the row ends."""
    if right.box.width > 0.45 * area.width:
        below = area._replace(y=_write(drawing, left, area))
        return _write(drawing, right._replace(anchor="start"), below)
    middle = area.y + LEADING * left.size / 2
    drawing.write(right._replace(x=area.right, y=middle, text=visible(right.text)))
    return _write(drawing, left, area._replace(width=area.width - right.box.width - 20))


def _write(drawing: Drawing, style: Label, area: Box) -> float:
    """The label's text, wrapped from the top left of `area`. Returns where it ends."""
    lines, pitch = folded(style.text, area.width, style.size, style.face), LEADING * style.size
    drawing.write(
        *(style._replace(x=area.x, y=area.y + (i + 0.5) * pitch, text=text) for i, text in enumerate(lines))
    )
    return area.y + len(lines) * pitch

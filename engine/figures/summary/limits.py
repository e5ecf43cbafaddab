"""A kernel's limits as HTML: a bar for each, and the reason for the longest."""

from ...analysis.limits import wording
from ...analysis.limits.bounds import Bound
from ...analysis.limits.estimate import Estimate
from ...analysis.limits.speed import Speed, SpeedChange
from ...core.markup import element, tag
from .panels import line_html, listing_html


def bar_html(label: str, microseconds: float, longest: float, classes: str = "", note: str = "") -> str:
    """One row of a list of times. `longest` is the time that fills the row."""
    bar = element("i", "", style=f"width:{microseconds / longest:.1%}") if microseconds else ""
    name = element("span", "", tag("span", "", label), tag("small", "", f" {note}") if note else "")
    time = wording.time_text(microseconds) if microseconds else "none"
    return element("div", classes, name, element("span", "rl-track", bar), tag("span", "rl-time", time))


def limits_html(estimate: Estimate, longest: float = 0) -> str:
    """Two of these share a scale if both are given the same `longest` time."""

    def row(bound: Bound) -> str:
        is_limit = bound is estimate.limit
        note = f"line {bound.line}" if bound.line and bound.microseconds else ""
        scale = longest or estimate.limit.microseconds
        return bar_html(bound.title, bound.microseconds, scale, "chosen" if is_limit else "", note)

    why = element(
        "p", "", tag("b", "", f"{wording.limit_text(estimate)}. "), tag("span", "", estimate.limit.why)
    )
    return element("div", "rl-limits", why, element("div", "rl-time-bars", *map(row, estimate.bounds)))


def speed_html(speed: Speed) -> str:
    """A whole profile, under the three questions that it answers."""
    estimate, longest = speed.estimate, max(each.microseconds for each in speed.times)
    first, *_ = speed.times
    times = (
        bar_html(each.label, each.microseconds, longest, "chosen" if each == first else "", each.kind)
        for each in speed.times
    )
    how_fast = (
        tag("h4", "", "How fast is it?"),
        element("p", "", tag("b", "", f"{speed.headline} "), tag("span", "", speed.standing)),
        element("div", "rl-time-bars", *times),
        tag("p", "rl-note", " ".join([f"This is for {speed.launch}.", wording.KNOWN_ERROR, *speed.notes])),
    )
    limited = (
        tag("h4", "", "What limits it?"),
        _quoted_line(estimate),
        limits_html(estimate),
        tag("p", "rl-note", wording.CHART),
    )
    changes = [element("li", "", tag("p", "", each.text), _example_html(each)) for each in speed.advice]
    advice = element("ol", "", *changes) if changes else tag("p", "", speed.without_advice)
    parts = (how_fast, limited, (tag("h4", "", "What should I change?"), advice))
    return element("div", "rl-limits rl-profile", *(element("section", "", *part) for part in parts))


def _quoted_line(estimate: Estimate) -> str:
    if not (line := estimate.limit.line):
        return ""
    return line_html(estimate.kernel.source, estimate.kernel.language, line)


def _example_html(change: SpeedChange) -> str:
    if not change.example:
        return ""
    summary = tag("summary", "", f"Show the kernel {change.example.name}")
    return element("details", "", summary, listing_html(change.example.source))

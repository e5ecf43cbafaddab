"""The findings, the counts and source listings as HTML, styled by `assets.style`.

Every piece of text is escaped here, since any of it may come from a user's kernel or file.
"""

from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import zip_longest

from ...analysis.costs import totals
from ...analysis.findings.finding import Finding
from ...analysis.report import Report
from ...analysis.timings.results import Timed
from ...core.markup import element, tag
from ..canvas.source import Tokens, highlighted, text_of
from . import vector
from .counts import COUNTS

_CONTEXT_LINES = 2


def findings_html(
    report: Report, player: str | None = None, findings: Sequence[Finding] | None = None
) -> str:
    """With the name of a `player` on the same page, each finding has a button that takes it to the step.

    `findings` stand in for the report's own.
    """
    cards = [
        _finding(report, finding, player) for finding in (report.findings if findings is None else findings)
    ]
    if report.trace.checked == "incomplete":
        cards.append(
            tag("p", "rl-note bad", "The check did not finish, so there may be faults not listed here.")
        )
    elif not cards:
        scope = (
            "any block" if report.trace.checked == "all" else "the block shown; the others were not checked"
        )
        ticked = report.verdict == "correct"
        words = (
            f"✓ No faults found in {scope}."
            if ticked
            else f"No race or memory error was found in {scope}. The answer may still be wrong."
        )
        cards.append(tag("p", "rl-note good" if ticked else "rl-note", words))
    return f'<div class="rl-findings">{"".join(cards)}</div>'


def _finding(report: Report, finding: Finding, player: str | None) -> str:
    place = [f"line {finding.line}"] if finding.line > 0 else []
    place += [f"called from line {line}" for line in finding.called_from]
    if finding.step is not None:
        place.append(f"step {finding.step}")
    if (finding.launch, finding.block) != (report.trace.shown.launch, report.trace.shown.block):
        place.append(
            f"pass {finding.launch}, block {finding.block}"
            if report.trace.passes[1:]
            else f"block {finding.block}"
        )
    if finding.count > 1:
        place.append(finding.tally)
    head = tag("b", "", finding.headline) + tag("code", "", finding.kind) + tag("span", "", " · ".join(place))
    if player and finding.step is not None:
        head += f'<button data-rl-player="{escape(player)}" data-rl-step="{finding.step}">Show me</button>'
    what = tag("p", "", finding.what)
    advice = f"<p><b>{finding.advice_label}.</b> {escape(finding.advice)}</p>" if finding.advice else ""
    return f'<div class="rl-finding"><div class="rl-head">{head}</div>{what}{advice}</div>'


def costs_html(reports: Mapping[str, Report]) -> str:
    """The runs' totals, then their shown blocks' counts."""
    return totals_html(reports) + counts_html(reports)


def totals_html(reports: Mapping[str, Report]) -> str:
    """One column per run. Empty unless every run has totals, and of the same scope."""
    every = [counted for report in reports.values() if (counted := report.trace.totals)]
    if len(every) < len(reports) or len({each.scope for each in every}) > 1:
        return ""
    rows = [
        (row[0].name, row[0].meaning, [each.total for each in row], True)
        for row in zip(*map(totals.rows, every), strict=True)
    ]
    return _table(totals.heading(every[0]), reports, rows)


def counts_html(reports: Mapping[str, Report]) -> str:
    """The shown blocks' counts over all their steps, with one column per run."""
    stories = [report.story for report in reports.values()]
    rows = [("Steps", "Rounds of loading, computing and storing.", [len(s.steps) for s in stories], True)]
    taken = [
        sum(
            sum(each is not None for each in s.numbers(-1, strip)) + strip.omitted
            for strip in s.strips
            if strip.role == "input"
        )
        for s in stories
    ]
    if len(set(taken)) > 1:
        rows.insert(0, ("Input values", "One of these blocks has more to do than the other.", taken, False))
    rows += [(c.name, c.meaning, [c.total(s) for s in stories], c.cost) for c in COUNTS]
    return _table("One block", reports, rows)


def _table(
    corner: str, reports: Mapping[str, Report], rows: Sequence[tuple[str, str, list[int], bool]]
) -> str:
    """A row is a name, a meaning, figures, and whether they are costs. Rivals' lowest cost is marked."""
    rivals, body = (
        len({_task(each.trace.op, each.trace.n, vector.length(each)) for each in reports.values()}) == 1,
        "",
    )
    for name, meaning, figures, cost in rows:
        best = min(figures) if rivals and cost and len(set(figures)) > 1 else None
        cells = "".join(tag("td", "best" if figure == best else "", f"{figure:,}") for figure in figures)
        body += f"<tr>{tag('th', '', name)}{cells}{tag('td', 'rl-meaning', meaning)}</tr>"
    head = "".join(tag("th", "", title) for title in (corner, *reports, ""))
    note = (
        ""
        if rivals
        else tag("p", "rl-note", "These compute different things, so neither is marked as cheaper.")
    )
    return f'<table class="rl-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{note}'


def _task(op: str | None, *sizes: object) -> tuple[object, ...]:
    """Runs with the same task are rivals. The two scans differ only by a shift."""
    return op and op.removeprefix("exclusive-"), *sizes


def times_html(times: Mapping[str, Timed | None]) -> str:
    """A bar for each measured time, and where the times were measured."""
    found = {title: timed for title, timed in times.items() if timed}
    slowest = max((timed.measurement.median_us for timed in found.values()), default=0)
    comparable = (
        len({_task(t.measurement.op, t.measurement.n, t.measurement.nbytes) for t in found.values()}) == 1
    )
    body = ""
    for title, timed in times.items():
        if timed is None:
            body += f"<tr>{tag('th', '', title)}<td colspan=4>Not in the recording; it needs a GPU.</td></tr>"
            continue
        case = timed.measurement
        bar = f'<td class="rl-bar"><div style="width:{100 * case.median_us / slowest:.1f}%"></div></td>'
        ahead = f"{slowest / case.median_us:,.2f}× as fast" if comparable and case.median_us < slowest else ""
        figures = tag("td", "", f"{case.median_us:,.1f} µs ({case.low_us:,.1f} to {case.high_us:,.1f})")
        figures += tag("td", "", f"{case.gb_per_s:,.0f} GB/s") + tag("td", "rl-ahead", ahead)
        body += f"<tr>{tag('th', '', title)}{bar}{figures}</tr>"
    notes = "".join(tag("p", "rl-note", note) for note in dict.fromkeys(map(_timing_note, found.values())))
    return f'<table class="rl-table rl-times"><tbody>{body}</tbody></table>{notes}'


def _timing_note(timed: Timed) -> str:
    case = timed.measurement
    blocks = f" in blocks of {case.block}" if case.block else ""
    rows = f", in rows of {case.columns:,}," if case.columns else ""
    nearest = "" if timed.exact else " These are the nearest settings that were recorded."
    return (
        f"{timed.origin.label}. The {case.op} of {case.n:,} {case.dtype} values{rows}{blocks}, "
        f"with all passes. Each time is the median, "
        f"followed by the range of the middle half of the samples.{nearest}"
    )


def lines_html(source: str, language: str, lit: Collection[int] = ()) -> str:
    lines = enumerate(highlighted(source, language), 1)
    return "".join(_line(number, tokens, "lit" if number in lit else "") for number, tokens in lines)


def listing_html(source: str, language: str = "numba", lit: Collection[int] = ()) -> str:
    return f'<div class="rl-code boxed">{lines_html(source, language, lit)}</div>'


def line_html(source: str, language: str, number: int) -> str:
    """One line of a source, lit."""
    return element("div", "rl-code boxed", _line(number, highlighted(source, language)[number - 1], "lit"))


def excerpt_html(source: str, language: str, faulty: Collection[int]) -> str:
    """Only the faulty lines, with their numbers. Empty if the source has none of them."""
    lines = enumerate(highlighted(source, language), 1)
    rows = "".join(_line(number, tokens, "faulty") for number, tokens in lines if number in faulty)
    return f'<div class="rl-code boxed">{rows}</div>' if rows else ""


def difference_html(
    before: str, after: str, language: str = "numba", titles: tuple[str, str] = ("Fault", "Fix")
) -> str:
    """Two sources side by side, with equal lines level."""
    old, new = highlighted(before, language), highlighted(after, language)
    cells = [tag("div", "rl-title", title) for title in titles]
    for change, old_from, old_to, new_from, new_to in _matcher(old, new).get_opcodes():
        for pair in zip_longest(range(old_from, old_to), range(new_from, new_to)):
            for index, lines, mark in zip(pair, (old, new), ("removed", "added"), strict=True):
                state = "" if change == "equal" else mark
                order = 2 * (old_from + new_from) + 1 + (state == "added")
                cells.append("<div></div>" if index is None else _line(index + 1, lines[index], state, order))
    return f'<div class="rl-code boxed rl-difference">{"".join(cells)}</div>'


def patch_html(before: str, after: str, language: str) -> str:
    """The changed lines with their neighbours, in one column. Empty if no line changed."""
    old, new = highlighted(before, language), highlighted(after, language)
    hunks = []
    for group in _matcher(old, new).get_grouped_opcodes(_CONTEXT_LINES):
        rows = []
        for change, old_from, old_to, new_from, new_to in group:
            if change != "equal":
                rows += [_line(at + 1, old[at], "removed") for at in range(old_from, old_to)]
            state = "" if change == "equal" else "added"
            rows += [_line(at + 1, new[at], state) for at in range(new_from, new_to)]
        hunks.append("".join(rows))
    return f'<div class="rl-code boxed rl-patch">{"<hr>".join(hunks)}</div>' if hunks else ""


def _matcher(old: Sequence[Tokens], new: Sequence[Tokens]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [text_of(t) for t in old], [text_of(t) for t in new], autojunk=False)


def _line(number: int, tokens: Tokens, state: str, order: int = 0) -> str:
    """In one column, lines go by `order`."""
    text = text_of(tokens)
    indent = min(len(text) - len(text.lstrip()), 24)
    code = "".join(
        escape(part) if colour == "text" else tag("span", f"rl-{colour}", part) for colour, part in tokens
    )
    indented = f'<code style="--indent:{indent}">{code}</code>'
    style = f' style="--order:{order}"' if order else ""
    return f'<div class="rl-line {state}" data-line="{number}"{style}>{indented}</div>'

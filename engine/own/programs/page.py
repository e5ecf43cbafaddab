"""The offline page of a whole program: its findings, its calls in order, and each launch in the player."""

from collections.abc import Mapping
from pathlib import Path

from ...analysis.findings.finding import Finding
from ...analysis.findings.verdict import MARKS
from ...analysis.report import Report
from ...core.markup import tag, text_html
from ...core.notebooks import short_name
from ...core.text import counted
from ...core.trace.data import Trace
from ...export.offline import KEYS, document, main_html, player_html
from ...figures.summary.result_panel import TONES
from .report import HostCallRow, ProgramReport, quoted_lines

_EACH_LINE = 30
_MOST_ROWS = 300


def program_page(report: ProgramReport, drawn: Mapping[int, Trace]) -> str:
    """`drawn` has the traces of some launches, by their numbers."""
    opened = next(
        (fault.launch for fault, _ in report.findings if fault.launch in drawn), min(drawn, default=0)
    )
    rows = [*report.rows(_EACH_LINE, _MOST_ROWS, always=drawn)]
    several = len({row.call.file for row in rows if row.call.line}) > 1
    parts = [
        f"<header>{tag('h1', '', Path(report.name).name)}</header>",
        _verdict(report),
        f'<div class="rl-findings">{"".join(_finding(*each, drawn) for each in report.findings)}</div>',
        "<h2>What the program did</h2>",
        f'<ol class="rl-calls">{"".join(_row(row, several, drawn, opened) for row in rows)}</ol>',
    ]
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    return document(Path(report.name).name, main_html(*parts), style=style, plotly=False)


def _verdict(report: ProgramReport) -> str:
    mark = "" if report.verdict == "unverified" else f"{MARKS[report.verdict]} "
    parts = [tag("span", "rl-verdict", mark + report.headline), tag("span", "rl-origin", "CPU model")]
    parts += [tag("p", "rl-note bad", why) for why in report.unfinished]
    parts += [tag("p", "rl-note", note) for note in report.notes.values()]
    return f'<div class="rl-result {TONES[report.verdict]}" role="status">{"".join(parts)}</div>'


def _finding(fault: Finding, times: int, drawn: Mapping[int, Trace]) -> str:
    place = [f"{short_name(fault.file)}, line {fault.line}"] if fault.line else []
    place += [counted(times, "time")] if times > 1 else []
    head = tag("b", "", fault.headline) + tag("code", "", fault.kind) + tag("span", "", " · ".join(place))
    if fault.launch in drawn:  # a browser opens the details that a link leads into
        head += f'<a href="#launch-{fault.launch}">Launch {fault.launch}</a>'
    lines = "".join(
        tag("span", "", str(line) if file == fault.file else f"{short_name(file)}:{line}")
        + tag("pre", "", text)
        for file, line, text in quoted_lines(fault)
    )
    advice = f"<p><b>Something to try.</b> {text_html(fault.advice)}</p>" if fault.advice else ""
    body = f'<div class="rl-quoted">{lines}</div>{tag("p", "", fault.what)}{advice}'
    return f'<div class="rl-finding"><div class="rl-head">{head}</div>{body}</div>'


def _row(row: HostCallRow, several: bool, drawn: Mapping[int, Trace], opened: int | None) -> str:
    words = tag("b", "", row.name) + " " + text_html(row.words)
    words += "".join(tag("em", "", remark) for remark in row.remarks)
    head = f"{tag('span', 'rl-place', row.place(several))}<div>{words}</div>"
    if row.launch is None:
        return f'<li class="rl-call">{head}</li>'
    if row.launch not in drawn:
        how = f"<small>not drawn: use --show-launch {row.launch}</small>"
        return f'<li class="rl-call rl-launch">{head}{how}</li>'
    player = player_html([Report(drawn[row.launch])], name=f"launch-{row.launch}", start="finding")
    details = "details open" if row.launch == opened else "details"
    return (
        f'<li><{details}><summary class="rl-call rl-launch">{head}</summary>'
        f'<div id="launch-{row.launch}">{player}<p class="rl-keys">{KEYS}</p></div></details></li>'
    )

"""A whole program's report in the terminal. The verdict comes last, where the eye is."""

import sys

from rich.text import Text

from ...core.text import counted
from ...own.programs.report import HostCallRow, ProgramReport, quoted_lines
from ..findings import print_finding
from ..output import complain, show, show_indented, styled

EACH_LINE = 6
MOST_ROWS = 30
MOST_FINDINGS = 20
_MARKS = {"faulty": ("✗ ", "bold red"), "incomplete": ("… ", "bold yellow"), "unverified": ("", "bold")}


def render(report: ProgramReport) -> None:
    if report.made or report.faults or not report.stops:
        show("", styled(f"Reduction Lab: {report.name}", "bold") + styled(" · CPU model", "cyan"), wrap=False)
        _calls([*report.rows(EACH_LINE, MOST_ROWS)])
        for fault, times in report.findings[:MOST_FINDINGS]:
            print_finding(fault, quoted_lines(fault), times=times, wrap=sys.stdout.isatty())
        if (more := len(report.faults) - MOST_FINDINGS) > 0:
            show("", styled(f"… and {counted(more, 'more finding')}.", "dim"))
        mark, style = _MARKS[report.verdict]
        show("", styled(mark + report.headline, style), wrap=False)
        for note in report.notes.values():
            _indented(styled(f"- {note}", "dim"), 2)
    for why in report.unfinished:
        complain(why)


def _indented(text: Text, by: int) -> None:
    """Only a terminal gets its lines broken: in a log, a sentence can be searched for."""
    show_indented(text, by, wrap=sys.stdout.isatty())


def _calls(rows: list[HostCallRow]) -> None:
    several = len({row.call.file for row in rows if row.call.line}) > 1
    places = [row.place(several) for row in rows]
    room = max(map(len, places), default=0)
    for row, place in zip(rows, places, strict=True):
        head = styled(f"{place:{room}}  ", "blue") + styled(
            row.name and f"{row.name}: ", "" if row.launch is None else "bold"
        )
        _indented(head + styled(row.words, "dim" if row.launch is None else ""), 2)
        for remark in row.remarks:
            _indented(styled(remark, "yellow"), room + 6)

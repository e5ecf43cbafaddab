"""A whole program's report in the terminal. The verdict comes last, where the eye is."""

import sys
from pathlib import Path

from rich.padding import Padding
from rich.text import Text

from ..core.files import from_here
from ..core.text import counted
from ..core.trace.journal import Fault
from ..own.programs.report import ProgramReport, Row, quoted_lines
from .output import complain, show, styled

EACH_LINE = 6
MOST_ROWS = 30
MOST_FINDINGS = 20
_MARKS = {"faulty": ("✗ ", "bold red"), "incomplete": ("… ", "bold yellow"), "unverified": ("", "bold")}


def render(report: ProgramReport) -> None:
    if report.made or report.faults or not report.stops:
        show("", styled(f"Reduction Lab: {report.name}", "bold") + styled(" · CPU model", "cyan"), wrap=False)
        _calls([*report.rows(EACH_LINE, MOST_ROWS)])
        for fault, times in report.findings[:MOST_FINDINGS]:
            _finding(fault, times)
        if (more := len(report.faults) - MOST_FINDINGS) > 0:
            show("", styled(f"… and {counted(more, 'more finding')}.", "dim"))
        mark, style = _MARKS[report.verdict]
        show("", styled(mark + report.headline, style), wrap=False)
        for note in report.notes.values():
            _indented(styled(f"- {note}", "dim"), 2)
    for why in report.stops:
        complain(why)


def _indented(text: Text, by: int) -> None:
    """Only a terminal gets its lines broken: in a log, a sentence can be searched for."""
    if sys.stdout.isatty():
        show(Padding(text, (0, 0, 0, by)))
    else:
        show(styled(" " * by) + text, wrap=False)


def _calls(rows: list[Row]) -> None:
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


def _finding(fault: Fault, times: int) -> None:
    place = f"{from_here(fault.file)}:{fault.line}: " if fault.line else ""
    often = f" ({counted(times, 'time')})" if times > 1 else ""
    head = styled(place, "bold") + styled(f"{fault.kind}: ", "bold red") + styled(fault.headline, "bold")
    show("", head + styled(often, "dim"), wrap=False)
    for file, line, text in quoted_lines(fault):
        number = f"{line:>6}" if file == fault.file else f"  {Path(file).name}:{line}"
        own = (file, line) == (fault.file, fault.line)
        show(styled(f"{number} │ ", "blue") + styled(text, "" if own else "dim"), wrap=False)
    _indented(styled(fault.what), 2)
    if fault.advice:
        _indented(styled("Something to try: ", "green") + styled(fault.advice), 2)

"""A fix in the terminal, as `check --fix` prints it after the findings."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace

from ..analysis.findings.finding import Finding
from ..core.text import visible
from ..own.fix.fix import FixResult
from ..own.fix.offer import fix_for_report
from ..own.report import FixableReport
from .output import progress_bar, say, show, silence_stdout, styled

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def seek_fix(report: FixableReport) -> FixResult:
    with progress_bar("Looking for a fix") as progress:
        report.sought[:] = [fix_for_report(report, progress=progress)]
    return report.mending


def without_advice(report: FixableReport) -> FixableReport:
    """The report without its untested advice, to print before the search for a fix has run."""
    withheld = tuple((finding.kind, finding.line, "") for finding in report.findings)
    return replace(report, sought=[FixResult(None, advice=withheld)])


def print_fix(fix_result: FixResult, findings: Sequence[Finding] = (), path: str = "") -> None:
    """The diff comes last, so that all the output can be given to `patch`."""
    if not (fix := fix_result.fix):
        show("", styled(fix_result.why_not, "bold yellow"))
        for finding in (finding for finding in findings if finding.advice):
            show(styled(f"{path}:{finding.line}: something to try: {finding.advice}"))
        return
    show("", styled("Fix: ", "bold green") + styled(fix.summary, "bold"))
    options = [f"Add to the command: {shlex.join(fix.options)}"] if fix.options else []
    show(*(styled(sentence) for sentence in (*options, fix.evidence, *fix.notes)))
    if fix.diff:
        say()
        _print_diff(fix.diff)


def _print_diff(diff: str) -> None:
    """`patch` needs the file's own bytes, and a terminal must get no control character of the user's."""
    plain = diff.replace("\r", "").replace("\ufeff", "").replace("\f", "")
    if not sys.stdout.isatty() and visible(plain) == plain:
        try:
            sys.stdout.buffer.write(diff.encode())
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            silence_stdout()
        return
    show(*(styled(line, _STYLES.get(line[:1], "")) for line in plain.split("\n")[:-1]), wrap=False)
    if sys.stdout.isatty():
        say("\nTo apply it, pipe this command into patch, with the file's name.")
    else:
        say("\nThe file holds control characters, which are spelled out above. --json gives the exact diff.")

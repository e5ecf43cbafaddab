"""One finding in the terminal, as every command prints it."""

from collections.abc import Iterable

from rich.text import Text

from ..analysis.findings.finding import Finding
from ..core.files import from_here
from ..core.notebooks import short_name
from ..core.text import counted
from .output import show, show_indented, styled


def print_finding(
    finding: Finding,
    lines: Iterable[tuple[str, int, str]],
    callers: Iterable[tuple[int, str]] = (),
    times: int = 1,
    wrap: bool = True,
    path: str = "",
) -> None:
    """`lines` has the file, number and text of each line to quote, and `callers` those that called a helper.

    `path` names the source of a finding that has no `file`.
    """
    place = f"{path or from_here(finding.file)}:{finding.line}: " if path or finding.line else ""
    often = f" ({counted(times, 'time')})" if times > 1 else ""
    head = styled(place, "bold"), styled(f"{finding.kind}: ", "bold red"), styled(finding.headline, "bold")
    show("", Text.assemble(*head, styled(often, "dim")), wrap=False)
    for file, line, text in lines:
        number = f"{line:>6}" if file == finding.file else f"  {short_name(file)}:{line}"
        style = "" if (file, line) == (finding.file, finding.line) else "dim"
        show(Text.assemble(styled(f"{number} │ ", "blue"), styled(text, style)), wrap=False)
    for line, text in callers:
        show(styled(f"{'':>6} called from line {line}: {text}", "dim"), wrap=False)
    show_indented(styled(finding.what), 2, wrap)
    if finding.advice:
        label = styled(f"{finding.advice_label}: ", "green")
        show_indented(Text.assemble(label, styled(finding.advice)), 2, wrap)

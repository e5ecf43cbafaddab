"""The marks that a check leaves on the editor's lines."""

from collections.abc import Sequence
from itertools import pairwise
from textwrap import shorten
from typing import Any

from reduction_lab.engine.analysis.findings.finding import Finding
from reduction_lab.engine.core.errors import LabError


def marks(checked: str, findings: Sequence[Finding], error: LabError | None = None) -> list[dict[str, Any]]:
    """One mark for each line of the checked text that a finding or the error names, the gravest first."""
    named = [(f.line, f.headline, f.message, True) for f in findings]
    named += [
        (line, f"leads to line {inner}", f.message, False) for f in findings for inner, line in _calls(f)
    ]
    named += [(line, f"with line {f.line}", f.message, False) for f in findings for line in f.other_lines]
    if error and error.line:
        named.append((error.line, shorten(error.message, 70, placeholder="…"), error.message, True))
    lines = checked.split("\n")
    first: dict[int, dict[str, Any]] = {}
    for line, label, message, main in (each for each in named if 0 < each[0] <= len(lines)):
        mark = {"line": line, "code": lines[line - 1], "label": label, "message": message, "main": main}
        first.setdefault(line, mark)
    return list(first.values())


def _calls(finding: Finding) -> list[tuple[int, int]]:
    """Each line that was reached by a call, with the line of that call."""
    return list(pairwise((finding.line, *finding.called_from)))

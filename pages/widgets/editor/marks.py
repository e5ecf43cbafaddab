"""The marks that a check leaves on the editor's lines."""

from collections.abc import Sequence
from itertools import pairwise
from textwrap import shorten
from typing import Any

from reduction_lab.engine.analysis.findings.finding import Finding
from reduction_lab.engine.core.errors import CompileError, LabError


def marks(checked: str, findings: Sequence[Finding], error: LabError | None = None) -> list[dict[str, Any]]:
    """One mark for each line of the checked text that a finding or the error names, the gravest first."""
    named = [(f.line, f.headline, f.message, True) for f in findings]
    named += [
        (line, f"leads to line {inner}", f.message, False) for f in findings for inner, line in _calls(f)
    ]
    named += [(line, f"with line {f.line}", f.message, False) for f in findings for line in f.other_lines]
    named += [
        (line, shorten(message, 70, placeholder="…"), message, True) for line, message in _errors(error)
    ]
    lines = checked.split("\n")
    first: dict[int, dict[str, Any]] = {}
    for line, label, message, main in (each for each in named if 0 < each[0] <= len(lines)):
        mark = {"line": line, "code": lines[line - 1], "label": label, "message": message, "main": main}
        first.setdefault(line, mark)
    return list(first.values())


def _errors(error: LabError | None) -> Sequence[tuple[int, str]]:
    """Each line that the error names, with its message. A compiler may name several."""
    if isinstance(error, CompileError) and error.errors:
        return error.errors
    return [(error.line, error.message)] if error and error.line else []


def _calls(finding: Finding) -> list[tuple[int, int]]:
    """Each line that was reached by a call, with the line of that call."""
    return list(pairwise((finding.line, *finding.called_from)))

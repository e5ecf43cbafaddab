"""The finding for a kernel that has no bug, but does not do what its task requires."""

from ...analysis.findings.finding import Finding

TASK = "task"
"""The kind of such a finding."""


def unmet(headline: str, why: str, line: int = 0) -> Finding:
    return Finding(TASK, line, headline, why, "")

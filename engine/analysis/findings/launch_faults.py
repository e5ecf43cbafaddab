"""A fault that shows in the kernel, but lies in the line that launches it."""

from dataclasses import replace

from ...core.trace.data import Trace
from ...core.trace.hazards import OutOfBounds
from .finding import Finding


def at_its_cause(finding: Finding, trace: Trace) -> Finding:
    """Too few shared bytes are the launch's fault, where the source has the launch."""
    hazard = finding.hazard
    if not (isinstance(hazard, OutOfBounds) and hazard.outside == "dynamic"):
        return finding
    launch = trace.passes[hazard.at.launch]
    if not launch.line or trace.shared_needed <= launch.shared_bytes:
        return finding
    what = f"The kernel needs more shared memory than this launch gives, as line {finding.line} shows."
    return replace(finding, line=launch.line, other_lines=(), what=f"{what} {finding.what}")

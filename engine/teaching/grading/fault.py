"""Why a kernel fails a trial."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    headline: str
    """A few words."""
    why: str = ""
    """Whole sentences; empty where the report's findings say the rest."""
    line: int = 0
    kind: str = ""
    """The finding's, if it is one."""

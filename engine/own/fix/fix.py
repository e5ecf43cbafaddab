"""A fix, and the result of a search for one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from ...analysis.findings.finding import Finding
from ..checker.options_text import as_options
from ..checker.report import CheckReport

_COLOURS = {"+": "rgba(46, 160, 67, 0.2)", "-": "rgba(248, 81, 73, 0.2)"}


@dataclass(frozen=True, eq=False, repr=False)
class Fix:
    summary: str
    """One sentence: what to change, and why that works."""
    source: str
    """The whole fixed source, with the line ends and margins that the user's had."""
    diff: str
    """A unified diff. It is empty if only settings change."""
    settings: Mapping[str, Any]
    """The keywords of `check` to add or change. Those under `args` join the user's own."""
    verified: bool
    """Whether the answer was compared, and is right. If not, only the hazards are gone."""
    is_fully_tested: bool
    """Whether it passed every schedule and the sweep. If not, it has been run only at the user's launch."""
    evidence: str
    """Sentences that say which tests the fix passed."""
    notes: tuple[str, ...]
    """What the host code must also do, and where `patch` cannot apply the diff."""
    report: CheckReport
    """The check of the fixed kernel, at the user's launch."""

    @property
    def options(self) -> list[str]:
        """The settings, as words to add to the command."""
        return as_options(self.settings)

    def to_json(self) -> dict[str, Any]:
        keys = ("summary", "source", "options", "diff", "verified", "evidence")
        return {key: getattr(self, key) for key in keys} | {"notes": list(self.notes)}

    def _sentences(self) -> list[str]:
        keywords = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        settings = [f"Check it with {keywords}."] if keywords else []
        return [*settings, self.evidence, *self.notes]

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.summary, self.diff.rstrip("\n"), *self._sentences()]))

    def _repr_html_(self) -> str:
        lines = "".join(
            f'<div style="background: {_COLOURS.get(line[:1], "none")}">{escape(line)}</div>'
            for line in self.diff.replace("\r\n", "\n").split("\n")[2:-1]
        )
        diff = (
            f'<pre style="margin: 6px 0; overflow-x: auto; font-size: 12.5px">{lines}</pre>' if lines else ""
        )
        return (
            f"<div><b>{escape(self.summary)}</b></div>{diff}<div>{escape(' '.join(self._sentences()))}</div>"
        )


@dataclass(frozen=True, eq=False)
class FixResult:
    fix: Fix | None
    why_not: str = ""
    """The reason, if there is no fix."""
    tried: int = 0
    """How many candidates were run."""
    advice: tuple[tuple[str, int, str], ...] = ()
    """For each finding, its kind and line, and what the fix does about it."""

    def advised(self, finding: Finding) -> Finding:
        """The finding with the tested fix as its advice, if there is one."""
        texts = (text for kind, line, text in self.advice if (kind, line) == (finding.kind, finding.line))
        advice = next(texts, None)
        return finding if advice is None else replace(finding, advice=advice, is_tested=bool(advice))

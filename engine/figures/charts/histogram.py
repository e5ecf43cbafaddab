"""Many runs of one kernel on a GPU: what they add up to, in a sentence and as a histogram."""

import math
from dataclasses import dataclass

import plotly.graph_objects as go

from ...analysis.report import Report
from ...core.problems.reference import Result
from ...core.text import counted
from ...core.trace.data import DeviceOutcome, Origin
from ..canvas.numbers import result_text
from ..canvas.palette import PALETTES, Theme, chart_layout
from .titles import subject, titled

MOST_BARS = 12
FAULTING = ("oob-shared", "oob-global")
HANGING = ("barrier-divergence",)


@dataclass(frozen=True)
class Bar:
    label: str
    runs: int
    correct: bool | None


@dataclass(frozen=True)
class Runs:
    """A GPU's answers, judged by a report on the same problem."""

    report: Report
    outcome: DeviceOutcome
    origin: Origin

    @classmethod
    def of(cls, report: Report) -> "Runs | None":
        """The report's own runs, if it was on a GPU and either failed there or ran more than once."""
        outcome, origin = report.trace.gpu, report.trace.origin
        if outcome is None or not (outcome.error or sum(runs for _, runs in outcome.histogram) > 1):
            return None
        # After a CUDA error the trace's values are the model's, but the error is still the GPU's.
        return cls(report, outcome, Origin("gpu", outcome.device) if origin.kind == "model" else origin)

    @property
    def total(self) -> int:
        return sum(runs for _, runs in self.outcome.histogram)

    @property
    def wrong(self) -> int:
        return sum(runs for result, runs in self.outcome.histogram if self._correct(result) is False)

    @property
    def headline(self) -> str:
        if self.outcome.error:
            return "The GPU gave no answer"
        answers = len(self.outcome.histogram)
        if self.report.expected is None:
            return f"{counted(answers, 'answer')} in {counted(self.total, 'run')}"
        if self.wrong:
            return f"Wrong in {self.wrong:,} of {counted(self.total, 'run')}"
        right = f"Correct {counted(self.total, 'time')}"
        if self.report.findings:
            return f"{right}, but the kernel still has a bug"
        return f"{right}, with {answers:,} different roundings" if answers > 1 else right

    @property
    def explanation(self) -> str:
        """Why the GPU failed, or why its right answers prove nothing, from what the CPU model found."""
        findings = self.report.findings
        if not self.outcome.error:
            if self.wrong or not findings or self.report.expected is None:
                return ""
            first = findings[0]
            return f"Tests pass, yet the CPU model finds a fault on line {first.line}: {first.headline}."
        cause = next((f for f in findings if f.kind in FAULTING + HANGING), None)
        if cause is None:
            return "The CPU model found no out-of-bounds access or skipped barrier that would explain it."
        return f"CUDA does not say where. The CPU model does: line {cause.line}. {cause.what}"

    @property
    def bars(self) -> list[Bar]:
        """The commonest answers by value, then the rest pooled. The right one is always listed."""
        commonest = sorted(self.outcome.histogram, key=lambda each: -each[1])
        kept, rest = commonest[:MOST_BARS], commonest[MOST_BARS:]
        if self.report.expected is not None and self.wrong == self.total:
            kept.append((self.report.expected, 0))
        kept.sort(key=lambda each: _rank(each[0]))
        bars = [Bar(answer_label(self.report, result), runs, self._correct(result)) for result, runs in kept]
        for correct in (True, False, None):
            if pooled := [runs for result, runs in rest if self._correct(result) is correct]:
                bars.append(Bar(counted(len(pooled), "other"), sum(pooled), correct))
        return bars

    def _correct(self, result: Result) -> bool | None:
        return self.report.judge(result).correct


def answer_label(report: Report, result: Result) -> str:
    """Another answer to a report's problem, in short. Vectors that differ often begin alike."""
    if not isinstance(result, tuple) or report.expected is None:
        return result_text(result, report.trace.dtype, 2)
    return f"{len(report.judge(result).wrong):,} wrong"


def _rank(result: Result) -> float:
    first = result[0] if isinstance(result, tuple) else result
    return math.inf if first is None or first != first else first


def histogram_figure(runs: Runs, theme: Theme = "light") -> go.Figure:
    colours, bars = PALETTES[theme], runs.bars
    figure = go.Figure(layout=chart_layout(theme))
    kinds = (
        (True, "✓ correct", "written", ""),
        (False, "✗ wrong", "fault", "/"),
        (None, "answers", "muted", ""),
    )
    for correct, name, colour, hatch in kinds:
        if chosen := [(place, bar) for place, bar in enumerate(bars) if bar.correct is correct]:
            figure.add_bar(
                name=name,
                x=[place for place, _ in chosen],
                y=[bar.runs for _, bar in chosen],
                text=[f"{bar.runs:,}" for _, bar in chosen],
                customdata=[bar.label for _, bar in chosen],
                hovertemplate="%{customdata}: %{y} runs<extra></extra>",
                textposition="outside",
                cliponaxis=False,
                width=0.7,
                marker={
                    "color": colours[colour],
                    "pattern": {"shape": hatch, "solidity": 0.1, "fillmode": "overlay"},
                },
            )
    spare = max(0.0, (5 - len(bars)) / 2)
    return figure.update_layout(
        titled(runs.headline, runs.origin.label, theme, subject(runs.report.trace)),
        height=320,
        barmode="overlay",
        xaxis={
            "title": "answer",
            "tickvals": list(range(len(bars))),
            "ticktext": [f"{bar.label} ✓" if bar.correct and runs.wrong else bar.label for bar in bars],
            "tickangle": -40 if len(bars) * max(len(bar.label) for bar in bars) > 50 else 0,
            "range": [-0.5 - spare, len(bars) - 0.5 + spare],
            "showgrid": False,
            "fixedrange": True,
        },
        yaxis={"title": "runs", "range": [0, 1.15 * max(bar.runs for bar in bars)], "fixedrange": True},
    )

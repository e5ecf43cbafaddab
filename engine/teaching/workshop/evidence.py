"""What stands beside an answer, as escaped HTML."""

from collections.abc import Sequence
from html import escape
from os.path import commonprefix

from ...analysis.report import Report
from ...figures.summary import panels
from ...figures.summary.result_panel import result_html
from .measures import rounds
from .record import Evidence, Stop

DECIMALS = 9
"""Enough to tell neighbouring float32 sums of a few fractions apart."""


def evidence_html(stop: Stop, evidence: Evidence, titles: Sequence[str]) -> str:
    """The runs' results, and then the stop's panels, except those that the browser draws."""
    runs, first = dict(zip(titles, evidence.reports, strict=True)), evidence.reports[0]
    makers = {
        "findings": lambda: panels.findings_html(first),
        "counts": lambda: panels.counts_html(runs),
        "totals": lambda: panels.totals_html(runs),
        "times": lambda: _times(stop, evidence),
        "rounds": lambda: _rounds(first),
        "digits": lambda: _digits(runs),
    }
    results = [_heading(title, result_html(report, brief=True)) for title, report in runs.items()]
    return "".join([*results, *(makers[panel]() for panel in stop.panels if panel in makers)])


def _heading(title: str, beside: str, classes: str = "") -> str:
    return f'<div class="ws-outcome {classes}"><b>{escape(title)}</b>{beside}</div>'


def _times(stop: Stop, evidence: Evidence) -> str:
    origins = ", ".join(dict.fromkeys(timed.origin.label for timed in evidence.times.values()))
    heading = _heading("Measured time", f'<span class="rl-origin">{escape(origins)}</span>', "ws-timed")
    return heading + panels.times_html({stop.timed[name]: timed for name, timed in evidence.times.items()})


def _rounds(report: Report) -> str:
    """A bar for each round: the share of the block's threads that add."""
    working, threads = [step.active_threads for step in rounds(report)], report.story.threads
    rows = "".join(
        f'<span>Round {number}</span><div><i style="width:{count / threads:.2%}"></i></div><b>{count}</b>'
        for number, count in enumerate(working, 1)
    )
    key = f"Each bar shows all {threads} threads: the blue ones add, and the grey ones are idle."
    total = f"<span>In all</span><small>{key}</small><b>{sum(working)}</b>"
    return f'<div class="ws-rounds">{rows}{total}</div>'


def _digits(runs: dict[str, Report]) -> str:
    """Each sum written out under the exact one, marked from the first digit that differs."""
    exact = f"{next(iter(runs.values())).expected:.{DECIMALS}f}"
    sums = {"The exact sum": exact} | {title: f"{run.result:.{DECIMALS}f}" for title, run in runs.items()}
    rows = ""
    for title, text in sums.items():
        same = commonprefix([exact, text])
        rows += f"<span>{escape(title)}</span><samp>{same}<mark>{text[len(same) :]}</mark></samp>"
    return f'<div class="ws-digits">{rows}</div>'

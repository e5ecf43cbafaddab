"""What is wrong with one run, by a task's rules."""

from dataclasses import replace

from ...analysis.cell_names import answer_cell_named
from ...analysis.findings.finding import Finding
from ...analysis.report import Report
from ...backends.model.block_work import BlockWork
from ...core.data.patterns import Pattern
from ...core.errors import LabError
from ...core.text import counted
from ...figures.canvas.numbers import side_by_side
from ...own.checker.prepare import Prepared
from ...own.search.search import complete
from .costs import over_limit
from .requirement import unmet
from .task import Task
from .tree import no_tree
from .trials import TELLING


def fault_of(task: Task, prepared: Prepared, report: Report, seconds: float) -> Finding | None:
    if report.trace.unfinished:
        return unmet("Did not finish", report.trace.unfinished)
    findings = report.findings
    if cause := next((finding for finding in findings if finding.kind != "wrong-result"), None):
        return _in_brief(cause)
    line = findings[0].line if findings else 0
    if not report.comparison.correct:
        return Finding("wrong-result", line, _gave(report), "", "")
    if findings:
        return _in_brief(findings[0])
    if misplaced := _misplaced(task, prepared):
        return misplaced
    assert report.totals, "the model counts every run that it finishes"
    if task.tree:
        if (work := BlockWork(prepared.plan, seconds)).unfinished:
            return unmet("Did not finish", work.unfinished)
        if slow := no_tree(work, report.totals, prepared.call, bool(task.grid or task.most_blocks)):
            return replace(slow, headline=f"Correct, but not a tree: {slow.headline}")
    sizes = prepared.call.geometry
    return over_limit(task.limits, report.totals, prepared.call.n, sizes.threads, sizes.blocks)


def _in_brief(finding: Finding) -> Finding:
    """Only its headline and line. The report, which is shown beside it, says the rest."""
    return Finding(finding.kind, finding.line, finding.headline, "", "")


def _gave(report: Report) -> str:
    got, wanted, wrong = report.result, report.expected, report.comparison.wrong
    if wanted is None:
        return "Its arrays do not have the sizes that the task's answer needs"
    if not (isinstance(got, tuple) and isinstance(wanted, tuple) and len(got) == len(wanted)):
        return "The result is {}, and should be {}".format(*side_by_side(got, wanted, report.trace.dtype))
    first = int(wrong[0])
    one, other = side_by_side(got[first], wanted[first], report.trace.dtype)
    cell = answer_cell_named(report.trace, first)
    return f"{len(wrong):,} of {len(wanted):,} values are wrong: {cell} is {one}, and should be {other}"


def _misplaced(task: Task, prepared: Prepared) -> Finding | None:
    """A right answer, but not where the task wants it."""
    call, use = prepared.call, prepared.survey.usage
    assert call.claim is not None
    answer, blocks = call.claim.answer, call.geometry.blocks
    in_place = call.arrays[answer.buffer].role == "input"
    if task.result == "inplace" and not in_place:
        return unmet(
            "Not in place", f"It leaves its answer in {answer.buffer}, and the task wants it in the input."
        )
    if answer.kind == "vector":
        return None
    if task.result == "first" and in_place:
        return unmet(
            "No output",
            f"It leaves its answer in the input, {answer.buffer}, and the task wants it in an output.",
        )
    if task.result != "partials":
        return None
    asked = f"The task asks for one partial result from each of the {counted(blocks, 'block')}."
    if answer.count > blocks * answer.width:
        return unmet(f"{answer.count:,} partial results from {counted(blocks, 'block')}", asked)
    if blocks > 1 and not use.by_block(answer.buffer):
        return unmet("One total, where partial results were asked for", asked)
    return None


def explained(fault: Finding, task: Task, prepared: Prepared, seconds: float) -> Finding:
    """A wrong answer may be the right one to another question. Running the kernel tells."""
    call, survey = prepared.call, prepared.survey
    if fault.kind != "wrong-result" or call.n < TELLING:
        return fault
    unasked = survey.with_options(op=None, result=None, per=None, data=Pattern("digits"), grid=call.grid)
    try:
        found = complete(unasked, seconds).purpose.recognition
    except LabError:
        return fault
    claim, asked = found.claim, call.claim
    assert asked is not None
    if not found.matched:
        return fault
    given = claim.framing.describe(claim.problem) if claim.problem else ""
    if task.problem and given != (wanted := asked.framing.describe(task.problem)):
        return Finding(fault.kind, 0, f"It computes the {given}, not the {wanted}", f"{fault.headline}.", "")
    if claim.answer.kind == "partials" and asked.answer.kind != "partials":
        return Finding(
            fault.kind,
            0,
            "Partial results, where one total was asked for",
            f"It leaves {claim.answer.count // claim.answer.width:,} partial results in "
            f"{claim.answer.buffer}, and nothing combines them: host code is never run.",
            "",
        )
    return fault

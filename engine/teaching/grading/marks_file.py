"""The marks as CSV, JSON or JUnit XML. A student's names and words stay text in each."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ...core.choices import either
from ...core.errors import InputError
from ...core.text import visible
from .row import MarkRow
from .task import Task

Writer = Callable[[Task, Sequence[MarkRow]], bytes]

# In much of Europe a spreadsheet also begins a cell at a semicolon.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


def as_json(task: Task, rows: Sequence[MarkRow]) -> dict[str, Any]:
    listed = [
        {"file": "", "passed": row.passed}
        | asdict(row)
        | {"file": visible(row.file), "line": row.line or None, "feedback": visible(row.feedback) or None}
        | {"feedback_error": visible(row.feedback_error) or None}
        for row in rows
    ]
    passed = sum(row.passed for row in rows)
    return {"task": task.title, "seed": task.seed, "passed": passed, "submissions": listed}


def _json(task: Task, rows: Sequence[MarkRow]) -> bytes:
    return (json.dumps(as_json(task, rows), indent=1) + "\n").encode()


def _csv(task: Task, rows: Sequence[MarkRow]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["file", "passed", "reason", "status", "feedback", "seed"])
    for row in rows:
        cells = row.file, str(row.passed).lower(), row.reason, row.status, row.feedback, str(task.seed)
        table.writerow(_FORMULA.sub(r"\1'", _one_line(cell)) for cell in cells)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for another encoding


def _junit(task: Task, rows: Sequence[MarkRow]) -> bytes:
    def add(parent: ElementTree.Element, tag: str, **values: object) -> ElementTree.Element:
        return ElementTree.SubElement(
            parent, tag, {key: _one_line(str(each)) for key, each in values.items()}
        )

    root = ElementTree.Element("testsuites")
    failures = sum(row.status == "failed" for row in rows)
    skipped = sum(row.status == "skipped" for row in rows)
    counts = {"failures": failures, "errors": sum(not row.passed for row in rows) - failures - skipped}
    suite = add(root, "testsuite", name=task.title, tests=len(rows), **counts, skipped=skipped)
    add(add(suite, "properties"), "property", name="seed", value=task.seed)
    for row in rows:
        case = add(suite, "testcase", classname=task.name, name=row.file, file=row.file)
        if not row.passed:
            tag = {"failed": "failure", "skipped": "skipped"}.get(row.status, "error")
            told = add(case, tag, message=row.reason, type=row.status)
            told.text = "\n".join(map(_one_line, (row.reason, *(each["message"] for each in row.findings))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _one_line(text: str) -> str:
    """With the two characters spelt out that XML lacks besides the controls."""
    return re.sub("[\t\n\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], visible(text))


_WRITERS: dict[str, Writer] = {".csv": _csv, ".json": _json, ".xml": _junit}


def writer_for(file: str) -> Writer:
    if (suffix := Path(file).suffix.lower()) not in _WRITERS:
        raise InputError(f"Cannot tell the format of {file}: its name must end in {either(tuple(_WRITERS))}.")
    return _WRITERS[suffix]

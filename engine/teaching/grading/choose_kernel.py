"""Compiles the kernel that a submission answers with, whatever else its file holds."""

from typing import Any

from ...compiler.paste.repair import decode
from ...core.errors import CompileError, InputError
from ...own.checker.compile_paste import read
from ...own.checker.prepare import survey
from ...own.search.survey import Survey

_MOST_KERNELS = 3


def survey_answer(source: str | bytes, filename: str, **settings: Any) -> Survey:
    """Of the task's kernel, or else of the only one that reads an array: another may clear the output."""
    try:
        return _typed(source, filename, settings)
    except InputError as error:
        if settings["kernel"] or "kernel" not in error.settings:
            raise
    labels = [label for label, _ in read(decode(source, filename)).launches]
    if len(labels) <= _MOST_KERNELS:
        each = (_typed(source, filename, settings | {"kernel": label}) for label in labels)
        if len(reading := [found for found in each if found.usage.read]) == 1:
            return reading[0]
    raise InputError(f"The task is one launch of one kernel, and this file has several: {', '.join(labels)}.")


def _typed(source: str | bytes, filename: str, settings: dict[str, Any]) -> Survey:
    """The host code's types count only for a kernel that does not compile without them."""
    try:
        return survey(source, filename=filename, **settings, host_types=False, assume_macros=False)
    except CompileError:
        return survey(source, filename=filename, **settings, assume_macros=False)

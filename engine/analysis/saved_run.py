"""A saved run, opened for showing."""

from pathlib import Path

from ..core.errors import LabError
from ..core.trace.file import damaged, load, loads
from .report import Report


def open_saved_run(saved: bytes | str | Path) -> Report:
    """From a file's contents or its name. It is analysed here, so a bad file cannot fail a page later."""
    report = Report(loads(saved) if isinstance(saved, bytes) else load(saved))
    try:
        report.to_json()
    except LabError:
        raise
    except Exception as error:  # each value can be in range, and still no execution gives them together
        raise damaged("its events and hazards do not describe a run") from error
    return report

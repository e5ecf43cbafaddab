"""Saved runs in the app: download one, open one."""

import re

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.trace.file import MOST_BYTES, SUFFIX, dumps

from .jobs import attempt, show_error


def download_run(report: Report, key: str = "save-run") -> None:
    name = "-".join(re.findall(r"[a-z0-9]+", report.trace.title.lower())[:8]) or "run"
    st.download_button(
        "Save this run",
        lambda: dumps(report.trace),
        file_name=f"{name}{SUFFIX}",
        mime="application/octet-stream",
        icon=":material/save:",
        help="A small file that opens in Reduction Lab on any machine, with or without a GPU.",
        on_click="ignore",
        key=key,
    )


def open_run(key: str = "open-run") -> Report | None:
    """An uploader that shows its own errors. None until it holds a run."""
    upload = st.file_uploader(f"Open a saved run ({SUFFIX})", key=key, max_upload_size=MOST_BYTES // 2**20)
    if upload is None:
        return None
    try:
        return attempt(open_saved_run, doing="Opening", saved=upload.getvalue())
    except LabError as error:
        show_error(error)
        return None

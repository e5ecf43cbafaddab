"""Saved runs in the app: download one, open one."""

import re

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.core.trace.file import MOST_BYTES, SUFFIX, dumps

from ..jobs import attempt, show_error
from ..uploads import uploaded, uploader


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


class OpenedRun:
    """The saved run that the reader has open, if any. A page needs it before it draws the uploader."""

    def __init__(self, key: str = "open-run") -> None:
        self.key = key
        self.report: Report | None = None
        self.error: LabError | None = None
        # One container, whatever it holds, so that the elements below keep their places and their state.
        with st.container(key="opening"):
            try:
                if (saved := uploaded(key)) is not None:
                    self.report = attempt(open_saved_run, doing="Opening", saved=saved)
            except LabError as error:
                self.error = error

    def uploader(self) -> None:
        uploader(f"Open a saved run ({SUFFIX})", self.key, max_upload_size=MOST_BYTES // 2**20)
        if self.error:
            show_error(self.error)

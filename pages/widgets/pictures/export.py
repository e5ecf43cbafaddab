"""The Export button, and its dialog: choose a format, see the result, download it."""

import hashlib
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import plotly.graph_objects as go
import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.export.charts import chart_picture, chart_pixels, chart_title
from reduction_lab.engine.export.formats import (
    FORMATS,
    PICTURES,
    ExportOptions,
    Size,
    count_steps,
    file_name,
    full_titles,
    render,
    size_text,
)
from reduction_lab.engine.export.offline import chart_page
from reduction_lab.engine.figures.block.step_scenes import OVERLAYS, VIEWS
from reduction_lab.engine.figures.sheets.sheet import joint_title, step_heading

from ..frame.theme import current_theme
from ..jobs import compute
from ..text import plain
from ..web_files import read
from .component import LOADER, plotly_url
from .saved_runs import download_run

Charts = Mapping[str, go.Figure]

SAVED = "saved"
NAMES = {"gif": "GIF animation", "pptx": "PowerPoint", "html": "Offline HTML", SAVED: "Saved run"}
SIZE_NAMES = {"slide": "Slide, 16:9", "print": "Print, 300 dpi"}
SUBJECTS = ("One step", "All steps", "All blocks")
OVERLAY_NAMES = {overlay: overlay.capitalize() for overlay in OVERLAYS}
VIEW_NAMES = {view: (view or "best fit").capitalize() for view in (None, *VIEWS)}
COLUMNS = (5, 9)
PREVIEW_HEIGHT = 440

_browser = st.components.v2.component("reduction_lab_export", js=LOADER + read("pictures/export.js"))


@st.fragment
def export_menu(
    subject: Report | Sequence[Report] | go.Figure | Charts,
    *,
    key: str,
    titles: Sequence[str] | None = None,
    player: str | None = None,
    label: str = "Export",
) -> None:
    """For a run, two runs, a chart, or charts by name. With a `player`'s key it opens at that one's step."""
    if not st.button(label, key=key, icon=":material/download:"):
        return
    if isinstance(subject, go.Figure | Mapping):
        _chart_dialog({"": subject} if isinstance(subject, go.Figure) else subject, key)
    else:
        reports = [subject] if isinstance(subject, Report) else list(subject)
        _run_dialog(reports, full_titles(reports, titles), player, key, uuid.uuid4().hex)


@st.dialog("Export", width="large")
def _run_dialog(reports: list[Report], titles: list[str], player: str | None, key: str, opening: str) -> None:
    with st.container(horizontal=True):
        kind = _choose_format([*FORMATS, SAVED], key)
        state = _ask_browser(key, opening, player=player) if player else {}
    if state is None:
        return
    if kind == SAVED:
        _saved_runs(reports, titles, key)
        return
    st.caption(FORMATS[kind].summary)
    controls, result = st.columns(COLUMNS, gap="medium")
    with controls:
        if len(reports) > 1:
            which = _pick("Runs", {None: "Both runs", **dict(enumerate(titles))})
            reports, titles = (reports, titles) if which is None else ([reports[which]], [titles[which]])
        options = _choose_options(kind, reports, state, key)
    arguments: dict[str, Any] = {"reports": reports, "titles": titles, "options": options}
    name = file_name(joint_title(titles), kind, options.step if kind in PICTURES else None)
    with result:
        _offer(lambda each: compute(render, doing="Exporting", kind=each, **arguments), kind, name, controls)


def _choose_options(kind: str, reports: list[Report], state: dict[str, Any], key: str) -> ExportOptions:
    """Controls that do not apply are disabled, not removed, so that the rest keep their places and values."""
    longest, picture = max(reports, key=lambda report: len(report.story.steps)), kind in PICTURES
    steps = {step: step_heading(longest, step) for step in range(count_steps(reports))}
    on_show = "All blocks" if state.get("whole") else "One step"
    subject = _one_of("Show", SUBJECTS, f"{key}-subject-{on_show}", on_show, disabled=not picture)
    single, overview = picture and subject == "One step", picture and subject == "All blocks"
    step = _pick("Step", steps, state.get("step"), disabled=not (single or kind == "html"))
    size = _choose_size(key, kind)
    cells, layout = st.columns(2)
    with cells:
        overlay = _pick("Cells show", OVERLAY_NAMES, state.get("overlay"), "visible", disabled=overview)
    with layout:
        # A slide's large type leaves less room than the player has, so its view may not suit.
        first = None if kind == "pptx" else state.get("view")
        view = _pick("View", VIEW_NAMES, first, "visible", disabled=picture and not single)
    with st.container(horizontal=True):
        source = st.checkbox("Source code", kind == "html", disabled=overview)
        dark = st.checkbox("Dark background")
    if overview:
        return ExportOptions(overview=True, size=size, theme="dark" if dark else None)
    return ExportOptions(
        step=step if single or kind == "html" else None,
        size=size,
        source=source,
        theme="dark" if dark else None,
        overlay=overlay,
        view=None if picture and not single else view,
    )


def _saved_runs(reports: list[Report], titles: list[str], key: str) -> None:
    st.caption(
        "This saves the run itself in a small file. Open it under **Saved runs** on Explore, or with "
        "`reduction-lab export --trace`. It needs no GPU, and it is labelled as a recording."
    )
    for place, (report, title) in enumerate(zip(reports, titles, strict=True)):
        with st.container(horizontal=True, vertical_alignment="center"):
            download_run(report, key=f"{key}-saved-{place}")
            st.markdown(plain(title))


@st.dialog("Export", width="large")
def _chart_dialog(charts: Charts, key: str) -> None:
    top = st.container(horizontal=True)
    with top:
        kind = _choose_format([*PICTURES, "html"], key)
    st.caption(
        "One file with the live chart, which works offline." if kind == "html" else FORMATS[kind].summary
    )
    controls, result = st.columns(COLUMNS, gap="medium")
    with controls:
        figure = charts[st.selectbox("Chart", charts) if len(charts) > 1 else next(iter(charts))]
        size = _choose_size(key, kind)
    pixels, text = chart_pixels(size, figure.layout.height), figure.to_json()
    with top:
        question = hashlib.sha256(f"{pixels}{text}".encode()).hexdigest()
        svg = _ask_browser(key, question, chart={"figure": text, "pixels": pixels, "plotly": plotly_url()})

    def make(each: str) -> bytes:
        if each == "html":
            return chart_page(figure, chart_title(figure), current_theme()).encode()
        return compute(chart_picture, doing="Exporting", svg=str(svg), pixels=pixels, kind=each, size=size)

    with result:
        _offer(None if svg is None else make, kind, file_name(chart_title(figure), kind), controls)


def _offer(make: Callable[[str], bytes] | None, kind: str, name: str, controls: Any) -> None:
    """The preview here, and the button under the `controls`. `make` gives the file in any format."""
    # Replaced first, so that the last file cannot be taken while this one is made.
    button = controls.empty()
    button.button("Making the file…", disabled=True, width="stretch")
    preview = st.container(border=True, height=PREVIEW_HEIGHT, vertical_alignment="center").empty()
    if make is None:
        return
    with preview.container():
        content = make(kind)
        shown = make("svg").decode() if kind in PICTURES else content if kind == "gif" else None
    if shown:
        preview.image(shown, width="stretch")
    else:
        preview.success(f"{plain(name)} is ready to download.", icon=":material/check:")
    button.download_button(
        f"Download {kind.upper()}, {size_text(len(content))}",
        content,
        name,
        FORMATS[kind].mime,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
        width="stretch",
    )


def _ask_browser(key: str, question: str, **data: Any) -> Any:
    """None until the browser has answered, which reruns the dialog."""
    answer = _browser(
        key=f"{key}-browser", data={"id": question, **data}, on_answer_change=lambda: None
    ).answer
    return answer["value"] if answer and answer["id"] == question else None


def _choose_format(kinds: Sequence[str], key: str) -> str:
    names = {kind: NAMES.get(kind, kind.upper()) for kind in kinds}
    return _one_of("Format", kinds, f"{key}-format", format_func=names.get, label_visibility="collapsed")


def _choose_size(key: str, kind: str) -> Size:
    fixed = kind not in PICTURES
    size = _one_of("Size", list(SIZE_NAMES), f"{key}-size", format_func=SIZE_NAMES.get, disabled=fixed)
    return "slide" if fixed else cast(Size, size)


def _pick(
    label: str, names: Mapping[Any, str], first: Any = None, shown: Any = "collapsed", **looks: Any
) -> Any:
    choices = list(names)
    start = choices.index(first) if first in choices else 0
    return st.selectbox(label, choices, start, names.__getitem__, label_visibility=shown, **looks)


def _one_of(label: str, choices: Sequence[str], key: str, first: str | None = None, **looks: Any) -> str:
    return st.segmented_control(label, choices, default=first or choices[0], required=True, key=key, **looks)

"""The tour on a page. It moves in the browser, and asks the server only for runs and marks."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import streamlit as st

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.core.errors import InputError, LabError
from reduction_lab.engine.core.text import visible
from reduction_lab.engine.figures import assets as player_assets
from reduction_lab.engine.server.access import own_kernels_allowed
from reduction_lab.engine.teaching.workshop import TOUR, assets, tour_html
from reduction_lab.engine.teaching.workshop.scenes import StopScene, outline, scene

from ..editor import assets as editor_assets
from ..editor.marks import marks
from ..jobs import attempt, compute
from ..pictures.component import LOADER, plotly_url
from ..web_files import read

KEY = "tour"


@dataclass(frozen=True)
class Reply:
    """The answer to the tour's latest request: a scene, or the reason why there is none."""

    request: dict[str, Any]
    scene: StopScene | None = None
    error: LabError | None = None

    def to_json(self) -> dict[str, Any]:
        error = self.error
        message = error and visible(f"Line {error.line}: {error}" if error.line else error.message)
        findings = self.scene.reports[0].findings if self.scene else ()
        return {
            "id": self.request.get("id"),
            "scene": self.scene.json if self.scene else json.dumps({"error": message}),
            "editorMarks": marks(self.request.get("source") or "", findings, error),
        }


def why_no_editor() -> str | None:
    if not own_kernels_allowed(st.get_option("server.address"), st.context.headers):
        return "This server is shared, so it runs ready-made edits and not typed code."
    if not compiler_version():
        return (
            "This computer has no CUDA compiler, so you can choose among ready-made edits, but not type code."
        )
    return None


def answer_request() -> Reply | None:
    request = st.session_state.get(KEY, {}).get("request")
    if not request:
        return None
    try:
        if request.get("source") is not None and (reason := why_no_editor()):
            raise InputError(reason)
        asked = request.get("stop"), request.get("edit"), request.get("source"), bool(request.get("fix"))
        return Reply(request, _scene(*asked))
    except LabError as error:
        return Reply(request, error=error)


def run_ahead(reply: Reply | None) -> None:
    """Run the next stop, and the next of the core, while this one is read: then a click never waits."""
    names = list(TOUR)
    current = reply and reply.request.get("stop")
    later = names[names.index(current) + 1 :] if current in names else names
    for name in dict.fromkeys([*later[:1], *[name for name in later if TOUR[name].core][:1]]):
        try:
            _scene(name)
        except LabError:  # it is shown if the reader goes there
            return


def _scene(name: str, edit: str | None = None, source: str | None = None, fix: bool = False) -> StopScene:
    return attempt(scene, name=name, edit=edit, source=source, fix=fix)


def tour(reply: Reply | None) -> None:
    data: dict[str, Any] = {"outline": _outline(), "noEditor": why_no_editor(), "plotly": plotly_url()}
    mount = st.components.v2.component("reduction_lab_tour", js=_script(), css=_style(), isolate_styles=False)
    data |= {"reply": reply and reply.to_json()}
    # A server that has just started is given the request only here, once it knows the component.
    if mount(key=KEY, data=data, on_request_change=lambda: None).request and not reply:
        st.rerun()


@st.dialog("The tour as one file")
def offline_copy() -> None:
    st.markdown(
        "One HTML file with every stop, every ready-made edit and presenter mode. It opens in any browser, "
        "with no server and no network: hand it out, or keep it for when the Wi-Fi fails."
    )
    page = compute(tour_html, doing="Running every stop")
    label = f"Download ({len(page) / 1e6:.1f} MB)"
    st.download_button(label, page, "reduction-workshop.html", "text/html", type="primary", on_click="ignore")


@cache
def _outline() -> str:
    return json.dumps(outline(with_served=True))


@cache
def _script() -> str:
    return player_assets.script() + LOADER + editor_assets.SCRIPT + assets.script() + read("workshop/tour.js")


@cache
def _style() -> str:
    return editor_assets.STYLE + assets.read("tour.css") + read("workshop/tour.css")

"""Workshop: a guided tour of predictions and exercises, for one reader or for a room."""

import streamlit as st

from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.workshop.tour import answer_request, offline_copy, run_ahead, tour

stage = st.container()
files = st.container(key="tour-files", horizontal=True, horizontal_alignment="right", gap="xsmall")
# Hidden: the tour says by itself that it is waiting, in presenter mode too.
work = st.container(key="tour-work")

with work:
    reply = answer_request()
with stage:
    tour(reply)
with files:
    if scene := reply and reply.scene:
        with st.container(width="content"):
            export_menu(scene.reports, key="tour-export", titles=scene.titles, player="tour")
    wants_file = st.button("Offline copy", key="tour-file", icon=":material/wifi_off:")

if wants_file:
    offline_copy()
else:
    with work:
        run_ahead(reply)

"""A Plotly figure that brings its own colours, on a page."""

import plotly.graph_objects as go
import streamlit as st

from .export import export_menu


def small_chart(figure: go.Figure, *, key: str, export: bool = False) -> None:
    with st.container(key=f"chart-frame-{key}"):
        st.plotly_chart(figure, key=key, theme=None, config={"displayModeBar": False})
        if export:
            with st.container(key=f"chart-corner-{key}"):
                export_menu(figure, key=f"{key}-export")

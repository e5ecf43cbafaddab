"""What every page shares: its look, and the script that watches over it."""

import streamlit as st

from reduction_lab.engine.figures import assets
from reduction_lab.engine.figures.canvas.palette import Theme

from ..link import LOOKS
from ..web_files import read


def current_theme() -> Theme:
    return "dark" if st.context.theme.type == "dark" else "light"


def dress_page(title: str) -> None:
    icon = assets.icon()
    st.set_page_config(page_title=f"{title} · Reduction Lab", page_icon=icon, layout="wide")
    st.logo(icon)
    st.html(f"<style>{assets.style()}{read('frame/page.css', 'frame/small_chart.css')}</style>")
    data = {"theme": current_theme(), "looks": list(LOOKS)}
    watch = st.components.v2.component(
        "reduction_lab_watch", js=read("frame/address.js", "frame/connection.js", "frame/watch.js")
    )
    watch(key="watch", data=data, on_theme_change=lambda: None)

"""The look that every page shares."""

from pathlib import Path

import streamlit as st

from reduction_lab.engine.figures import assets
from reduction_lab.engine.figures.canvas.palette import Theme

HERE = Path(__file__).parent


def current_theme() -> Theme:
    return "dark" if st.context.theme.type == "dark" else "light"


def dress_page(title: str) -> None:
    icon = (HERE / "icon.svg").read_text(encoding="utf-8")
    st.set_page_config(page_title=f"{title} · Reduction Lab", page_icon=icon, layout="wide")
    st.logo(icon)
    st.html(f"<style>{assets.style()}{(HERE / 'page.css').read_text(encoding='utf-8')}</style>")

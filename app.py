"""Set-up and navigation. Start it with `reduction-lab`, or `streamlit run app.py`."""

import importlib.util
import sys
from pathlib import Path

import streamlit as st
from streamlit import net_util

ROOT = Path(__file__).resolve().parent
PAGES = {
    "explore": "Explore",
    "clinic": "Bug clinic",
    "your_kernel": "Your kernel",
    "compare": "Compare",
    "speed": "Speed",
    "workshop": "Workshop",
}


def register_package() -> None:
    """Make this folder the package `reduction_lab`, so that a checkout runs without being installed."""
    if "reduction_lab" not in sys.modules:
        spec = importlib.util.spec_from_loader("reduction_lab", loader=None, is_package=True)
        assert spec is not None
        spec.submodule_search_locations = [str(ROOT)]
        sys.modules["reduction_lab"] = importlib.util.module_from_spec(spec)


def main() -> None:
    from reduction_lab.pages.widgets.frame.theme import dress_page

    files = {ROOT / "pages" / f"{name}.py": title for name, title in PAGES.items()}
    pages = [st.Page(file, title=title) for file, title in files.items()]
    page = st.navigation(pages, position="top")
    dress_page(page.title)
    page.run()


register_package()
# Streamlit asks a web service for this machine's address when another site calls. No setting stops it.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]
# Without st.App, a deep link to a fresh server would run its page and bypass this file.
app = st.App(main)

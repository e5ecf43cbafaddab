"""The player's script and style, for any page that has a global Plotly."""

from functools import cache
from pathlib import Path

from .canvas.palette import css_variables

WEB = Path(__file__).parent / "web"
SCRIPTS = (
    "dom",
    "picture",
    "motion",
    "facts",
    "inspector",
    "magnifier",
    "counters",
    "saving",
    "run",
    "toolbar",
    "keys",
    "player",
    "overview",
)


@cache
def script() -> str:
    """A classic script that defines `ReductionLab`. Its files share one scope, and nothing else leaks."""
    body = "\n".join((WEB / f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS)
    exports = "return { mount, mountOverview };"
    return f'globalThis.ReductionLab ??= (() => {{\n"use strict";\n{body}\n{exports}\n}})();\n'


@cache
def style() -> str:
    return css_variables() + "\n".join(file.read_text(encoding="utf-8") for file in sorted(WEB.glob("*.css")))


def icon() -> str:
    return (WEB / "icon.svg").read_text(encoding="utf-8")


def plotly_path() -> Path:
    """plotly.js as installed with the Python package, so that nothing is fetched from the web."""
    import plotly  # only here, since the live site draws without it

    return Path(plotly.__file__).parent / "package_data" / "plotly.min.js"

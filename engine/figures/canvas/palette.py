"""The one palette. Meaning rests on blue against amber and on lightness, which colour-blindness spares."""

from typing import Any, Literal

Theme = Literal["light", "dark"]

# Labels are fitted with these families' widths, which are the same on every system.
FONT = "Arial, 'Liberation Sans', Helvetica, sans-serif"
MONO = "Menlo, Consolas, 'Liberation Mono', 'DejaVu Sans Mono', monospace"

_COLOURS = {  # light, dark
    "background": ("#ffffff", "#0f141c"),
    "surface": ("#f5f7fa", "#171e29"),
    "border": ("#d9dfe8", "#2c3646"),
    "text": ("#182230", "#e7ecf3"),
    "muted": ("#5b6779", "#9aa7b9"),
    "faint": ("#b9c2cf", "#465368"),
    "written": ("#1d5fd1", "#6aa9ff"),
    "on-strong": ("#ffffff", "#0b1220"),
    "read": ("#b5d3fb", "#27508f"),
    "partner": ("#ffc55c", "#f0b040"),
    "partner-line": ("#c77d00", "#f0b040"),
    "on-partner": ("#2b1d00", "#1d1400"),
    "live": ("#d5dce6", "#3d4a60"),
    "needed": ("#86c7a0", "#2c6e49"),
    "stale": ("#c2330f", "#d92d0c"),
    "on-stale": ("#ffffff", "#ffffff"),
    "shade": ("#0b1220", "#000000"),
    "spent": ("#f0f3f7", "#1b2431"),
    "on-spent": ("#778294", "#748196"),
    "fault": ("#c2330f", "#ff8d6b"),
    "fault-tint": ("#fde7e0", "#43211a"),
    "good": ("#067a5b", "#4fd1a5"),
    "good-tint": ("#e0f5ee", "#12332b"),
    "lit": ("#fff1cc", "#3d3316"),
    "barrier": ("#7a4fc9", "#b79aff"),
    "phase": ("#39465a", "#c3ccd9"),
    "keyword": ("#7a3fc0", "#c7a6ff"),
    "literal": ("#9a5200", "#f3bd6a"),
    # After Okabe and Ito's colour-blind-safe set.
    "series0": ("#0072b2", "#56b4e9"),
    "series1": ("#e69f00", "#f0b040"),
    "series2": ("#009e73", "#3fcf9f"),
    "series3": ("#cc79a7", "#e59cc4"),
    "series4": ("#56b4e9", "#4a86e8"),
    "series5": ("#d55e00", "#ff8d4f"),
    "series6": ("#8c7f00", "#f0e442"),
    "series7": ("#4d5766", "#c3ccd9"),
}

PALETTES: dict[Theme, dict[str, str]] = {
    "light": {name: pair[0] for name, pair in _COLOURS.items()},
    "dark": {name: pair[1] for name, pair in _COLOURS.items()},
}


def chart_layout(theme: Theme = "light") -> dict[str, Any]:
    """The Plotly layout of an ordinary chart in this palette."""
    colours = PALETTES[theme]
    axis = {"gridcolor": colours["border"], "linecolor": colours["faint"], "zeroline": False}
    return {
        "template": "none",
        "font": {"family": FONT, "size": 13, "color": colours["text"]},
        "paper_bgcolor": colours["background"],
        "plot_bgcolor": colours["background"],
        "colorway": [colours[f"series{index}"] for index in range(8)],
        "xaxis": {**axis, "automargin": True},
        "yaxis": {**axis, "automargin": True},
    }


def css_variables() -> str:
    """Every colour as `--rl-NAME`, following the page's colour scheme."""
    colours = "".join(f"--rl-{name}:light-dark({light},{dark});" for name, (light, dark) in _COLOURS.items())
    return f":root{{{colours}--rl-font:{FONT};--rl-mono:{MONO}}}\n"

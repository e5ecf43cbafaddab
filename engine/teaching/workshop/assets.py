"""The tour's script and style, for a page that also has the player's."""

from functools import cache
from pathlib import Path

from ...figures.assets import WEB as PLAYER_WEB

WEB = Path(__file__).parent / "web"
SCRIPTS = ("parts", "memory", "contents", "question", "exercise", "bar", "keys", "tour")


@cache
def script() -> str:
    """Defines `mountTour` in the scope that it is put in, and nothing else."""
    files = (PLAYER_WEB / "dom.js", *(WEB / f"{name}.js" for name in SCRIPTS))
    body = "\n".join(file.read_text(encoding="utf-8") for file in files)
    export = "return (parent, options) => new Tour(parent, options);"
    return f'const mountTour = (() => {{\n"use strict";\n{body}\n{export}\n}})();\n'


def read(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")

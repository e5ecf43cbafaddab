"""Builds HTML. Parameters that are called `markup` are taken as they are, and all others are escaped."""

import re
from html import escape

from .text import visible


def text_html(text: str) -> str:
    """Escapes a text, and writes out the characters in it that cannot be seen."""
    return escape(visible(text))


def coded_html(text: str) -> str:
    """Like `text_html`, and what stands between backticks is set as code."""
    return re.sub(r"`(.+?)`", r"<code>\1</code>", text_html(text))


def element(name: str, classes: str, /, *markup: str, **attributes: object) -> str:
    """An element around other HTML. In an attribute's name `_` stands for `-`; false ones are left out."""
    given = {"class": classes} | {key.replace("_", "-"): value for key, value in attributes.items()}
    written = "".join(f' {key}="{escape(str(value))}"' for key, value in given.items() if value)
    return f"<{name}{written}>{''.join(markup)}</{name}>"


def tag(name: str, classes: str, text: str) -> str:
    """An element around plain text: `tag("p", "note", "a < b")` is `<p class="note">a &lt; b</p>`."""
    return element(name, classes, text_html(text))

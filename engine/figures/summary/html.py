"""An element with escaped text."""

from html import escape


def tag(name: str, classes: str, text: str) -> str:
    attribute = f' class="{classes}"' if classes else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>"

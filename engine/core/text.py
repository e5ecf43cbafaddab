"""Words and numbers for messages, and users' text made safe to show."""

import json
import re

# Escape sequences can repaint a terminal, and direction marks can reorder what a line seems to say.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def text_of(content: bytes) -> str:
    """A file's text: UTF-8, -16 or -32, with or without a mark, or else what Excel writes in the West."""
    from bs4 import UnicodeDammit  # slow to import, and most runs read no file

    encodings = [json.detect_encoding(content), "cp1252"]
    return (content and UnicodeDammit(content, user_encodings=encodings).unicode_markup) or ""


def visible(text: str) -> str:
    """The text with its control characters spelled out; tabs and line ends stay."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def quoted(text: str, most: int = 40) -> str:
    """A user's words for an error message: on one line, in quotes, and cut if they are long."""
    return repr(text if len(text) <= most else f"{text[:most]}...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"

"""Messages name settings as the command does (`--grid`). This says the same to a notebook, or on the page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from ..core.errors import LabError

Audience = Literal["command", "python", "page"]

LABELS = {
    "n": "Inputs (n)",
    "block": "Threads a block",
    "grid": "Blocks",
    "shared-bytes": "Shared bytes",
    "dtype": "Type",
    "op": "Operation",
    "data": "Data",
    "result": "The answer is",
    "passes": "Further passes",
    "kernel": "Kernel",
    "arg": "Constants",
    "seconds": "Time limit",
}
"""The page's control for each option."""

_OPTION = re.compile(
    rf"(?<![\w-])--(?:arg (?P<name>[\w.]+)=(?P<setting>-?\w+)|(?P<option>{'|'.join(LABELS)})\b"
    r"(?: (?P<value>\d[\dx]*|ROWSxCOLUMNS|partials|(?:float|int)\d\d))?)"
)


def reword(text: str, audience: Audience) -> str:
    def python(found: re.Match[str]) -> str:
        if found["name"]:
            setting = found["setting"] if found["setting"].isupper() else f'"{found["setting"]}"'
            return f'args={{"{found["name"]}": {setting}}}'
        value = found["value"] or ""
        keyword = found["option"].replace("-", "_")
        return f"{keyword}={value}" if value.isdigit() or not value else f'{keyword}="{value}"'

    def page(found: re.Match[str]) -> str:
        if found["setting"] == "ROLE":
            return "another role under “Parameters”"
        if found["name"]:
            return f"{found['name']}={found['setting']} under “{LABELS['arg']}”"
        return f"“{LABELS[found['option']]}” {found['value'] or ''}".strip()

    if audience == "page":
        text = re.sub(r"\b([Gg])ive(?= --)", lambda verb: "Set" if verb[1] == "G" else "set", text)
    return text if audience == "command" else _OPTION.sub(python if audience == "python" else page, text)


@contextmanager
def addressing(audience: Audience) -> Iterator[None]:
    """Rewords a refusal on its way out."""
    try:
        yield
    except LabError as error:
        raise type(error)(reword(error.message, audience), error.line) from None

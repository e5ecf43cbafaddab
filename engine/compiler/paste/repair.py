"""Text as people paste it, made fit for a compiler. Every line keeps its number."""

import re
from dataclasses import dataclass

from ...core.errors import InputError, LimitError
from ...core.notebooks import code_cells
from ...core.ptx.dialects import LanguageName
from ...core.text import text_of
from ...core.wording import Advice, Message
from .. import limits

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000\f\v\u0085\u2028\u2029", " ")
    | dict.fromkeys("\ufeff\u200b\u200c\u200d\u2060\u00ad\x1a", "")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | {"\u2212": "-", "\u2013": "-", "\u2026": "...", "\u2610": "[]"}
)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&"}
_FENCE = re.compile(r"\s*(```|~~~|\[/?code\b[^\]]*\]\s*$)")
_TIMED_LAUNCH = re.compile(r"^%time(it)? +(-\w ?\d* +)*(?=\w+\[.*\]\()")
_MAGIC = re.compile(r"%%?[A-Za-z_]+(\s|$)(?!\s*[-+*/=;,)?])|![A-Za-z./][\w./-]*( [^;{]*)?(?<![&|)])$")


@dataclass(frozen=True)
class Paste:
    text: str
    language: LanguageName
    repairs: tuple[str, ...] = ()
    """A sentence on each change to the code itself."""


def unwrapped(source: str) -> tuple[str, list[str]]:
    """The code without what a forum or a notebook put around it, and a sentence on each repair."""
    text = _unwrap(decode(source).translate(_TYPOGRAPHY))
    repairs = []
    if re.search(r"&lt;|&gt;", text) and "<" not in text:
        text = re.sub("|".join(_ENTITIES), lambda found: _ENTITIES[found[0]], text)
        repairs.append("Repaired the web page's &lt;, &gt; and &amp; to <, > and &.")
    if not text.strip():
        raise InputError(Message("There is no code to check.", Advice(" Paste a Numba or CUDA C++ kernel.")))
    return text, repairs


def decode(source: str | bytes, filename: str = "") -> str:
    """A file's text with plain line ends; for a notebook, its code cells one after another."""
    notebook = filename.endswith(".ipynb")
    if len(source) > (limits.FILE_BYTES if notebook else 4 * limits.SOURCE_CHARACTERS):
        raise _too_long()
    if isinstance(source, bytes):
        source = text_of(source)
    text = re.sub(r"\r+\n|\r", "\n", "\n\n".join(code_cells(source).values()) if notebook else source)
    if len(text) > limits.SOURCE_CHARACTERS:
        raise _too_long()
    if "\0" in text:
        raise InputError("This is not source code: it holds zero bytes, as a binary file does.")
    return text.encode(errors="replace").decode()


def _too_long() -> LimitError:
    return LimitError(
        Message(
            f"The source is longer than the limit of {limits.SOURCE_CHARACTERS:,} characters.",
            Advice(" Paste the kernel and what it calls."),
        )
    )


def _unwrap(text: str) -> str:
    """Blank what surrounds code: fences and the prose outside them, prompts, and notebook commands."""
    lines = text.split("\n")
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    inside = len(fences) % 2 == 1 and not "".join(lines[fences[-1] + 1 :]).strip()
    before = "\n".join(lines[: fences[0]]) if fences else ""
    quoted = "__global__ void" in before and "{" in before or re.search(r"^\s*def \w+\(", before, re.M)
    for number, line in enumerate(lines if fences and not quoted else ()):
        inside ^= bool(_FENCE.match(line))
        lines[number] = line if inside else ""
    lines = [_TIMED_LAUNCH.sub("", line) for line in lines]
    lines = ["" if _FENCE.match(line) or _MAGIC.match(line) else line for line in lines]
    if any(re.match(r">>> (def|@|from|import)", line) for line in lines):  # the other lines are output
        return "\n".join(line[4:] if line.startswith((">>> ", "... ")) else "" for line in lines)
    filled = [line for line in lines if line.strip()]
    for prefix in (r"> ?", r" *\d+[.:|]?( |\t|$)"):
        if len(filled) > 2 and all(re.match(prefix, line) for line in filled):
            return "\n".join(re.sub(f"^(?:{prefix})", "", line) for line in lines)
    return "\n".join(lines)

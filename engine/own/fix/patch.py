"""Carries a fix from the text as it was read back to the file as it was saved, and makes the diff."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from os.path import commonprefix

from ...compiler.paste.repair import decode
from ...compiler.source import clean
from ...core.errors import LabError

_LINE = re.compile(r"([^\r\n]*)(\r+\n|\r|\n|\Z)")
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True)
class Patch:
    source: str
    diff: str
    caveat: str = ""
    """Why the `patch` program cannot apply the diff, if it cannot."""


def patch_for(saved: str | bytes, filename: str, read: str, fixed: str) -> Patch:
    """`read` is the saved text after its repairs, line for line, and `fixed` is that after the fix."""
    text, caveat = _as_saved(saved, filename)
    source = next(each for each in _transplants(text, read, fixed) if each is fixed or _reads_as(each, fixed))
    diff = _diff(text, source, filename)
    return Patch(source, diff, caveat if diff else "")


def diff_from(saved: str | bytes, filename: str, source: str) -> str:
    """The diff from the saved file to a `Patch.source`, which may hold several fixes."""
    return _diff(_as_saved(saved, filename)[0], source, filename)


def _diff(text: str, source: str, filename: str) -> str:
    name = filename if filename not in ("", "-") else "kernel"
    name = '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", name)) if re.search(r'[\s"\\]', name) else name
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (text, source))
    lines = unified_diff(old, new, name, name)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _as_saved(saved: str | bytes, filename: str) -> tuple[str, str]:
    by_hand = "so `patch` cannot apply this diff: make the change by hand."
    if filename.endswith(".ipynb"):
        return decode(saved, filename), f"The lines are those of the notebook's code cells, {by_hand}"
    if isinstance(saved, str):
        return saved, ""
    with suppress(UnicodeDecodeError):
        return saved.decode(), ""
    return decode(saved), f"The file is {'UTF-16' if saved[:2] in _UTF_16 else 'not UTF-8'}, {by_hand}"


def _reads_as(text: str, fixed: str) -> bool:
    def code(text: str) -> list[str]:
        return [line.rstrip() for line in text.rstrip().split("\n")]

    with suppress(LabError):
        return code(clean(text).text) == code(fixed)
    return False


def _transplants(saved: str, read: str, fixed: str) -> Iterator[str]:
    """Three versions of the fixed file, the one closest to the saved text first.

    The first has only the fix. The second has the paste's repairs too, which `&lt;` beside a new `<` needs.
    The third is the fixed code alone.
    """
    mark = "\ufeff" if saved.startswith("\ufeff") else ""
    saved = saved.removeprefix(mark)
    old, new = read.split("\n"), fixed.split("\n")
    rows = _LINE.findall(saved)[: len(old)]
    ending = rows[0][1] or "\n"
    # A quotation's `> `, or the margin of an indented paste.
    margins = [
        row.removesuffix(line)
        for (row, _), line in zip(rows, old, strict=False)
        if line.strip() and row.endswith(line)
    ]
    for repaired in (False, True):
        margin = "" if repaired else commonprefix(margins)
        lines: list[tuple[str, str]] = []
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if tag == "equal":
                kept = zip(rows[a:b], old[a:b], strict=False)
                lines += [(line if repaired and line.strip() else row, end) for (row, end), line in kept]
            else:
                lines += [(margin + line, ending) for line in new[c:d]]
        yield mark + "".join(line + (end or ending) for line, end in lines[:-1]) + lines[-1][0]
    yield fixed

"""A source file and the user's own headers that it includes: those handed over, or in the given folders."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath

from ...core.errors import InputError, LabError
from ...core.ptx.kernel import SOURCE_NAMES
from ..paste.repair import decode
from . import headers
from .chunks import Chunk, Token, line_of, split, tokenize, without_comments

MOST_HEADERS = 100
MOST_CHARACTERS = 1_000_000
"""Of all the headers together."""

_INCLUDE = re.compile(r"#\s*include(?!\w)\s*(.*?)\s*;?\s*", re.S)
_ASKS = re.compile(r"__has_include *\( *([^()\s]{1,200}) *\)")
_SPACED_LAUNCH = re.compile(r"<< <([^;]{1,500}?)>> >")
_QUOTED = re.compile(r'<([\w./+\- ]*)>|"([\w./\\+\- ]*)"')
_NAME = re.compile(r"(\.\.?/|[\w+\-][\w+\-. ]*/)*[\w+\-][\w+\-. ]*\.(h|hh|hpp|hxx|cuh|cu|c|cpp|inl|inc)")
_NEVER_READ = re.compile(r"([\w+\-]+/)*[\w+\-]+(\.\w+)*")
"""Such as <vector>, or a table of data: left out like a header that is not there."""


@dataclass(eq=False)
class File:
    name: str
    """As it was included."""
    alias: str
    """What the compiler knows it as: no name of the user's reaches it."""
    code: str = ""
    """The text without its comments."""
    chunks: tuple[Chunk, ...] = ()
    directives: tuple[Token, ...] = ()
    included: dict[int, "File"] = field(default_factory=dict)
    missing: dict[int, str] = field(default_factory=dict)
    """Both by the line of the `#include`."""

    def line(self, position: int) -> int:
        return line_of(self.code, position)


def read_files(text: str, uploads: Mapping[str, str], folders: Sequence[str]) -> tuple[File, ...]:
    """The source first, and then its headers."""
    reader = _Reader(uploads, folders)
    source = File(SOURCE_NAMES["cuda"], SOURCE_NAMES["cuda"])
    reader.read(source, text, None)
    return (source, *reader.found.values())


class _Reader:
    def __init__(self, uploads: Mapping[str, str], folders: Sequence[str]) -> None:
        self.uploads = uploads
        self.folders = [Path(folder).expanduser().resolve() for folder in folders]
        self.found: dict[Path | str, File] = {}
        self.characters = 0

    def read(self, file: File, text: str, beside: Path | None) -> None:
        def answer(asks: re.Match[str]) -> str:
            name = _header_name(asks[1])
            there = name and (headers.is_library(name) or self._locate(name, beside))
            return str(int(bool(there))).ljust(len(asks[0])) if name else asks[0]

        file.code = _ASKS.sub(answer, _code_of(text))
        file.chunks, file.directives = _cut_up(file.code)
        for directive in file.directives:
            if include := _INCLUDE.fullmatch(directive.text):
                self._include(file, include[1], file.line(directive.start), beside)
            elif re.match(r"#\s*(include_next|import|embed)\b", directive.text) and not self.found:
                headers.refuse_file_access("\n" * (file.line(directive.start) - 1) + directive.text)

    def _include(self, file: File, written: str, line: int, beside: Path | None) -> None:
        name = _header_name(written)
        if not name and written and file.alias == SOURCE_NAMES["cuda"]:  # a web page may have eaten <stdio.h>
            raise InputError(
                'This #include is not allowed: it must name a header plainly, as in <cstdio> or "common.h". '
                "Only headers beside the source, or in a folder that you name, are read.",
                line,
            )
        if not name or headers.is_library(name):
            return
        place = self._locate(name, beside)
        if place and place not in self.found and (text := self._text(place)) is not None:
            self.found[place] = header = File(name, f"header{len(self.found) + 1}.h")
            self.read(header, text, place.parent if isinstance(place, Path) else None)
        if place in self.found:
            file.included[line] = self.found[place]
        elif place:
            file.missing[line] = f"{name} (too long, or not text)"
        elif written.startswith('"') or not headers.is_standard(name):
            file.missing[line] = name

    def _locate(self, name: str, beside: Path | None) -> Path | str | None:
        """An upload's name, or a file that lies within the folders once every link is followed."""
        if not _NAME.fullmatch(name):
            return None
        if upload := next((each for each in (name, PurePosixPath(name).name) if each in self.uploads), None):
            return upload
        for folder in [beside, *self.folders] if beside else self.folders:
            with suppress(OSError, RuntimeError):
                path = (folder / name).resolve()
                inside = any(path.is_relative_to(each) for each in self.folders)
                if inside and _NAME.fullmatch(path.name) and path.is_file():
                    return path
        return None

    def _text(self, place: Path | str) -> str | None:
        if len(self.found) >= MOST_HEADERS or self.characters >= MOST_CHARACTERS:
            return None
        with suppress(OSError, LabError):
            if isinstance(place, Path):
                with place.open("rb") as file:
                    text = decode(file.read(MOST_CHARACTERS))
            else:
                text = decode(self.uploads[place])
            self.characters += len(text)
            return text.removeprefix("\ufeff")
        return None


@lru_cache(maxsize=32)
def _code_of(text: str) -> str:
    """Without comments, and with `<< <...>> >`, as Visual Studio formats a launch, closed up."""
    return _SPACED_LAUNCH.sub(r"<<< \1 >>>", without_comments(text))


@lru_cache(maxsize=32)
def _cut_up(code: str) -> tuple[tuple[Chunk, ...], tuple[Token, ...]]:
    tokens, directives = tokenize(code)
    return tuple(split(tokens)), tuple(directives)


def _header_name(written: str) -> str:
    """Empty for whatever is not a header's name: a macro, or an absolute path."""
    found = _QUOTED.fullmatch(written)
    name = (found[1] or found[2] or "").strip().replace("\\", "/") if found else ""
    return name if _NAME.fullmatch(name) or _NEVER_READ.fullmatch(name) else ""

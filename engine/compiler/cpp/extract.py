"""Keeps one kernel and what it uses, each on its own line, and blanks the rest of a program's files."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from ...core.errors import CompileError
from ...core.ptx.flow import reachable
from ..outline import KernelCandidate, candidates
from . import headers
from .chunks import DEVICE, Chunk, Token, blank, conditionals, split
from .in_python import out_of_python
from .includes import File, read_files
from .preprocessor import left_out

WORD = re.compile(r"[A-Za-z_]\w*")
DEFINE = re.compile(r"#\s*define\s+(\w+)")
_HARMLESS = re.compile(r"#\s*(define|undef|if|ifdef|ifndef|elif|else|endif|pragma\s+once)\b")
_LAMBDA_MARKS = re.compile(r"(?<=\])(?:\s*__(?:host|device)__)+(?=\s*[({])")
"""nvcc allows them, and NVRTC does not."""
_NAMESPACES = {"std", "cooperative_groups", "cg", "cub", "cuda", "at", "torch", "c10"}


@dataclass(frozen=True)
class SourceProgram:
    files: tuple[File, ...] = field(compare=False)
    """The source, and then its headers."""
    in_python: bool
    """Whether the source is a script that holds the C++ in strings."""
    contents: tuple[object, ...]
    """All that the files hold, by which programs are compared."""

    @classmethod
    def of(cls, text: str, uploads: Mapping[str, str], folders: Sequence[str]) -> "SourceProgram":
        code = out_of_python(text)
        files = read_files(code, uploads, folders)
        contents = tuple((file.name, file.code, *file.included, *file.missing.items()) for file in files)
        return cls(files, code != text, contents)

    @property
    def source(self) -> File:
        return self.files[0]

    @property
    def missing(self) -> list[str]:
        return list(dict.fromkeys(name for file in self.files for name in file.missing.values()))

    def kernels(self, file: File) -> dict[KernelCandidate, Chunk]:
        """A thread often repeats a kernel. Copies that differ only in layout and comments are one kernel."""
        distinct: dict[tuple[object, ...], Chunk] = {}
        for chunk in sorted(self._kernel_chunks(file), key=lambda chunk: bool(self.excluding(file, chunk))):
            distinct.setdefault((chunk.scope, *(token.text for token in chunk.tokens)), chunk)
        chunks = sorted(distinct.values(), key=lambda chunk: chunk.span)
        found = [(c.call[0].text, file.line(c.call[0].start)) for c in chunks if c.call]
        return {
            replace(kernel, left_out=bool(self.excluding(file, chunk))): chunk
            for kernel, chunk in zip(candidates(found), chunks, strict=True)
        }

    def excluding(self, file: File, chunk: Chunk) -> str:
        """The `#if` that leaves the chunk out, if one does."""
        return next((test for span, test in self._left_out[file] if chunk.span[0] in span), "")

    @cached_property
    def _left_out(self) -> dict[File, list[tuple[range, str]]]:
        return {file: list(left_out(file)) for file in self.files}

    def _kernel_chunks(self, file: File) -> list[Chunk]:
        return [chunk for chunk in file.chunks if chunk.call and chunk.has_body and self._is_global(chunk)]

    def superseded(self, kernel: Chunk) -> list[Chunk]:
        """Where a thread defines a thing twice, the copies other than the last above the kernel."""
        source, copies = self.source, defaultdict(list)
        guarded = [(group[0].start, group[-1].end) for group in conditionals(source.directives)]
        for chunk in source.chunks:
            if (defined := _defined(chunk)) and not any(a < chunk.span[0] < b for a, b in guarded):
                copies[chunk.scope, defined].append(chunk)
        dropped = []
        for chunks in copies.values():
            used = ([chunk for chunk in chunks if chunk.span[0] <= kernel.span[0]] or chunks[:1])[-1]
            dropped += [chunk for chunk in chunks if chunk is not used]
        return dropped

    @cached_property
    def macros(self) -> dict[str, list[str]]:
        """The words in each macro."""
        uses: dict[str, list[str]] = defaultdict(list)
        for directive in (directive for file in self.files for directive in file.directives):
            if macro := DEFINE.match(directive.text):
                uses[macro[1]] += WORD.findall(directive.text)
        return dict(uses)

    @cached_property
    def type_names(self) -> set[str]:
        chunks = (chunk for file in self.files for chunk in file.chunks if chunk.is_type and not chunk.call)
        return {name for chunk in chunks for name in chunk.names}

    def expanded(self, words: Iterable[str]) -> set[str]:
        """These words, and all that the macros among them may stand for."""
        return set(reachable(words, self.macros))

    @cached_property
    def _marks(self) -> set[str]:
        """The words that make a declaration device code."""
        return DEVICE | {macro for macro in self.macros if self.expanded([macro]) & DEVICE}

    def _is_global(self, chunk: Chunk) -> bool:
        return any(
            t.text == "__global__" or "__global__" in self.macros.get(t.text, ()) for t in chunk.outside
        )

    def needed(self, kernel: Chunk, roots: Iterable[str] = ()) -> list[Chunk]:
        """The kernel and every declaration that it reaches by name."""
        uses, marks = self.macros, self._marks
        superseded = set(map(id, self.superseded(kernel)))
        chunks = [
            chunk for file in reversed(self.files) for chunk in file.chunks if id(chunk) not in superseded
        ]
        spaces = _NAMESPACES | {name for chunk in chunks for name in chunk.scope}
        kept, declaring = [kernel], defaultdict(list)
        on_device = False
        for chunk in chunks:
            texts = [token.text for token in chunk.outside]
            device = bool(chunk.words & marks)
            on_device = device if chunk.call and chunk.has_body else on_device
            if self._is_global(chunk):
                continue
            if texts[:2] == ["using", "namespace"]:
                kept += [chunk] if set(texts[2:3]) & spaces else []
            elif texts == ["}"]:  # one too many: the end of a kernel must not pass for host code
                kept += [chunk] if on_device else []
            elif device and ("operator" in texts or chunk.names & uses.keys()):
                kept.append(chunk)
            elif device or (not chunk.call and chunk.is_type) or _is_constant(chunk):
                for name in chunk.names:
                    declaring[name].append(chunk)
        todo, seen = [*roots, *(word for chunk in kept for word in chunk.words)], set()
        while todo:
            if (word := todo.pop()) not in seen:
                seen.add(word)
                kept += declaring.get(word, [])
                todo += [*uses.get(word, ()), *(w for chunk in declaring.get(word, ()) for w in chunk.words)]
        return list({id(chunk): chunk for chunk in kept}.values())

    def device_code(self, kept: list[Chunk], overridden: Mapping[str, str] | None = None) -> dict[str, str]:
        """Each file by its alias, with only these chunks.

        An overridden macro loses its `#define`, and an overridden constant gets the new value.
        """
        identities, dropped, texts = {id(chunk) for chunk in kept}, overridden or {}, {}
        constants = self.constants(kept, dropped)
        for file in self.files:
            own = [chunk for chunk in file.chunks if id(chunk) in identities]
            spans = [(t.start, t.end) for c in file.chunks if id(c) not in identities for t in c.tokens]
            spans += [span for chunk in own for span in _host_methods(chunk, self._marks)]
            spans += [marks.span() for marks in _LAMBDA_MARKS.finditer(file.code)]
            for directive in file.directives:
                macro = DEFINE.match(directive.text)
                within = any(chunk.span[0] < directive.start < chunk.span[1] for chunk in own)
                if within:
                    identities |= self._fragment(file, directive)
                unrolls = within and re.match(r"#\s*pragma\s+(unroll|nounroll)\b", directive.text)
                if not (_HARMLESS.match(directive.text) or unrolls) or (macro and macro[1] in dropped):
                    spans.append((directive.start, directive.end))
            code = blank(file.code, spans)
            for name, (chunk, start, end) in sorted(constants.items(), key=lambda each: -each[1][1]):
                if any(each is chunk for each in own):
                    code = code[:start] + dropped[name] + "\n" * code.count("\n", start, end) + code[end:]
            headers.refuse_file_access(code, "" if file is self.source else file.name)
            lines = code.split("\n")
            for line, header in file.included.items():
                lines[line - 1] = f'#include "{header.alias}"'
            texts[file.alias] = "\n".join(line.rstrip() for line in lines)
        return texts

    def constants(self, kept: list[Chunk], names: Container[str]) -> dict[str, tuple[Chunk, int, int]]:
        """Those of the names that are declared as in `const int N = 1024;`, with the span of the value."""
        found = {}
        for chunk in (chunk for chunk in kept if not chunk.call and _is_constant(chunk)):
            for name, sign in pairwise(chunk.outside):
                if name.text in names and sign.text == "=":
                    ends = (t.start for t in chunk.outside if t.start > sign.start and t.text in ",;")
                    found[name.text] = chunk, sign.end, next(ends, sign.end)
        return found

    def _fragment(self, file: File, directive: Token) -> set[int]:
        """A header that is included in the middle of device code is needed whole."""
        line = file.line(directive.start)
        if line in file.missing:
            message = f"The kernel needs {file.missing[line]}, which was not found."
            raise CompileError(message, line if file is self.source else None)
        return set(map(id, file.included[line].chunks)) if line in file.included else set()

    def program_around(self, kernel: Chunk) -> range:
        """A notebook or a thread may hold several programs. The next starts at the first `#include` after
        a `main`, or else where that `main` ends."""
        source = self.source
        mains = [each for each in source.chunks if each.call and each.has_body and each.names == {"main"}]
        mains = [each for each in mains if not self.excluding(source, each)]
        includes = [each.start for each in source.directives if re.match(r"#\s*include", each.text)]
        starts = [
            next((at for at in includes if main.span[1] <= at < following.span[0]), main.span[1])
            for main, following in pairwise(mains)
        ]
        edges = pairwise([0, *starts, len(source.code)])
        return next(range(start, end) for start, end in edges if kernel.span[0] < end)

    def host_code(self, program: range) -> str:
        """That program without its kernels, and what it may use of the ones above it."""
        source = self.source
        own = {name for chunk in source.chunks if chunk.span[0] in program for name in chunk.names}
        earlier = (chunk for chunk in source.chunks if chunk.span[0] < program.start)
        dropped = [*self._kernel_chunks(source), *(chunk for chunk in earlier if chunk.names & own)]
        return blank(source.code, (chunk.span for chunk in dropped))[: program.stop]


def _defined(chunk: Chunk) -> tuple[str, ...]:
    """What two definitions share if they cannot both be compiled. Empty for what may be repeated."""
    texts = [token.text for token in chunk.tokens]
    if chunk.call:
        return tuple(texts[: texts.index("{")]) if chunk.has_body else ()
    if texts[0] in ("template", "extern") or not (chunk.has_body or "=" in texts or chunk.words & DEVICE):
        return ()
    return tuple(sorted(chunk.names))


def _is_constant(chunk: Chunk) -> bool:
    """Or a `constexpr` function; not a function that only returns a `const` pointer."""
    first = {token.text for token in chunk.outside[:4]}
    return "constexpr" in first or ("const" in first and not (chunk.call and chunk.has_body))


def _host_methods(chunk: Chunk, marks: set[str]) -> Iterator[tuple[int, int]]:
    """A struct's methods that only the host can call: they may use what NVRTC lacks."""
    body = next((token for token in chunk.outside if token.text == "{"), None)
    if body is None or chunk.call or not chunk.is_type:
        return
    for member in split(chunk.tokens[chunk.tokens.index(body) + 1 : -2]):
        if member.call and member.has_body and not member.words & {*marks, "constexpr"}:
            labelled = member.tokens[0].text in ("public", "private", "protected")
            yield member.tokens[2 if labelled else 0].start, member.span[1]

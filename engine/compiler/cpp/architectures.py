"""Which architectures a kernel must be compiled for, so that each version of its code is seen."""

import re
from collections.abc import Iterator

from .chunks import Chunk, conditionals
from .extract import DEFINE, WORD, SourceProgram
from .includes import File

KNOWN = (75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121)
_MACRO = "__CUDA_ARCH__"
_NUMBER = re.compile(rf"({_MACRO}\s*\)?\s*(?:>=|<)\s*\(?)?\b(\d{{3,4}})\b")
_NEWER = (
    (90, re.compile(r"this_cluster|cluster_group|__cluster_dims__")),
    (80, re.compile(r"__reduce_\w+_sync|redux\.sync|cp\.async")),
)


def to_compile(program: SourceProgram, kept: list[Chunk], code: str) -> list[int]:
    """The oldest of each run of architectures that the kernel's code may tell apart."""
    words = program.expanded(word for chunk in kept for word in chunk.words)
    asking = {_MACRO} | {macro for macro in program.macros if _MACRO in program.expanded([macro])}
    tests = [test for file in program.files for test in _tests(file, kept, words, asking)]
    used = program.expanded(WORD.findall(" ".join(tests)))
    for directive in (directive for file in program.files for directive in file.directives):
        if (macro := DEFINE.match(directive.text)) and macro[1] in used | (words & asking):
            tests.append(directive.text)
    if not (numbers := [found for test in tests for found in _NUMBER.findall(test)]):
        return [next((capability for capability, needs in _NEWER if needs.search(code)), KNOWN[0])]
    edges = {
        int(number) + past for from_there, number in numbers for past in ((0,) if from_there else (0, 1))
    }
    return sorted({KNOWN[0], *(next((a for a in KNOWN if 10 * a >= edge), KNOWN[0]) for edge in edges)})


def as_if_for(capability: int, code: str) -> str:
    """The user's code takes that architecture's branches, whatever it is compiled for."""
    return re.sub(
        rf"(?P<asks>(ifn?def|defined)[\s(]*)?\b{_MACRO}\b",
        lambda m: m[0] if m["asks"] else f"{capability}0",
        code,
    )


def _tests(file: File, kept: list[Chunk], words: set[str], asking: set[str]) -> Iterator[str]:
    """Those of the architecture that bear on the kept code: in its statements, and in `#if`s."""
    identities = set(map(id, kept))
    own = [chunk for chunk in file.chunks if id(chunk) in identities]
    for token in (token for chunk in own if chunk.words & asking for token in chunk.tokens):
        if token.text in asking:
            yield file.code[file.code.rfind("\n", 0, token.start) + 1 :].partition("\n")[0]
    tested = {
        word
        for each in file.directives
        if re.match(r"#\s*(el)?if", each.text)
        for word in WORD.findall(each.text)
    }
    for group in conditionals(file.directives):
        tests, start, end = " ".join(each.text for each in group), group[0].start, group[-1].end
        if not asking & set(WORD.findall(tests)):
            continue
        inside = [each for each in file.directives if start < each.start < end]
        defined = {macro[1] for each in inside if (macro := DEFINE.match(each.text))}
        includes = any(file.line(each.start) in file.included for each in inside)
        if includes or defined & (words | tested) or any(c.span[0] < end and start < c.span[1] for c in own):
            yield tests

"""From the compiler's log to one error, on a line of the user's source."""

import re
from dataclasses import dataclass

from ...core.errors import CompileError, LabError, UnsupportedError
from ...core.ptx.kernel import SOURCE_NAMES
from ...core.wording import Advice, Message, Option, give
from ..outline import KernelCandidate
from .chunks import Chunk
from .extract import SourceProgram

_ERROR = re.compile(r"^(.*?)\((\d+)\): (?:catastrophic )?error[^:\n]*: (.*)", re.M)
_LIBRARIES = {
    r"\bcurand": "cuRAND, which the check cannot run.",
    r"\b(torch|at|c10)::": "PyTorch's types. The check can pass only accessors, pointers and numbers, as in "
    "`const float* x, int n`.",
}
_HERE = SOURCE_NAMES["cuda"]


@dataclass(frozen=True)
class Complaint:
    file: str
    line: int
    message: str
    source_line: int
    """For one inside a header, the line of the source that led there, or 0."""

    @property
    def undefined(self) -> str:
        found = re.match(r'identifier "(\w+)" is undefined', self.message)
        return found[1] if found else ""


def complaints(log: str) -> list[Complaint]:
    found = list(_ERROR.finditer(log))
    listed = []
    for error, end in zip(found, [*(e.start() for e in found[1:]), len(log)], strict=False):
        led = re.search(rf"at line (\d+) of \"?{re.escape(_HERE)}", log[error.start() : end])
        source_line = int(error[2] if error[1] == _HERE else led[1] if led else 0)
        listed.append(Complaint(error[1], int(error[2]), error[3].strip(), source_line))
    return listed


def _line(program: SourceProgram, complaint: Complaint) -> str:
    return "".join(program.source.code.split("\n")[complaint.source_line - 1 : complaint.source_line])


def explain(
    log: str, program: SourceProgram, kernel: KernelCandidate, chunk: Chunk, expression: str
) -> LabError:
    last, headers = program.source.code.count("\n") + 1, {file.alias: file.name for file in program.files[1:]}
    listed = complaints(log)
    own = [each for each in listed if 0 < each.source_line <= last or each.file in headers]
    first = (own or listed or [Complaint("", 0, log.strip()[:500] or "the kernel is not compiled in", 0)])[0]
    message = first.message
    for pattern, library in _LIBRARIES.items():
        if uses := [each for each in own if re.search(pattern, f"{each.message} {_line(program, each)}")]:
            return UnsupportedError(f"{kernel.name} uses {library}", uses[0].source_line or kernel.line)
    if first.file in headers:
        message += f" (on line {first.line} of {headers[first.file]})"
    elif not own:
        texts = [token.text for token in chunk.tokens]
        unclosed = texts.count("{") > texts.count("}")
        message = (
            'expected a "}": this kernel is never closed' if unclosed else f"{message} (in {expression})"
        )
    if first.undefined == kernel.name:
        macros = re.findall(
            r"(?<![\w#])(?!defined|ifn?def|if\b)[A-Za-z_]\w*", program.excluding(program.source, chunk)
        )
        macro = Option("arg", "VALUE", macros[0]) if macros else Option("arg", "1", "NAME")
        advice = Advice(" To define a macro, ", give, macro, ".")
        return CompileError(
            Message(f"{kernel.name} is inside an #if that leaves it out.", advice), kernel.line
        )
    absent = " or ".join(program.missing)
    if first.undefined:
        where = f" It may be in {absent}, which was not found." if absent else ""
        called = any(re.search(rf"\b{first.undefined}\s*[(<]", file.code) for file in program.files)
        setting = "" if called else Advice(", or ", give, Option("arg", "VALUE", first.undefined))
        message = Message(f"{message}.{where}", Advice(" Paste its definition too", setting, "."))
    elif absent and not message.startswith("expected"):
        message += f". The kernel may need {absent}, which was not found."
    first_lines = {each.message: each.line for each in reversed(own) if each.file == _HERE}
    others = sorted((at, text) for text, at in first_lines.items() if text != first.message)
    more = "".join(f"\nline {at}: {text}" for at, text in others[:3])
    line = first.source_line if 0 < first.source_line <= last else kernel.line
    error = CompileError(Message(message, more), line)
    on_lines = ((each.source_line, each.message) for each in own if 0 < each.source_line <= last)
    error.errors = tuple(dict.fromkeys(on_lines))
    return error
